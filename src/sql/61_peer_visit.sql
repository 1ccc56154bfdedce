
-- Asking one server about itself, through dblink.

CREATE TYPE snowflake_internal_peer_report AS (
    peer text,
    datacenter_id integer,
    worker_id integer,
    is_standby boolean,
    system_identifier bigint,   -- the same on standbys and clones
    started_at timestamptz,     -- tells those apart
    clock_offset interval,
    round_trip interval,
    problem text
);
COMMENT ON TYPE snowflake_internal_peer_report IS 'internal: what is known about one server';

-- JSON reads the same whatever the peer's DateStyle.  A standby refuses to
-- generate, but that is no fault unless a node setting is the reason.
CREATE FUNCTION snowflake_internal_peer_query(quoted_schema text) RETURNS text
    LANGUAGE sql STABLE STRICT PARALLEL SAFE
    SET search_path = pg_catalog, pg_temp
AS $$
    SELECT format($query$
        SELECT json_build_object(
            'datacenter_id', datacenter_id,
            'worker_id', worker_id,
            'is_standby', is_standby,
            'system_identifier', system_identifier,
            'started_at', pg_postmaster_start_time(),
            'problem', CASE WHEN NOT is_standby OR num_nulls(datacenter_id, worker_id) > 0
                            THEN problem END)
        FROM %s.snowflake_status, pg_control_system(), pg_is_in_recovery() AS is_standby
    $query$, quoted_schema)
$$;
COMMENT ON FUNCTION snowflake_internal_peer_query(text) IS
    'internal: the query with which a server describes itself';

CREATE FUNCTION snowflake_internal_peer_dblink() RETURNS regnamespace
    LANGUAGE plpgsql STABLE PARALLEL SAFE
    SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    dblink regnamespace := (SELECT extnamespace FROM pg_extension WHERE extname = 'dblink');
BEGIN
    IF dblink IS NULL THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = 'snowflake_check_peers() needs the extension "dblink"',
            HINT = 'Run CREATE EXTENSION dblink in this database as a superuser. '
                   'The peers do not need it.';
    END IF;
    RETURN dblink;
END
$$;
COMMENT ON FUNCTION snowflake_internal_peer_dblink() IS 'internal: the schema of dblink';

CREATE FUNCTION snowflake_internal_peer_connect(connection text, peer text, seconds integer)
    RETURNS void
    AS 'MODULE_PATHNAME' LANGUAGE C VOLATILE STRICT PARALLEL UNSAFE;
COMMENT ON FUNCTION snowflake_internal_peer_connect(text, text, integer) IS
    'internal: dblink_connect() with a time limit';

CREATE FUNCTION snowflake_internal_peer_disconnect(connection text) RETURNS void
    LANGUAGE plpgsql VOLATILE STRICT PARALLEL UNSAFE
    SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    EXECUTE format('SELECT %1$s.dblink_disconnect($1) WHERE $1 = ANY (%1$s.dblink_get_connections())',
                   @extschema@.snowflake_internal_peer_dblink())
    USING connection;
END
$$;
COMMENT ON FUNCTION snowflake_internal_peer_disconnect(text) IS
    'internal: close a dblink connection if it is open';

-- This polls, because even a canceled dblink() waits for the peer to finish.
-- It takes the peer's errors as notices, and hides those: raised here, a
-- timeout on the peer would look like the user's cancel.
CREATE FUNCTION snowflake_internal_peer_ask(connection text, query text, deadline timestamptz)
    RETURNS json
    LANGUAGE plpgsql VOLATILE STRICT PARALLEL UNSAFE
    SET search_path = pg_catalog, pg_temp
    SET client_min_messages = warning
AS $$
DECLARE
    dblink CONSTANT regnamespace := @extschema@.snowflake_internal_peer_dblink();
    is_busy boolean;
    result text;
    answer text;
    failure text;
