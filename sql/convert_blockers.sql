-- What a conversion refuses even with force, and near misses that it accepts.
\pset format unaligned
\pset tuples_only on
SET client_min_messages = warning;
SET snowflake.worker_id = 7;
CREATE SCHEMA blockers;
SET search_path = blockers, public;
CREATE FUNCTION pg_temp.blockers(tbl regclass, layout snowflake_layout DEFAULT 'twitter') RETURNS SETOF text AS $$
    SELECT object || ': ' || detail FROM snowflake_convert(tbl, layout => layout, dry_run => true)
    WHERE kind = 'blocker'
$$ LANGUAGE sql;
-- A plan without blockers has to work.
CREATE FUNCTION pg_temp.converts(tbl regclass) RETURNS boolean AS $$
    SELECT count(*) > 0 FROM snowflake_convert(tbl, force => true)
$$ LANGUAGE sql;

-- No ID can be made.  For an unset worker ID, see t/052_convert_locks.pl.
CREATE TABLE plain (id serial PRIMARY KEY);
SELECT left(pg_temp.blockers('plain', 'mastodon'), 37);
SELECT left(pg_temp.blockers('plain', 'epoch=2200-01-01'), 37);

-- Existing keys are too high, in a child as well.  The error lists the blockers.
CREATE TABLE high (id bigserial PRIMARY KEY);
CREATE TABLE high_child () INHERITS (high);
INSERT INTO high_child VALUES (2 ^ 54);
SELECT pg_temp.blockers('high');
\set SHOW_CONTEXT never
SELECT snowflake_convert('high', layout => 'js53', force => true);
\echo :LAST_ERROR_SQLSTATE
INSERT INTO plain VALUES (2147483647);
SELECT pg_temp.blockers('plain', ('epoch=' || to_char(now() - interval '2 days', 'YYYY-MM-DD') ||
                                  ' tick=1s time=30 worker=5 sequence=1')::snowflake_layout);

-- Partitions
CREATE TABLE narrow (id serial PRIMARY KEY) PARTITION BY HASH (id);
SELECT pg_temp.blockers('narrow');
CREATE TABLE owner (id serial PRIMARY KEY);
CREATE TABLE by_owner (owner_id int REFERENCES owner) PARTITION BY LIST ((owner_id % 2));
SELECT pg_temp.blockers('owner');
CREATE TABLE ranged (id bigserial, kind text, PRIMARY KEY (id, kind)) PARTITION BY HASH (kind);
CREATE TABLE ranged_1 PARTITION OF ranged FOR VALUES WITH (MODULUS 2, REMAINDER 1) PARTITION BY RANGE (id);
CREATE TABLE ranged_low PARTITION OF ranged_1 FOR VALUES FROM (0) TO (1000) PARTITION BY RANGE (id);
SELECT pg_temp.blockers('ranged');
CREATE TABLE ranged_rest PARTITION OF ranged_1 DEFAULT;
SELECT pg_temp.blockers('ranged');
CREATE TABLE ranged_ids PARTITION OF ranged_1 FOR VALUES FROM (1000) TO (MAXVALUE);
SELECT pg_temp.converts('ranged');
CREATE TABLE parent (id bigserial PRIMARY KEY);
CREATE TABLE by_parent (parent_id bigint REFERENCES parent) PARTITION BY RANGE (parent_id);
CREATE TABLE by_parent_low PARTITION OF by_parent FOR VALUES FROM (0) TO (1000);
SELECT pg_temp.blockers('parent');

-- Checks, indexes and generated columns that the next ID breaks
CREATE DOMAIN small AS int CHECK (VALUE < 1000000);
CREATE DOMAIN wide_small AS bigint CHECK (VALUE < 1000000);
CREATE FUNCTION takes_int(int) RETURNS int IMMUTABLE LANGUAGE sql RETURN $1;
CREATE TABLE checked (
    id serial PRIMARY KEY CONSTRAINT in_range CHECK (id BETWEEN 1000 AND 9999),
    kind text, a small REFERENCES checked, b wide_small REFERENCES checked, c bigint REFERENCES checked,
    code varchar(10) GENERATED ALWAYS AS ('C' || id::text) STORED,
    scaled int GENERATED ALWAYS AS (id * 1000) STORED,
    CONSTRAINT with_other CHECK (kind IS NOT NULL AND id < 100000));
CREATE INDEX by_function ON checked (takes_int(id));
CREATE INDEX by_cast ON checked ((c::int));
CREATE INDEX by_class ON checked USING brin (id int4_bloom_ops);
SELECT pg_temp.blockers('checked');
CREATE TABLE fine (
    id serial PRIMARY KEY CHECK (id > 0), a int REFERENCES fine, b int REFERENCES fine, note text,
    shard int GENERATED ALWAYS AS (id % 16) STORED CHECK (shard < 16),
    CHECK (a <> id), CHECK (a < b), CHECK (num_nonnulls(a, b) IN (0, 2)), CHECK (a IS NULL OR note IS NOT NULL));
SELECT pg_temp.converts('fine');
INSERT INTO fine DEFAULT VALUES RETURNING shard = id % 16;

