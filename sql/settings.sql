-- Setting the three parameters by command.
LOAD 'snowflake';
SELECT name, context, boot_val, unit, max_val FROM pg_settings WHERE name LIKE 'snowflake.%' ORDER BY 1;

SET snowflake.worker_id = 31;
SET snowflake.datacenter_id = ' 010 ';
SELECT datacenter_id, worker_id, worker_id_source, problem FROM snowflake_status;

-- A bad value is refused, and the old one stays.
SET snowflake.worker_id = 32;
\echo :LAST_ERROR_SQLSTATE
SET snowflake.worker_id = -1;
SET snowflake.worker_id = '';
SET snowflake.worker_id = 1.5;
SET snowflake.datacenter_id = 'east';
\set VERBOSITY sqlstate
SET snowflake.clock_tolerance = '61s';
SET snowflake.clock_tolerance = -1;
SET snowflake.workerid = 1;
\set VERBOSITY default
SELECT datacenter_id, worker_id FROM snowflake_decode(snowflake_nextval());

BEGIN;
SET LOCAL snowflake.worker_id = 1;
SELECT worker_id FROM snowflake_decode(snowflake_nextval());
ROLLBACK;
SELECT worker_id FROM snowflake_decode(snowflake_nextval());

-- Without the privilege, nothing about the node or the clock can be changed.
CREATE ROLE regress_snowflake_user;
SET ROLE regress_snowflake_user;
SET snowflake.worker_id = 1;
SET snowflake.datacenter_id = 1;
SET snowflake.clock_tolerance = 0;
SELECT snowflake_reset_clock();
\echo :LAST_ERROR_SQLSTATE
SELECT setval('snowflake_horizon', 0);
RESET ROLE;

GRANT SET ON PARAMETER snowflake.worker_id TO regress_snowflake_user;
SET ROLE regress_snowflake_user;
SELECT snowflake_reset_clock();
BEGIN READ ONLY;
SELECT snowflake_reset_clock();
ROLLBACK;
RESET ROLE;
DROP OWNED BY regress_snowflake_user;
DROP ROLE regress_snowflake_user;