BEGIN
    -- The timeout frees the peer's backend after we have given up on it.
    EXECUTE format('SELECT %s.dblink_send_query($1, $2)', dblink)
    USING connection, format(
        'SET LOCAL search_path = pg_catalog, pg_temp; SET LOCAL statement_timeout = %s; %s',
        greatest(1, ceil(1000 * extract(epoch FROM deadline - clock_timestamp()))), query);

    LOOP
        EXECUTE format('SELECT %s.dblink_is_busy($1) = 1', dblink) INTO is_busy USING connection;
        IF clock_timestamp() >= deadline THEN
            RAISE connection_failure USING MESSAGE = 'timeout expired';
        ELSIF is_busy THEN
            PERFORM pg_sleep(0.001);
        ELSE
            EXECUTE format('SELECT * FROM %s.dblink_get_result($1, false) AS (result text)', dblink)
            INTO result USING connection;
            EXIT WHEN result IS NULL;
            answer := result;
        END IF;
    END LOOP;

    EXECUTE format('SELECT %s.dblink_error_message($1)', dblink) INTO failure USING connection;
    IF failure <> 'OK' THEN
        RAISE connection_failure USING MESSAGE = split_part(failure, E'\n', 1);
    END IF;
    RETURN answer::json;
END
$$;
COMMENT ON FUNCTION snowflake_internal_peer_ask(text, text, timestamptz) IS
    'internal: run a query for one JSON value on a dblink connection, with a deadline';

CREATE FUNCTION snowflake_internal_peer_interview(connection text, deadline timestamptz)
    RETURNS snowflake_internal_peer_report
    LANGUAGE plpgsql VOLATILE STRICT PARALLEL UNSAFE
    SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    report @extschema@.snowflake_internal_peer_report;
    asked_at CONSTANT timestamptz := clock_timestamp();
    greeting CONSTANT json := @extschema@.snowflake_internal_peer_ask(connection, $query$
        SELECT json_build_object(
            'clock', clock_timestamp(),
            'schema', (SELECT extnamespace::regnamespace::text
                       FROM pg_extension WHERE extname = 'snowflake'))
    $query$::text, deadline);
BEGIN
    report.round_trip := clock_timestamp() - asked_at;
    report.clock_offset := (greeting ->> 'clock')::timestamptz - asked_at - report.round_trip / 2;

    IF greeting ->> 'schema' IS NULL THEN
        report.problem := 'extension "snowflake" is missing from this peer''s database. '
                          'Run CREATE EXTENSION snowflake there, or name another database.';
        RETURN report;
    END IF;
    RETURN json_populate_record(report, @extschema@.snowflake_internal_peer_ask(
        connection, @extschema@.snowflake_internal_peer_query(greeting ->> 'schema'), deadline));
END
$$;
COMMENT ON FUNCTION snowflake_internal_peer_interview(text, timestamptz) IS
    'internal: read the clock and the status of a connected peer';

-- The target is what dblink takes: a foreign server or a connection string.
CREATE FUNCTION snowflake_internal_peer_visit(peer text, target text)
    RETURNS snowflake_internal_peer_report
    LANGUAGE plpgsql VOLATILE STRICT PARALLEL UNSAFE
    SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    connection CONSTANT text := 'snowflake_check_peers';
    patience CONSTANT integer := 5;     -- seconds to connect, and again to answer
    report @extschema@.snowflake_internal_peer_report;
    reason text;
BEGIN
    BEGIN
        PERFORM @extschema@.snowflake_internal_peer_connect(connection, target, patience);
        report := @extschema@.snowflake_internal_peer_interview(
            connection, clock_timestamp() + make_interval(secs => patience));
    EXCEPTION
        WHEN query_canceled THEN
            PERFORM @extschema@.snowflake_internal_peer_disconnect(connection);
            RAISE;
        WHEN sqlclient_unable_to_establish_sqlconnection THEN
            GET STACKED DIAGNOSTICS reason = PG_EXCEPTION_DETAIL;
            report.problem := @extschema@.snowflake_internal_peer_unreachable(target, reason);
        WHEN connection_failure THEN
            report.problem := format(
                'could not read this peer''s status: %s. '
                'Check that it is responsive and that this login may read snowflake_status.',
                SQLERRM);
        WHEN OTHERS THEN
            report.problem := format(
                'could not use dblink for this peer: %s. A foreign server needs USAGE and a user '
                'mapping, and anyone but a superuser must log in with a password.', SQLERRM);
    END;
    PERFORM @extschema@.snowflake_internal_peer_disconnect(connection);
    report.peer := peer;
    RETURN report;
END
$$;
COMMENT ON FUNCTION snowflake_internal_peer_visit(text, text) IS
    'internal: report on one peer, or on why it cannot be asked';
