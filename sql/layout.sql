-- The type snowflake_layout, as people type it.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/error_of.sql
\pset format unaligned

-- Each preset is its documented pairs, and prints as its name.
SELECT pairs::snowflake_layout AS preset
FROM unnest(ARRAY[
    'epoch=1288834974657 time=41 datacenter=5 worker=5 sequence=12',
    'epoch=1420070400000 time=41 datacenter=5 worker=5 sequence=12',
    'epoch=1314220021721 time=40 worker=13 sequence=10',
    'epoch=1409529600000 tick=10ms time=39 sequence=8 worker=16',
    'epoch=0 time=47 sequence=16',
    'epoch=1672531200000 time=41 worker=10 sequence=12',
    'epoch=1577836800000 time=41 worker=10 sequence=12',
    'epoch=1735689600000 time=41 worker=5 sequence=7']) AS pairs;

SELECT spelling::snowflake_layout AS layout
FROM unnest(ARRAY[
    E' \tTwitter\r\n', 'JS53', 'epoch=2010-11-04T01:42:54.657Z',
    'epoch=-1', 'epoch=0001-01-01', 'epoch=9999-12-31T23:59:59.999Z', 'epoch=2024-02-29',
    'tick=1000MS, TIME=32, Sequence=31, epoch=2000-02-29',
    'epoch=0 time=63', 'epoch=0 time=41 datacenter=0 sequence=3 worker=4']) AS spelling;

-- All of these are one layout, whatever the session's settings.
CREATE TEMP VIEW one_layout AS
SELECT spelling::snowflake_layout::text AS layout, count(*) AS spellings
FROM unnest(ARRAY[
    'epoch=2025-01-02', '  EPOCH=2025-01-02  ', 'epoch = 2025-01-02', 'epoch=1735776000000',
    'epoch=2025-01-02T00:00:00Z', 'epoch=2025-01-02t00:00z', 'epoch=2025-01-02T00:00:00.000000Z',
    'epoch=2025-01-02T05:30:00+05:30', 'epoch=2025-01-02T05:30+0530', 'epoch=2025-01-01T16:00:00-08',
    'epoch=2025-01-02 00:00:00+00', 'epoch=2025-01-02 00:00:00 UTC tick=1ms',
    'epoch=2025-01-02 09:00:00 +09:00, tick = 1ms',
    'epoch=2025-01-02,time=41,datacenter=5,worker=5,sequence=12,',
    E'time=41, datacenter=5,\n\tworker=5 ,, sequence=012 epoch=2025-01-02']) AS spelling
GROUP BY 1;
SELECT * FROM one_layout;
SET TimeZone = 'Pacific/Kiritimati';
SET DateStyle = 'SQL, DMY';
SELECT * FROM one_layout;
SET TimeZone = 'UTC';
SET DateStyle = 'ISO';

-- Anything wrong or ambiguous is named.
SELECT error.state, error.message
FROM unnest(ARRAY[
    '', '  ', 'twiter', 'twitter tick=1s', ',', '=', 'epoch', 'epoch=', 'epoch= tick=1s', 'time=41',
    'epoch=2025-01-01T00:00:00', 'epoch=2025-01-01 00:00', 'epoch=2025-02-30', 'epoch=2100-02-29',
    'epoch=0000-01-01', 'epoch=01/02/2025', 'epoch=2025-1-2', 'epoch=now',
    'epoch=2025', 'epoch=20250101', 'epoch=1735689600',
    'epoch=2025-01-01T24:00Z', 'epoch=2025-01-01T00:00:60Z', 'epoch=2025-01-01T00:00:00.0001Z',
    'epoch=2025-01-01 00:00 CST', 'epoch=2025-01-01T00:00+25', 'epoch=0001-01-01T00:00+01',
    'epoch=99999999999999999999', 'epoch=1.7e12', 'epoch=1,735,689,600,000', 'epoch=0 twitter',
    'epoch=0 time=42 worker=10 sequence=12', 'epoch=0 time=64', 'epoch=0 time=0',
    'epoch=0 time=4294967337', 'epoch=0 time=20 worker=32', 'epoch=0 time=41 worker=-1',
    'epoch=0 worker=10 time=41', 'epoch=0 sequence=12', 'epoch=0 epoch=0', 'epoch=0 tick=1s TICK=1s',
    'epoch=0 time=41 worker=5 worker=5', 'epoch=0 node=5', 'epoch=0 tick=5ms', 'epoch=0 tick=1',
    'epoch=5 tick=10ms', 'epoch=0;tick=1s', rpad('twitter', 1001), repeat('x', 1000000)
    ]) AS spelling, pg_temp.error_of(format('%L::snowflake_layout', spelling)) AS error;
SELECT rpad('twitter', 1000)::snowflake_layout AS longest;
SELECT hint FROM pg_temp.error_of($$'twiter'::snowflake_layout$$);

-- The binary form is kept for ever.
SELECT snowflake_internal_layout_send('js53') AS preset,
       encode(snowflake_internal_layout_send('epoch=2025-01-02 tick=1s time=31'), 'escape') AS pairs;

-- Generating: without a datacenter field, the whole node is in the worker.
SET snowflake.datacenter_id = 2;
SET snowflake.worker_id = 7;
SELECT layout, datacenter_id, worker_id,
       created_at BETWEEN now() - interval '1 second' AND clock_timestamp() AS is_now
FROM unnest('{twitter, discord, instagram, sonyflake, pgedge, tsid}'::snowflake_layout[]) AS layout,
     snowflake_decode(snowflake_id(layout), layout);
SELECT error.*
FROM unnest(ARRAY['js53', 'mastodon', 'epoch=0 time=47 datacenter=1 worker=5',
                  'epoch=0 time=47 datacenter=5 worker=2', 'epoch=9000-01-01',
                  'epoch=0 time=40 worker=10']) AS layout,
     pg_temp.error_of(format('snowflake_nextval(%L)', layout)) AS error;
SET snowflake.datacenter_id = 0;
SET snowflake.worker_id = 0;
SELECT snowflake_nextval('js53') < 2 ^ 53 AS js53, snowflake_nextval('mastodon') > 0 AS mastodon;

-- One statement that mixes widths and ticks.  The first two layouts spell the
-- same bits, so they are checked as one.
CREATE TEMP TABLE mixed AS
SELECT n, greatest(kind, 2) AS kind, snowflake_nextval((ARRAY[
           'twitter', 'epoch=1288834974657 time=41 worker=10 sequence=12', 'js53', 'mastodon',
           'epoch=0 tick=10ms time=41 sequence=12 worker=5', 'epoch=0 tick=100ms time=41 sequence=16',
           'epoch=0 tick=1s time=41 sequence=16']::snowflake_layout[])[kind]) AS id
FROM (SELECT n, 1 + (CASE WHEN n < 50000 THEN n ELSE n / 100 END) % 7 AS kind
      FROM generate_series(1, 140000) AS n) AS runs;
SELECT kind, count(*) = count(DISTINCT id) AS is_distinct, bool_and(id > previous) AS rises
FROM (SELECT *, lag(id) OVER (PARTITION BY kind ORDER BY n) AS previous FROM mixed) AS pairs
GROUP BY kind ORDER BY kind;

-- With no sequence field, every call waits for a tick of its own.
SELECT count(DISTINCT snowflake_nextval('epoch=0 time=47')) FROM generate_series(1, 50);
