-- What a conversion warns of, and lookalikes that it passes over.
\pset format unaligned
\pset tuples_only on
\set SHOW_CONTEXT never
SET client_min_messages = error;
SET snowflake.worker_id = 7;
CREATE SCHEMA warnings;
SET search_path = warnings, public;
CREATE FUNCTION pg_temp.warnings(tbl regclass, col name DEFAULT NULL) RETURNS SETOF text AS $$
    SELECT kind || ': ' || object || ': ' || detail FROM snowflake_convert(tbl, col, dry_run => true)
    WHERE kind <> 'statement'
$$ LANGUAGE sql;

-- Undeclared references
BEGIN;
CREATE TABLE tags (id serial PRIMARY KEY, parent_id int, position int);
CREATE TABLE others (id int PRIMARY KEY);
CREATE DOMAIN narrow AS int;
CREATE TABLE suspects (
    tag_id int, "mainTagId" smallint, tagid narrow, tag_ids int[], tags int[],
    subject_id int, subject_type text, object_id int, content_type_id int);
CREATE TABLE innocents (tag_id bigint, old_tag_id int REFERENCES others, tag_count int, stag_id int, parent_id int,
                        max_tags int, new_tag_id text);
CREATE SCHEMA warnings_tenant CREATE TABLE tags (id serial PRIMARY KEY) CREATE TABLE posts (tag_id int);
SELECT pg_temp.warnings('tags');
CREATE TABLE shop_categories (id serial PRIMARY KEY);
CREATE TABLE people (person_no serial PRIMARY KEY);
CREATE TABLE "OrderItem" (id serial PRIMARY KEY);
CREATE TABLE named (category_id int, person_id int, person_no int, order_item_id int, menu_item_id int);
SELECT object FROM snowflake_convert_schema('warnings', dry_run => true) WHERE kind = 'warning' AND object ~ 'named';
ROLLBACK;

-- A warning stops a real run, until it is dealt with.
CREATE TABLE tags (id serial PRIMARY KEY);
CREATE TABLE posts (tag_id int);
SELECT snowflake_convert('tags');
\echo :LAST_ERROR_SQLSTATE
SELECT DISTINCT kind FROM snowflake_convert('tags', also => '{posts.tag_id}');
DROP TABLE tags, posts;

-- Functions
BEGIN;
CREATE TABLE users (id serial PRIMARY KEY, name text, age int);
CREATE FUNCTION takes(int) RETURNS text LANGUAGE sql AS 'SELECT name FROM users WHERE id = $1';
CREATE FUNCTION takes_by_name(p_user_id int) RETURNS void LANGUAGE plpgsql AS 'BEGIN END';
CREATE FUNCTION gives() RETURNS SETOF int BEGIN ATOMIC SELECT id FROM users; END;
CREATE FUNCTION declares() RETURNS trigger LANGUAGE plpgsql AS 'DECLARE n INTEGER := NEW.id; BEGIN RETURN NEW; END';
CREATE TRIGGER declares BEFORE INSERT ON users FOR EACH ROW EXECUTE FUNCTION declares();
CREATE PROCEDURE draws() LANGUAGE sql AS $$ SELECT nextval('users_id_seq') $$;
CREATE FUNCTION asks() RETURNS bigint LANGUAGE sql AS $$ SELECT currval(pg_get_serial_sequence('users', 'id')) $$;
CREATE FUNCTION asks_last() RETURNS bigint LANGUAGE sql AS 'SELECT lastval()';
CREATE VIEW peeks AS SELECT last_value FROM users_id_seq;
CREATE FUNCTION wide(who bigint) RETURNS text LANGUAGE sql AS 'SELECT name FROM users WHERE id = who';
CREATE FUNCTION unrelated(n int) RETURNS SETOF text LANGUAGE sql AS 'SELECT name FROM users WHERE age > n';
CREATE FUNCTION asks_other() RETURNS bigint LANGUAGE sql AS $$ SELECT currval('other_seq'::text) $$;
SELECT pg_temp.warnings('users');
-- The sequence stays for those who use it.
SELECT detail FROM snowflake_convert('users', force => true) WHERE detail ~ 'SEQUENCE';
CALL draws();
ROLLBACK;

