-- Key conversion: from a request to its plan.  Nothing here changes anything.

CREATE FUNCTION snowflake_internal_survey(request snowflake_internal_request)
RETURNS snowflake_internal_conversion
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    job @extschema@.snowflake_internal_conversion;
    seeds @extschema@.snowflake_internal_column[];
BEGIN
    job.request := request;
    job.scope := @extschema@.snowflake_internal_columns_in_scope(request);
    SELECT * INTO job.keys, job.other_counters
    FROM @extschema@.snowflake_internal_find_keys(job.scope, request);

    -- A key that was converted earlier may have gained narrow references since.
    seeds := ARRAY(
        SELECT @extschema@.snowflake_internal_also_column(entry, request) FROM unnest(request.also) entry
        UNION ALL
        SELECT c
        FROM unnest(@extschema@.snowflake_internal_related_columns(ARRAY(
            SELECT k FROM unnest(job.scope) k WHERE @extschema@.snowflake_internal_is_converted(k)), true)) c
        WHERE c.wide_type IS NOT NULL);
    job.carriers := @extschema@.snowflake_internal_related_columns(job.keys || seeds, true);
    job.widened := ARRAY(SELECT c FROM unnest(job.carriers) c WHERE c.wide_type IS NOT NULL);

    job.dependents := @extschema@.snowflake_internal_in_creation_order(
        @extschema@.snowflake_internal_find_dependents(job.widened));
    job.routines := @extschema@.snowflake_internal_find_routines();
    job.sequences := @extschema@.snowflake_internal_find_sequences(job.keys, job.routines);
    RETURN job;
END
$$;
COMMENT ON FUNCTION snowflake_internal_survey(snowflake_internal_request) IS
    'internal: read from the catalogs all that a conversion touches';

CREATE FUNCTION snowflake_internal_plan_steps(job snowflake_internal_conversion)
RETURNS SETOF snowflake_internal_step
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF cardinality(job.keys) = 0 AND cardinality(job.widened) = 0 THEN
        RETURN QUERY SELECT * FROM @extschema@.snowflake_internal_counter_warnings(job);
        RETURN;
    END IF;

    RETURN QUERY
    SELECT f.kind, f.object, f.detail
    FROM (SELECT * FROM @extschema@.snowflake_internal_blockers(job)
          UNION
          SELECT * FROM @extschema@.snowflake_internal_id_checks(job)
          UNION
          SELECT * FROM @extschema@.snowflake_internal_warnings(job)) f
    ORDER BY f.kind, f.object COLLATE "C", f.detail COLLATE "C";
    RETURN QUERY SELECT * FROM @extschema@.snowflake_internal_lock_steps(job);
    RETURN QUERY SELECT * FROM @extschema@.snowflake_internal_statement_steps(job);
END
$$;
COMMENT ON FUNCTION snowflake_internal_plan_steps(snowflake_internal_conversion) IS
    'internal: the blockers, warnings, locks and statements of a conversion';

-- Printing a view or reading a key takes a weak lock, out of our order, which
-- two conversions could deadlock over.  Rolling back gives those locks up, and
-- undoes whatever the users' functions that we tried out may have done.
--
-- The planner cannot know how long our arrays are, and its guesses have made
-- quadratic plans.  So joins run as written: from an array into the catalogs'
-- indexes.
CREATE FUNCTION snowflake_internal_plan(request snowflake_internal_request)
RETURNS snowflake_internal_step[]
LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp
SET join_collapse_limit = 1
SET enable_seqscan = off
SET plan_cache_mode = force_generic_plan
SET jit = off
AS $$
DECLARE
    job @extschema@.snowflake_internal_conversion;
    plan @extschema@.snowflake_internal_step[];
BEGIN
    job := @extschema@.snowflake_internal_survey(request);
    plan := ARRAY(SELECT s FROM @extschema@.snowflake_internal_plan_steps(job) s);
    RAISE SQLSTATE 'SF000';
EXCEPTION WHEN SQLSTATE 'SF000' THEN
    RETURN plan;
END
$$;
COMMENT ON FUNCTION snowflake_internal_plan(snowflake_internal_request) IS
    'internal: the plan for a request, made without keeping any lock';
