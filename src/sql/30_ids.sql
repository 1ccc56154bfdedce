-- Reading and building IDs.  Nothing here needs a setting or shared state.

CREATE TYPE snowflake_parts AS (
    created_at timestamptz,
    datacenter_id integer,
    worker_id integer,
    sequence integer
);
COMMENT ON TYPE snowflake_parts IS 'the fields of an ID';

CREATE FUNCTION snowflake_decode(id bigint, layout snowflake_layout DEFAULT 'twitter')
    RETURNS snowflake_parts
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION snowflake_decode(bigint, snowflake_layout) IS 'split an ID into its fields';

CREATE FUNCTION snowflake_encode(
    created_at timestamptz, datacenter_id integer, worker_id integer, sequence integer,
    layout snowflake_layout DEFAULT 'twitter')
    RETURNS bigint
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION snowflake_encode(timestamptz, integer, integer, integer, snowflake_layout) IS
    'build an ID from its fields';

CREATE FUNCTION snowflake_timestamp(id bigint, layout snowflake_layout DEFAULT 'twitter')
    RETURNS timestamptz
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION snowflake_timestamp(bigint, snowflake_layout) IS 'the time of an ID';

CREATE FUNCTION snowflake_lower_bound(
    created_at timestamptz, layout snowflake_layout DEFAULT 'twitter')
    RETURNS bigint
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION snowflake_lower_bound(timestamptz, snowflake_layout) IS
    'the smallest ID dated at or after a time';

-- STRICT or a SET clause would stop this from inlining, and so from using
-- indexes.  A RETURN body is bound now, so it needs no search_path.
CREATE FUNCTION snowflake_between(
    id bigint, since timestamptz, until timestamptz, layout snowflake_layout DEFAULT 'twitter')
    RETURNS boolean
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN id >= @extschema@.snowflake_lower_bound(since, layout)
       AND id < @extschema@.snowflake_lower_bound(until, layout);
COMMENT ON FUNCTION snowflake_between(bigint, timestamptz, timestamptz, snowflake_layout) IS
    'whether since <= the time of an ID < until, as a condition that an index can use';

CREATE FUNCTION snowflake_to_text(id bigint, format text DEFAULT 'base32') RETURNS text
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION snowflake_to_text(bigint, text) IS 'write an ID in base32 or base62';

CREATE FUNCTION snowflake_from_text(text text, format text DEFAULT 'base32') RETURNS bigint
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION snowflake_from_text(text, text) IS 'read an ID from base32 or base62';

