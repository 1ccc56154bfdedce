-- snowflake_check_peers(), as far as it goes without another server.
\pset format unaligned
\set SHOW_CONTEXT never
SET snowflake.worker_id = 7;
SET snowflake.datacenter_id = 3;

SELECT * FROM snowflake_check_peers();
\echo :LAST_ERROR_SQLSTATE
SELECT * FROM snowflake_check_peers('anything');

CREATE SCHEMA "Odd schema";
CREATE EXTENSION dblink SCHEMA "Odd schema";
SELECT * FROM snowflake_check_peers();
SELECT * FROM snowflake_check_peers(VARIADIC '{}');

SELECT * FROM snowflake_check_peers('anything', NULL);
\echo :LAST_ERROR_SQLSTATE
SELECT * FROM snowflake_check_peers(VARIADIC NULL::text[]);

-- Neither a server nor a connection string.  Only a plain name is repeated.
SELECT peer, problem FROM snowflake_check_peers('shard_1', '', 'postgres//me:secret@db');

-- Of the foreign servers, only postgres_fdw's are found, under any wrapper name.
CREATE EXTENSION postgres_fdw;
ALTER FOREIGN DATA WRAPPER postgres_fdw RENAME TO renamed;
CREATE SERVER unmapped FOREIGN DATA WRAPPER renamed;
CREATE SERVER other FOREIGN DATA WRAPPER dblink_fdw;
SELECT peer, problem ~ 'user mapping not found' AS lacks_mapping FROM snowflake_check_peers();

-- Labels keep what tells servers apart.
SELECT snowflake_internal_peer_label(conninfo) AS label
FROM (VALUES
    ('host=db port=5433 dbname=shop user=me password=secret'),
    ('  password = secret   host = db'),
    ($$password='sec ret\' host=secret' dbname='my shop'$$),
    ($$password=sec\ host=secret service=east$$),
    ('host=::1 user=me@corp sslpassword=secret sslmode=require'),
    ('host=db password=sec ret=secret'),
    ('host=db password=secret:secret@secret'),
    ('host=db password='),
    ('postgresql://me:secret@db:5433/shop'),
    ('postgres://me:se:cr%40et@db1,[::1]:5433/shop?sslmode=require'),
    ('postgresql:///shop?host=/run&password=secret&port=5433')) AS given (conninfo);

-- A slip that may have put the password elsewhere leaves no label.
SELECT conninfo, snowflake_internal_peer_label(conninfo) AS label
FROM (VALUES
    ('host=db password=sec ret'),
    ($$host=db password='secret$$),
    ('host= password=secret'),
    ('host=db user= password = secret'),
    ('host=db,password=secret'),
    ('host=db;Pwd=secret'),
    ('dbname=postgresql://me:secret@db'),
    ('postgresql://me:sec@ret@db/shop'),
    ('postgresql://me:sec/ret@db/shop'),
    ('postgresql://me:123/secret@db/shop'),
    ('postgresql://me:secret/shop'),
    ('postgresql://me:secret@[::1/shop'),
    ('postgresql://db:5433?password=sec@ret'),
    ('postgresql://db/shop&password=secret'),
    ('postgresql://db/shop?user=me;password=secret'),
    ('jdbc:postgresql://db/shop?password=secret')) AS given (conninfo);

SET client_min_messages = warning;
DROP EXTENSION postgres_fdw, dblink CASCADE;
DROP SCHEMA "Odd schema";
