-- Everything that an auto-increment key does.
SET snowflake.worker_id = 7;
CREATE SCHEMA drop_in;
SET search_path = drop_in, public;

CREATE TABLE orders (id bigint PRIMARY KEY DEFAULT snowflake_nextval(), item text UNIQUE);
INSERT INTO orders (item) VALUES ('returning') RETURNING id = snowflake_currval() AS is_current;
COPY orders (item) FROM stdin;
copy 1
copy 2
\.
INSERT INTO orders (item) VALUES ('copy 1'), ('on conflict') ON CONFLICT (item) DO NOTHING;
MERGE INTO orders USING (VALUES ('copy 2'), ('merge')) AS incoming (item) ON orders.item = incoming.item
WHEN NOT MATCHED THEN INSERT (item) VALUES (incoming.item);

-- INSERT on the table is all that it takes: no right on the extension's schema
-- or on the horizon.  A new connection has to read the horizon.
CREATE ROLE regress_snowflake_writer;
GRANT USAGE ON SCHEMA drop_in TO regress_snowflake_writer;
GRANT INSERT ON orders TO regress_snowflake_writer;
\connect
SET snowflake.worker_id = 7;
SET search_path = drop_in, public;
BEGIN;
REVOKE ALL ON SCHEMA public FROM PUBLIC;
REVOKE ALL ON snowflake_horizon FROM PUBLIC;
SET ROLE regress_snowflake_writer;
INSERT INTO orders (item) VALUES ('insert only');
SELECT current_user;
RESET ROLE;
SELECT item, (snowflake_decode(id)).worker_id FROM orders ORDER BY id;
ROLLBACK;

CREATE TABLE by_hash (id bigint PRIMARY KEY DEFAULT snowflake_id(), n int) PARTITION BY HASH (id);
CREATE TABLE even PARTITION OF by_hash FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE odd PARTITION OF by_hash FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO by_hash (n) SELECT generate_series(1, 1000);
SELECT count(*), count(DISTINCT tableoid) AS partitions FROM by_hash;

CREATE TABLE keyless AS SELECT generate_series(1, 1000) AS n;
ALTER TABLE keyless ADD COLUMN id bigint PRIMARY KEY DEFAULT snowflake_nextval();
SELECT count(DISTINCT id) FROM keyless;

-- lastval() is left alone, also when the horizon has to move.
SELECT lastval();
CREATE SEQUENCE counter START 42;
SELECT nextval('counter');
SELECT reserved_until FROM snowflake_status \gset
SELECT pg_sleep_until(:'reserved_until');
SELECT snowflake_nextval() > 0 AS works;
SELECT reserved_until > :'reserved_until' AS has_moved, lastval() FROM snowflake_status;

SET client_min_messages = warning;
DROP SCHEMA drop_in CASCADE;
DROP ROLE regress_snowflake_writer;
