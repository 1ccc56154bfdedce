-- IDs as base32 and base62.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/error_of.sql

SELECT id, snowflake_to_text(id) AS base32, snowflake_to_text(id, 'base62') AS base62
FROM unnest('{0, 31, 32, 61, 62, 397177100698290050, 9223372036854775807}'::bigint[]) AS id;

SELECT typed, snowflake_to_text(snowflake_from_text(typed))
FROM unnest(ARRAY['0b1gv4r00hbw2', '  0B1G-V4R0-0HBW2 ', 'OBIGV4RooHBW2', '0blgv4r00hbw2']) AS typed;
SELECT snowflake_from_text('10', 'base62') AS unpadded, snowflake_from_text(' z ', ' Base62 ') AS lower,
       snowflake_from_text('Z', 'BASE62') AS upper;

-- Both forms round-trip, and sort like the number, at every magnitude.
SELECT setseed(0.1);
SELECT format, count(*) AS ids,
       count(*) FILTER (WHERE snowflake_from_text(text, format) <> id) AS changed,
       array_agg(id ORDER BY text COLLATE "C") = array_agg(id ORDER BY id) AS sorts_alike
FROM (SELECT (((random() * 2147483647)::bigint << 32) | (random() * 4294967295)::bigint) >> n % 63 AS id
      FROM generate_series(1, 20000) AS n) AS ids,
     unnest('{base32, base62}'::text[]) AS format, snowflake_to_text(id, format) AS text
GROUP BY format ORDER BY format;

\pset format unaligned
SELECT error.*
FROM unnest(ARRAY[
    $$snowflake_to_text(-1)$$,
    $$snowflake_to_text(1, 'base64')$$,
    $$snowflake_from_text('1', '')$$,
    $$snowflake_from_text('')$$,
    $$snowflake_from_text('0B1GV4R00HBW')$$,
    $$snowflake_from_text('0B1GV4R00HBW22')$$,
    $$snowflake_from_text('0B1GV4R00HBWU')$$,
    $$snowflake_from_text('0B1GV4 R00HBW2')$$,
    $$snowflake_from_text(repeat('0', 100000))$$,
    $$snowflake_from_text('8000000000000')$$,
    $$snowflake_from_text('', 'base62')$$,
    $$snowflake_from_text('-1', 'base62')$$,
    $$snowflake_from_text('000000000001', 'base62')$$,
    $$snowflake_from_text('AzL8n0Y58m8', 'base62')$$]) AS call, pg_temp.error_of(call) AS error;
