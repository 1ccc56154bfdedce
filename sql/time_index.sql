-- The key as an index on time.
SET TimeZone = 'UTC';
SET DateStyle = 'ISO';
SET snowflake.worker_id = 7;
CREATE SCHEMA time_index;
SET search_path = time_index, public;

CREATE TABLE events (id bigint PRIMARY KEY,
                     created_at timestamptz GENERATED ALWAYS AS (snowflake_timestamp(id)) STORED)
    PARTITION BY RANGE (id);
CREATE TABLE day1 PARTITION OF events FOR VALUES FROM (snowflake_lower_bound('2025-01-01 00:00+00'))
                                                   TO (snowflake_lower_bound('2025-01-02 00:00+00'));
CREATE TABLE day2 PARTITION OF events FOR VALUES FROM (snowflake_lower_bound('2025-01-02 00:00+00'))
                                                   TO (snowflake_lower_bound('2025-01-03 00:00+00'));
CREATE TABLE later PARTITION OF events FOR VALUES FROM (snowflake_lower_bound('2025-01-03 00:00+00'))
                                                    TO (MAXVALUE);
INSERT INTO events
SELECT snowflake_encode(t, 31, 31, 4095)
FROM generate_series('2025-01-01 00:00:00.999'::timestamptz, '2025-01-04', '10 s') AS t;
INSERT INTO events VALUES (snowflake_nextval());
ANALYZE events;
SELECT tableoid::regclass, min(created_at), count(*) FROM events GROUP BY 1 ORDER BY 2;

SET enable_bitmapscan = off;
EXPLAIN (COSTS OFF)
SELECT * FROM events WHERE snowflake_between(id, '2025-01-02 10:00', '2025-01-02 11:00');
EXPLAIN (COSTS OFF)
SELECT * FROM events WHERE snowflake_between(id, now() - interval '1 day', 'infinity');
SELECT count(*) FROM events WHERE snowflake_between(id, now() - interval '1 day', 'infinity');

SET plan_cache_mode = force_generic_plan;
PREPARE in_range AS SELECT * FROM events WHERE snowflake_between(id, $1, $2);
EXPLAIN (COSTS OFF) EXECUTE in_range('2025-01-01 10:00', '2025-01-01 11:00');

CREATE INDEX by_time ON day1 (snowflake_timestamp(id));
EXPLAIN (COSTS OFF) SELECT * FROM day1 WHERE snowflake_timestamp(id) = '2025-01-01 10:00';

-- The same rows as a filter on the decoded time, for every pair of bounds
-- around the edges of a tick, with NULLs as in BETWEEN.
WITH bounds AS (
    SELECT '2025-06-01'::timestamptz + us * interval '1 microsecond' AS bound
    FROM unnest('{-1001, -1000, -999, -1, 0, 1, 999, 1000, 1001, 9999, 10000, 10001, 1000001}'::int[]) AS us
    UNION ALL
    SELECT unnest('{-infinity, 1900-01-01, 2500-01-01, infinity, NULL}'::timestamptz[])),
ids AS (
    SELECT layout, snowflake_lower_bound('2025-06-01'::timestamptz + ms * interval '1 ms', layout) + step AS id
    FROM unnest('{twitter, sonyflake, js53, epoch=2025-01-01 tick=1s}'::snowflake_layout[]) AS layout,
         unnest('{-1000, -1, 0, 1, 2, 10, 11, 1000}'::int[]) AS ms, generate_series(-1, 1) AS step)
SELECT layout::text, count(*) FILTER (WHERE expected) > 0 AS some_match,
       count(*) FILTER (WHERE snowflake_between(id, since, until, layout) IS DISTINCT FROM expected) AS differ
FROM ids, bounds AS s (since), bounds AS u (until),
     LATERAL (SELECT snowflake_timestamp(id, layout) >= since
                 AND snowflake_timestamp(id, layout) < until) AS e (expected)
GROUP BY 1 ORDER BY 1;
SELECT snowflake_between(9223372036854775807, '-infinity', 'infinity') AS maximum,
       snowflake_between(0, '-infinity', 'infinity') AS zero,
       snowflake_between(NULL, '-infinity', 'infinity') IS NULL AS null_id;

-- At low rates the sequence is 0, so only a hash spreads the IDs.
CREATE TABLE shards (id bigint) PARTITION BY HASH (id);
\set ECHO none
SELECT format('CREATE TABLE shard%s PARTITION OF shards FOR VALUES WITH (MODULUS 16, REMAINDER %1$s)', n)
FROM generate_series(0, 15) AS n \gexec
\set ECHO all
SELECT setseed(0.2);
INSERT INTO shards
SELECT snowflake_encode('2025-01-01'::timestamptz + sum(gap) OVER (ORDER BY n) * interval '1 ms', 0, 7, 0)
FROM (SELECT n, 1 + floor(random() * 5) AS gap FROM generate_series(1, 100000) AS n) AS gaps;
SELECT count(*) AS partitions, max(abs(rows / 6250.0 - 1)) < 0.1 AS within_a_tenth
FROM (SELECT count(*) AS rows FROM shards GROUP BY tableoid) AS sizes;
SELECT count(DISTINCT id % 16) AS remainders FROM shards;

SET client_min_messages = warning;
DROP SCHEMA time_index CASCADE;