-- Columns whose type PostgreSQL will not change
CREATE TABLE left_parent (id serial PRIMARY KEY);
CREATE TABLE right_parent (id int);
CREATE TABLE both_parents () INHERITS (left_parent, right_parent);
SELECT pg_temp.blockers('left_parent');
CREATE TYPE shape AS (id int);
CREATE TABLE typed OF shape (id PRIMARY KEY DEFAULT nextval('plain_id_seq'));
SELECT pg_temp.blockers('typed');
CREATE TABLE stored (id serial PRIMARY KEY);
CREATE TYPE wrapper AS (inside stored[]);
CREATE TABLE archive (whole stored, wrapped wrapper);
SELECT pg_temp.blockers('stored');

-- Dependents that would not come back
CREATE TABLE viewed (id serial PRIMARY KEY);
CREATE VIEW v AS TABLE viewed;
CREATE TABLE view_rows (whole v);
CREATE DOMAIN view_domain AS v;
CREATE AGGREGATE view_count(v) (SFUNC = int8inc_any, STYPE = bigint, INITCOND = 0);
CREATE VIEW member AS TABLE viewed;
ALTER EXTENSION plpgsql ADD VIEW member;
CREATE VIEW hen AS TABLE viewed;
CREATE VIEW egg AS TABLE hen;
CREATE OR REPLACE VIEW hen AS SELECT viewed.id FROM viewed, egg;
SELECT pg_temp.blockers('viewed');
ALTER EXTENSION plpgsql DROP VIEW member;

CREATE TABLE source (id serial PRIMARY KEY);
CREATE MATERIALIZED VIEW emptied AS SELECT 1 AS one;
CREATE VIEW between_them AS TABLE emptied;
CREATE MATERIALIZED VIEW filled AS SELECT id FROM source, between_them;
REFRESH MATERIALIZED VIEW emptied WITH NO DATA;
SELECT pg_temp.blockers('source');

CREATE TABLE elder (id serial PRIMARY KEY, label text GENERATED ALWAYS AS (id::text) STORED);
CREATE TABLE younger (label text) INHERITS (elder);
SELECT pg_temp.blockers('elder');

CREATE TABLE unenforced (id serial PRIMARY KEY, up int REFERENCES unenforced);
ALTER TABLE unenforced DISABLE TRIGGER ALL;
SELECT pg_temp.blockers('unenforced');

CREATE TABLE lender (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY);
CREATE TABLE borrower (n int DEFAULT nextval('lender_id_seq'));
SELECT pg_temp.blockers('lender');

-- An extension's table is refused by name, and skipped in a schema.
CREATE SCHEMA blockers_member CREATE TABLE theirs (id serial PRIMARY KEY);
ALTER EXTENSION plpgsql ADD TABLE blockers_member.theirs;
SELECT pg_temp.blockers('blockers_member.theirs');
SELECT count(*) FROM snowflake_convert_schema('blockers_member');
ALTER EXTENSION plpgsql DROP TABLE blockers_member.theirs;

-- What no plan can foresee fails with the statement, and changes nothing.
CREATE TABLE dated (id serial PRIMARY KEY);
CREATE VIEW dates AS SELECT date '2000-01-01' + id AS day FROM dated;
\set VERBOSITY sqlstate
SELECT pg_temp.converts('dated');
\set VERBOSITY default
INSERT INTO dated DEFAULT VALUES RETURNING id, pg_typeof(id);
SELECT count(*) FROM dates;

-- Rights
CREATE ROLE regress_convert_owner;
CREATE ROLE regress_convert_other;
GRANT USAGE ON SCHEMA blockers TO PUBLIC;
CREATE TABLE regions (id int PRIMARY KEY);
CREATE TABLE mine (id serial PRIMARY KEY REFERENCES regions);
CREATE TABLE theirs (mine_id int REFERENCES mine);
CREATE VIEW my_view AS TABLE mine;
CREATE FUNCTION private() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END';
REVOKE ALL ON FUNCTION private FROM PUBLIC;
CREATE TRIGGER private BEFORE UPDATE OF id ON mine FOR EACH ROW EXECUTE FUNCTION private();
CREATE STATISTICS their_statistics ON (id + 1) FROM mine;
CREATE TABLE hidden (id bigserial PRIMARY KEY);
ALTER TABLE hidden ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY, OWNER TO regress_convert_owner;
ALTER TABLE mine OWNER TO regress_convert_owner;
ALTER VIEW my_view OWNER TO regress_convert_owner;
ALTER TABLE theirs OWNER TO regress_convert_other;
ALTER STATISTICS their_statistics OWNER TO regress_convert_other;
GRANT SELECT ON my_view TO regress_convert_other WITH GRANT OPTION;
SET ROLE regress_convert_other;
GRANT SELECT ON my_view TO PUBLIC;
SET SESSION AUTHORIZATION regress_convert_owner;
SELECT pg_temp.blockers('mine');
SELECT pg_temp.blockers('hidden');
RESET SESSION AUTHORIZATION;
RESET ROLE;
SELECT pg_temp.converts('mine'), pg_temp.converts('hidden');

DROP SCHEMA blockers, blockers_member CASCADE;
DROP ROLE regress_convert_owner, regress_convert_other;
