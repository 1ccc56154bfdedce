
-- snowflake_check_peers(): finding the peers, and comparing their reports.

CREATE FUNCTION snowflake_internal_peer_collision(
    node snowflake_internal_peer_report, reports snowflake_internal_peer_report[])
    RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    SET search_path = pg_catalog, pg_temp
AS $$
    WITH twin AS (
        SELECT format('"%s"', other.peer) AS name, other.ordinality, other.is_standby,
               other.system_identifier = node.system_identifier AS is_copy
        FROM unnest(reports) WITH ORDINALITY AS other
        WHERE (other.datacenter_id, other.worker_id) = (node.datacenter_id, node.worker_id)
          AND (other.system_identifier, other.started_at)
              <> (node.system_identifier, node.started_at)
          -- A standby's ID is the standby's problem.
          AND (node.is_standby OR NOT other.is_standby))
    SELECT format('datacenter ID %s with worker ID %s is also used by %s, %s. '
                  'Give %s an unused worker ID.',
                  node.datacenter_id, node.worker_id, string_agg(name, ' and ' ORDER BY ordinality),
                  CASE WHEN NOT node.is_standby
                       THEN 'so they can generate the same IDs'
                       WHEN bool_or(is_copy AND NOT is_standby)
                       THEN 'so after a failover this standby could repeat IDs from WAL that it '
                            'never received, or from a primary that is still running'
                       ELSE 'so this standby could generate the same IDs once it is promoted'
                  END,
                  CASE WHEN node.is_standby THEN 'the standby' ELSE 'all but one server' END)
    FROM twin
    HAVING count(*) > 0
$$;
COMMENT ON FUNCTION snowflake_internal_peer_collision(
    snowflake_internal_peer_report, snowflake_internal_peer_report[]) IS
    'internal: say which other servers have this one''s node ID';

-- The peer read its clock at some point of the round trip, so the offset is
-- good to half of that.
CREATE FUNCTION snowflake_internal_peer_skew(node snowflake_internal_peer_report) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    SET search_path = pg_catalog, pg_temp
AS $$
    SELECT format('clock is %s seconds %s the local server''s, so their IDs sort out of time '
                  'order. Synchronize both clocks.',
                  round(abs(seconds), 1), CASE WHEN seconds > 0 THEN 'ahead of' ELSE 'behind' END)
    FROM extract(epoch FROM node.clock_offset) AS seconds
    WHERE abs(seconds) - extract(epoch FROM node.round_trip) / 2 > 1
$$;
COMMENT ON FUNCTION snowflake_internal_peer_skew(snowflake_internal_peer_report) IS
    'internal: say if a peer''s clock is more than a second away';

CREATE FUNCTION snowflake_internal_peer_verdicts(reports snowflake_internal_peer_report[])
    RETURNS TABLE (peer text, datacenter_id integer, worker_id integer, clock_offset interval,
                   problem text)
    LANGUAGE plpgsql VOLATILE PARALLEL UNSAFE ROWS 10
    SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    node @extschema@.snowflake_internal_peer_report;
    own_status json;
BEGIN
    EXECUTE @extschema@.snowflake_internal_peer_query('@extschema@'::text) INTO own_status;
    node.peer := 'local';
    node.clock_offset := '0';
    reports := array_prepend(json_populate_record(node, own_status), reports);

    FOREACH node IN ARRAY reports LOOP
        RETURN QUERY
        SELECT node.peer, node.datacenter_id, node.worker_id, node.clock_offset,
               nullif(concat_ws(' ', @extschema@.snowflake_internal_peer_collision(node, reports),
                                node.problem, @extschema@.snowflake_internal_peer_skew(node)), '');
    END LOOP;
END
$$;
COMMENT ON FUNCTION snowflake_internal_peer_verdicts(snowflake_internal_peer_report[]) IS
    'internal: the rows for this server and for the peers that gave these reports';

CREATE FUNCTION snowflake_internal_peer_skipped(peer text, problem text)
    RETURNS snowflake_internal_peer_report
    LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
    SET search_path = pg_catalog, pg_temp
