-- A schema named :schema with :tables tables, each with two foreign keys.
CREATE SCHEMA :schema;
SET search_path = :schema;
SELECT format('CREATE TABLE t%s (id serial PRIMARY KEY, near_id integer, far_id integer, amount integer, note text)', n)
FROM generate_series(1, :tables) n \gexec
SELECT format('ALTER TABLE t%s ADD FOREIGN KEY (near_id) REFERENCES t%s, ADD FOREIGN KEY (far_id) REFERENCES t%s',
              n, n % :tables + 1, n * 7 % :tables + 1)
FROM generate_series(1, :tables) n \gexec
RESET search_path;
