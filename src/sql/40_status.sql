-- Looking at the generator.

CREATE FUNCTION snowflake_internal_status(
    OUT datacenter_id integer,
    OUT worker_id integer,
    OUT worker_id_source text,
    OUT problem text,
    OUT server_time timestamptz,
    OUT reserved_until timestamptz,
    OUT ids_issued bigint,
    OUT sequence_waits bigint,
    OUT clock_rollbacks bigint,
    OUT refusals bigint)
    AS 'MODULE_PATHNAME' LANGUAGE C VOLATILE STRICT PARALLEL UNSAFE;
COMMENT ON FUNCTION snowflake_internal_status() IS 'internal: the row of snowflake_status';

CREATE VIEW snowflake_status AS SELECT * FROM @extschema@.snowflake_internal_status();
COMMENT ON VIEW snowflake_status IS 'this node, whether it can generate IDs, and its counters';

CREATE FUNCTION snowflake_internal_backends(
    OUT pid integer, OUT last_id bigint, OUT ids_issued bigint)
    RETURNS SETOF record
    AS 'MODULE_PATHNAME' LANGUAGE C VOLATILE STRICT PARALLEL RESTRICTED ROWS 100;
COMMENT ON FUNCTION snowflake_internal_backends() IS 'internal: the rows of snowflake_backends';

CREATE VIEW snowflake_backends AS SELECT * FROM @extschema@.snowflake_internal_backends();
COMMENT ON VIEW snowflake_backends IS 'the live backends that have generated an ID';

CREATE FUNCTION snowflake_internal_peek(layout snowflake_layout) RETURNS bigint
    AS 'MODULE_PATHNAME' LANGUAGE C VOLATILE STRICT PARALLEL RESTRICTED;
COMMENT ON FUNCTION snowflake_internal_peek(snowflake_layout) IS
    'internal: the lowest ID that this node could generate now';