AS $$
    SELECT json_populate_record(NULL::@extschema@.snowflake_internal_peer_report,
                                json_build_object('peer', peer, 'problem', problem))
$$;
COMMENT ON FUNCTION snowflake_internal_peer_skipped(text, text) IS
    'internal: the report on a peer that there is no way to connect to';

CREATE FUNCTION snowflake_check_peers(VARIADIC peers text[])
    RETURNS TABLE (peer text, datacenter_id integer, worker_id integer, clock_offset interval,
                   problem text)
    LANGUAGE plpgsql VOLATILE PARALLEL UNSAFE ROWS 10
    SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    reports @extschema@.snowflake_internal_peer_report[] := '{}';
    target text;
    place text;
BEGIN
    IF num_nulls(VARIADIC peers) IS DISTINCT FROM 0 THEN
        RAISE null_value_not_allowed USING
            MESSAGE = 'a peer cannot be null',
            HINT = 'Give each peer as the name of a foreign server or as a connection string.';
    END IF;
    PERFORM @extschema@.snowflake_internal_peer_dblink();

    FOREACH target IN ARRAY peers LOOP
        place := format('peer %s', cardinality(reports) + 1);
        reports := array_append(reports, CASE
            WHEN EXISTS (SELECT FROM pg_foreign_server WHERE srvname = target)
            THEN @extschema@.snowflake_internal_peer_visit(target, target)
            WHEN target ~ '=|^postgres(ql)?://'
            THEN @extschema@.snowflake_internal_peer_visit(
                coalesce(nullif(@extschema@.snowflake_internal_peer_label(target), ''), place),
                target)
            ELSE @extschema@.snowflake_internal_peer_skipped(
                CASE WHEN target ~ '^[[:alnum:]_.-]+$' THEN target ELSE place END,
                'there is no foreign server of this name. Give one from pg_foreign_server, or a '
                'connection string such as "host=... dbname=...".'::text)
        END);
    END LOOP;
    RETURN QUERY SELECT * FROM @extschema@.snowflake_internal_peer_verdicts(reports);
END
$$;
COMMENT ON FUNCTION snowflake_check_peers(text[]) IS
    'compare node IDs and clocks with foreign servers or connection strings';

CREATE FUNCTION snowflake_check_peers()
    RETURNS TABLE (peer text, datacenter_id integer, worker_id integer, clock_offset interval,
                   problem text)
    LANGUAGE plpgsql VOLATILE PARALLEL UNSAFE ROWS 10
    SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    reports @extschema@.snowflake_internal_peer_report[] := '{}';
    subscription oid;
BEGIN
    PERFORM @extschema@.snowflake_internal_peer_dblink();

    -- By handler, because a wrapper can have any name.
    FOR peer IN
        SELECT srvname
        FROM pg_foreign_server
        JOIN pg_foreign_data_wrapper AS wrapper ON wrapper.oid = srvfdw
        JOIN pg_proc AS handler ON handler.oid = fdwhandler
        WHERE prosrc = 'postgres_fdw_handler'
        ORDER BY srvname
    LOOP
        reports := array_append(reports, @extschema@.snowflake_internal_peer_visit(peer, peer));
    END LOOP;

    FOR subscription, peer IN
        SELECT oid, subname
        FROM pg_subscription
        WHERE subdbid = (SELECT oid FROM pg_database WHERE datname = current_database())
        ORDER BY subname
    LOOP
        IF has_column_privilege('pg_subscription', 'subconninfo', 'SELECT') THEN
            reports := reports || ARRAY(
                SELECT @extschema@.snowflake_internal_peer_visit(peer, subconninfo)
                FROM pg_subscription WHERE oid = subscription);
        ELSE
            reports := array_append(reports, @extschema@.snowflake_internal_peer_skipped(peer,
                'permission denied to read this subscription''s connection string. '
                'Run the check as a superuser, or pass the peers as arguments.'::text));
        END IF;
    END LOOP;
    RETURN QUERY SELECT * FROM @extschema@.snowflake_internal_peer_verdicts(reports);
END
$$;
COMMENT ON FUNCTION snowflake_check_peers() IS
    'compare node IDs and clocks with this database''s postgres_fdw servers and subscriptions';
