-- The generator, as far as one connection can see it.
SET snowflake.worker_id = 7;
SET snowflake.datacenter_id = 3;

SELECT snowflake_currval();
\echo :LAST_ERROR_SQLSTATE

-- An ID holds this node, and a time that the clock showed during the call.
SELECT date_trunc('milliseconds', clock_timestamp()) AS before \gset
SELECT snowflake_nextval() AS first \gset
SELECT created_at BETWEEN :'before' AND clock_timestamp() AS is_now, datacenter_id, worker_id
FROM snowflake_decode(:first);
SELECT snowflake_currval() = :first AS is_current;
SELECT snowflake_id() > :first AS rises, snowflake_currval() > :first AS is_current;

-- A big statement: distinct, rising, never ahead of the clock, and each
-- millisecond counts up from 0 without a gap.
CREATE TEMP TABLE bulk AS
SELECT n, snowflake_nextval() AS id, clock_timestamp() AS seen
FROM (SELECT generate_series(1, 3000000) AS n) AS numbers;
SELECT count(*) AS ids,
       count(*) FILTER (WHERE id <= previous) AS not_rising,
       count(*) FILTER (WHERE snowflake_timestamp(id) > seen) AS in_the_future,
       count(*) FILTER (WHERE id >> 22 > previous >> 22 AND id & 4095 <> 0) AS not_from_zero,
       count(*) FILTER (WHERE id >> 22 = previous >> 22 AND id <> previous + 1) AS gaps
FROM (SELECT id, seen, lag(id) OVER () AS previous FROM bulk) AS pairs;

SELECT last_id = snowflake_currval() AS is_current, ids_issued
FROM snowflake_backends WHERE pid = pg_backend_pid();

-- A change of node shows in the very next ID, in the middle of a lease too.
SELECT count(*) FILTER (WHERE wanted::int <> (snowflake_decode(id)).worker_id) AS wrong_worker
FROM (SELECT set_config('snowflake.worker_id', (n % 32)::text, true) AS wanted,
             snowflake_nextval() AS id
      FROM generate_series(1, 20000) AS n) AS ids;

-- Read-only transactions are refused on every call, and that changes nothing.
SELECT snowflake_nextval() AS latest \gset
BEGIN READ ONLY;
SELECT snowflake_nextval();
\echo :LAST_ERROR_SQLSTATE
ROLLBACK;
SELECT snowflake_currval() = :latest AS is_unchanged;
SELECT count(snowflake_nextval()) FROM generate_series(1, 1000) AS n
WHERE n < 1000 OR set_config('transaction_read_only', 'on', true) = 'on';

-- DISCARD clears the last ID, as it does currval().
DISCARD PLANS;
SELECT snowflake_currval() > 0 AS is_kept;
DISCARD SEQUENCES;
SELECT snowflake_currval();
SELECT snowflake_nextval() > 0 AS works;
DISCARD ALL;
SELECT snowflake_currval();