-- Casts
BEGIN;
CREATE TABLE wide (id bigserial PRIMARY KEY, n bigint);
CREATE VIEW casts AS SELECT id::int FROM wide;
CREATE VIEW casts_max AS SELECT max(id + 1)::int FROM wide;
CREATE VIEW rounds AS SELECT id::float8 FROM wide;
CREATE VIEW renames AS SELECT id AS "the key", n FROM wide;
CREATE MATERIALIZED VIEW casts_renamed AS SELECT "the key"::int FROM renames;
CREATE VIEW harmless AS
    SELECT count(id)::int, (id % 16)::int AS shard, n::int, '(id)::integer' AS words FROM wide GROUP BY id;
SELECT pg_temp.warnings('wide');
CREATE TABLE tenants (id serial PRIMARY KEY);
CREATE TABLE notes (tenant_id int REFERENCES tenants DEFAULT current_setting('app.tenant')::int);
CREATE POLICY own ON notes USING (tenant_id = current_setting('app.tenant')::int);
CREATE FUNCTION label(int) RETURNS text LANGUAGE sql RETURN $1::text;
CREATE VIEW labels AS SELECT label(id) FROM tenants;
SELECT pg_temp.warnings('tenants');
-- A domain's casts are taken out, unless the name could mean another column.
CREATE DOMAIN narrow AS int;
CREATE TABLE typed (id narrow PRIMARY KEY DEFAULT nextval('tenants_id_seq'));
CREATE TABLE imported (id text);
CREATE VIEW plain AS SELECT id FROM typed WHERE id > 0;
CREATE VIEW mixed AS SELECT typed.id FROM typed, imported WHERE typed.id = imported.id::int;
SELECT pg_temp.warnings('typed');
CREATE TABLE small (id smallserial PRIMARY KEY);
CREATE VIEW written AS SELECT id::int FROM small;
CREATE VIEW unwritten AS SELECT coalesce(id, 0) FROM small;
SELECT pg_temp.warnings('small');
ROLLBACK;

-- Counters that are no key are converted only with force.
CREATE TABLE invoices (id serial PRIMARY KEY, number serial UNIQUE, revision serial, code serial UNIQUE);
CREATE TABLE payments (code int REFERENCES invoices (code));
CREATE TABLE journal (line serial);
SELECT kind, object FROM snowflake_convert_schema('warnings', dry_run => true)
WHERE kind <> 'statement' OR detail ~ 'SET DEFAULT';
SELECT snowflake_convert('journal');
SELECT kind, object FROM snowflake_convert('invoices', 'id') WHERE kind <> 'statement' OR detail ~ 'SET DEFAULT';
SELECT kind, object FROM snowflake_convert_schema('warnings', force => true)
WHERE kind <> 'statement' OR detail ~ 'SET DEFAULT';
SELECT count(*) FROM snowflake_convert_schema('warnings');
DROP TABLE invoices, payments, journal;

-- Defaults that are no plain counter, and keys that must match another table
BEGIN;
CREATE SEQUENCE numbers;
CREATE TABLE spaced (id int PRIMARY KEY DEFAULT nextval('numbers') * 10);
CREATE TABLE decimals (id numeric PRIMARY KEY DEFAULT nextval('numbers'));
SELECT kind, object, detail FROM snowflake_convert_schema('warnings', dry_run => true);
SELECT pg_temp.warnings('spaced', 'id');
CREATE TABLE profiles (id serial PRIMARY KEY REFERENCES spaced);
SELECT pg_temp.warnings('profiles');
ROLLBACK;

-- Other servers, and partitions that the application makes as it goes
BEGIN;
CREATE TABLE sent (id bigserial PRIMARY KEY);
CREATE TABLE by_list (sent_id bigint REFERENCES sent) PARTITION BY LIST (sent_id);
CREATE TABLE by_list_1 PARTITION OF by_list FOR VALUES IN (1);
CREATE PUBLICATION regress_by_table FOR TABLE sent;
CREATE PUBLICATION regress_by_schema FOR TABLES IN SCHEMA warnings;
SELECT pg_temp.warnings('sent');
ROLLBACK;
BEGIN;
CREATE FOREIGN DATA WRAPPER regress_wrapper;
CREATE SERVER regress_server FOREIGN DATA WRAPPER regress_wrapper;
CREATE TABLE local (id serial PRIMARY KEY);
CREATE FOREIGN TABLE remote (local_id int) SERVER regress_server;
SELECT pg_temp.warnings('local');
SELECT kind, detail FROM snowflake_convert('local', also => '{remote.local_id}', force => true) WHERE object ~ 'remote';
ROLLBACK;

DROP SCHEMA warnings CASCADE;
