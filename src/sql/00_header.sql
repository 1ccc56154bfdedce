-- The install script.  The Makefile joins it from src/sql/*.sql in name order.
--
-- The extension is trusted, so this runs as a superuser in a schema that
-- someone else may control.  Every call here names a function of pg_catalog or
-- of this script with its exact argument types, which leaves nothing to capture.

\echo Use "CREATE EXTENSION snowflake" to load this file. \quit

