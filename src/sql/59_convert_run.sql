-- Key conversion: running a plan, and the two public functions.

CREATE FUNCTION snowflake_internal_refuse_if_unsafe(plan snowflake_internal_step[], force boolean)
RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    blockers bigint;
    warnings bigint;
    listing text;
BEGIN
    SELECT count(*) FILTER (WHERE s.kind = 'blocker'), count(*) FILTER (WHERE s.kind = 'warning'),
           string_agg(format('%s: %s: %s', s.kind, s.object, s.detail), E'\n')
    INTO blockers, warnings, listing
    FROM unnest(plan) s WHERE s.kind IN ('blocker', 'warning');

    IF blockers > 0 THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = format('cannot convert: found %s blocker%s', blockers, CASE WHEN blockers > 1 THEN 's' END),
            DETAIL = listing,
            HINT = 'Nothing was changed. Remove each blocker as it says, and try again.';
    ELSIF warnings > 0 AND NOT force THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = format('cannot convert: found %s warning%s', warnings, CASE WHEN warnings > 1 THEN 's' END),
            DETAIL = listing,
            HINT = 'Nothing was changed. Deal with each warning, or accept them all with force => true.';
    END IF;
END
$$;
COMMENT ON FUNCTION snowflake_internal_refuse_if_unsafe(snowflake_internal_step[], boolean) IS
    'internal: raise an error that lists a plan''s blockers and warnings';

-- The schema can change while we wait for a lock, so only a plan that was made
-- with all of its locks held may run.
CREATE FUNCTION snowflake_internal_plan_under_locks(request snowflake_internal_request)
RETURNS snowflake_internal_step[]
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    plan @extschema@.snowflake_internal_step[];
    held text[] := '{}';
    wanted text[];
    statement text;
BEGIN
    IF current_setting('transaction_isolation') IN ('repeatable read', 'serializable') THEN
        RAISE invalid_transaction_state USING
            MESSAGE = format('cannot convert in a %s transaction', current_setting('transaction_isolation')),
            DETAIL = 'The conversion would not see what others commit while it waits for its locks.',
            HINT = 'Run it after BEGIN ISOLATION LEVEL READ COMMITTED.';
    END IF;

    LOOP
        plan := @extschema@.snowflake_internal_plan(request);
        PERFORM @extschema@.snowflake_internal_refuse_if_unsafe(plan, request.force);
        wanted := ARRAY(SELECT s.detail FROM unnest(plan) s
                        WHERE s.kind = 'lock' AND s.detail NOT IN (SELECT unnest(held)));
        IF cardinality(wanted) = 0 THEN
            RETURN plan;
        END IF;
        FOREACH statement IN ARRAY wanted LOOP
            PERFORM @extschema@.snowflake_internal_execute(statement, request.caller_path);
        END LOOP;
        held := held || wanted;
    END LOOP;
END
$$;
COMMENT ON FUNCTION snowflake_internal_plan_under_locks(snowflake_internal_request) IS
    'internal: take the locks of a conversion, and return the plan that holds under them';

-- The settings make constants in definitions print in forms that read back
-- exactly, whatever the reader's own settings are.
CREATE FUNCTION snowflake_internal_convert(request snowflake_internal_request)
RETURNS SETOF snowflake_internal_step
LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp
SET standard_conforming_strings = on
SET quote_all_identifiers = off
SET DateStyle = ISO
SET IntervalStyle = postgres
SET extra_float_digits = 3
AS $$
DECLARE
    plan @extschema@.snowflake_internal_step[];
    step @extschema@.snowflake_internal_step;
BEGIN
    PERFORM @extschema@.snowflake_internal_check_request(request);
    IF request.dry_run THEN
        plan := @extschema@.snowflake_internal_plan(request);
    ELSE
        plan := @extschema@.snowflake_internal_plan_under_locks(request);
        FOREACH step IN ARRAY plan LOOP
            IF step.kind = 'progress' THEN
                RAISE NOTICE '%', step.detail;
            ELSIF step.kind = 'statement' THEN
                PERFORM @extschema@.snowflake_internal_execute(step.detail, request.caller_path);
            END IF;
        END LOOP;
    END IF;
    RETURN QUERY SELECT * FROM unnest(plan) s WHERE s.kind NOT IN ('lock', 'progress');
END
$$;
COMMENT ON FUNCTION snowflake_internal_convert(snowflake_internal_request) IS
    'internal: plan a conversion and, unless it is a dry run, run it';

-- These two must see the caller's search_path, so they cannot set their own.
-- Their bodies are bound to their objects when they are created.
CREATE FUNCTION snowflake_convert(
    tbl regclass,
    col name DEFAULT NULL,
    also text[] DEFAULT '{}',
    layout snowflake_layout DEFAULT 'twitter',
    generator name DEFAULT 'snowflake_id',
    dry_run boolean DEFAULT false,
    force boolean DEFAULT false)
RETURNS TABLE (kind text, object text, detail text)
LANGUAGE sql VOLATILE PARALLEL UNSAFE
BEGIN ATOMIC
    SELECT s.kind, s.object, s.detail
    FROM @extschema@.snowflake_internal_convert(ROW(
        tbl, col, NULL, also, layout, generator, dry_run, force, pg_catalog.current_setting('search_path')
    )::@extschema@.snowflake_internal_request) s;
END;
COMMENT ON FUNCTION snowflake_convert(regclass, name, text[], snowflake_layout, name, boolean, boolean) IS
    'convert a table''s auto-increment key, and all that refers to it, to Snowflake IDs';

CREATE FUNCTION snowflake_convert_schema(
    nsp regnamespace,
    also text[] DEFAULT '{}',
    layout snowflake_layout DEFAULT 'twitter',
    generator name DEFAULT 'snowflake_id',
    dry_run boolean DEFAULT false,
    force boolean DEFAULT false)
RETURNS TABLE (kind text, object text, detail text)
LANGUAGE sql VOLATILE PARALLEL UNSAFE
BEGIN ATOMIC
    SELECT s.kind, s.object, s.detail
    FROM @extschema@.snowflake_internal_convert(ROW(
        NULL, NULL, nsp, also, layout, generator, dry_run, force, pg_catalog.current_setting('search_path')
    )::@extschema@.snowflake_internal_request) s;
END;
COMMENT ON FUNCTION snowflake_convert_schema(regnamespace, text[], snowflake_layout, name, boolean, boolean) IS
    'convert every auto-increment key in a schema, and all that refers to them, to Snowflake IDs';
