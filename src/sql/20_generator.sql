-- Making IDs.

-- Not marked with pg_extension_config_dump(): restoring its value would fail
-- for anyone but a superuser, and a restored dump is a new node anyway.
CREATE SEQUENCE snowflake_horizon AS bigint MINVALUE 0;
COMMENT ON SEQUENCE snowflake_horizon IS
    'keeps IDs from repeating after a crash; never alter or reset it';

CREATE FUNCTION snowflake_nextval() RETURNS bigint
    AS 'MODULE_PATHNAME', 'snowflake_next_id' LANGUAGE C VOLATILE STRICT PARALLEL UNSAFE;
COMMENT ON FUNCTION snowflake_nextval() IS 'generate an ID';

CREATE FUNCTION snowflake_nextval(layout snowflake_layout) RETURNS bigint
    AS 'MODULE_PATHNAME', 'snowflake_next_id' LANGUAGE C VOLATILE STRICT PARALLEL UNSAFE;
COMMENT ON FUNCTION snowflake_nextval(snowflake_layout) IS 'generate an ID in a layout';

CREATE FUNCTION snowflake_id() RETURNS bigint
    AS 'MODULE_PATHNAME', 'snowflake_next_id' LANGUAGE C VOLATILE STRICT PARALLEL UNSAFE;
COMMENT ON FUNCTION snowflake_id() IS
    'generate an ID; the name for ORMs that take any "nextval" for a sequence';

CREATE FUNCTION snowflake_id(layout snowflake_layout) RETURNS bigint
    AS 'MODULE_PATHNAME', 'snowflake_next_id' LANGUAGE C VOLATILE STRICT PARALLEL UNSAFE;
COMMENT ON FUNCTION snowflake_id(snowflake_layout) IS
    'generate an ID in a layout; the name for ORMs that take any "nextval" for a sequence';

CREATE FUNCTION snowflake_currval() RETURNS bigint
    AS 'MODULE_PATHNAME', 'snowflake_last_id' LANGUAGE C VOLATILE STRICT PARALLEL UNSAFE;
COMMENT ON FUNCTION snowflake_currval() IS 'the last ID that this connection generated';

CREATE FUNCTION snowflake_reset_clock() RETURNS void
    AS 'MODULE_PATHNAME' LANGUAGE C VOLATILE STRICT PARALLEL UNSAFE;
COMMENT ON FUNCTION snowflake_reset_clock() IS
    'resume generating after a clock that ran ahead was put right';

