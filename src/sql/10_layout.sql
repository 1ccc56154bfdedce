-- The type snowflake_layout.

CREATE TYPE snowflake_layout;

CREATE FUNCTION snowflake_internal_layout_in(cstring) RETURNS snowflake_layout
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION snowflake_internal_layout_out(snowflake_layout) RETURNS cstring
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION snowflake_internal_layout_recv(internal) RETURNS snowflake_layout
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION snowflake_internal_layout_send(snowflake_layout) RETURNS bytea
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;

CREATE TYPE snowflake_layout (
    INPUT = snowflake_internal_layout_in,
    OUTPUT = snowflake_internal_layout_out,
    RECEIVE = snowflake_internal_layout_recv,
    SEND = snowflake_internal_layout_send,
    INTERNALLENGTH = 24,
    ALIGNMENT = double
);

COMMENT ON TYPE snowflake_layout IS 'epoch, tick and bit fields of an ID: a preset or key=value pairs';
COMMENT ON FUNCTION snowflake_internal_layout_in(cstring) IS 'internal: text input';
COMMENT ON FUNCTION snowflake_internal_layout_out(snowflake_layout) IS 'internal: text output';
COMMENT ON FUNCTION snowflake_internal_layout_recv(internal) IS 'internal: binary input';
COMMENT ON FUNCTION snowflake_internal_layout_send(snowflake_layout) IS 'internal: binary output';

