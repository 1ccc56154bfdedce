-- Key conversion: trying the next ID against existing keys, partition bounds,
-- checks and expressions, without storing it anywhere.

-- The other columns of the trial row are NULL, which here stands for "unknown".
-- The tests that would make a definite answer of a NULL are made to give none.
CREATE FUNCTION snowflake_internal_try_id(
    col snowflake_internal_column, id bigint, condition text, caller_path text,
    OUT is_false boolean, OUT error_state text, OUT error_message text)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    trial_row text;
BEGIN
    SELECT string_agg(CASE a.attnum WHEN col.num THEN id::text || '::pg_catalog.int8'
                           ELSE format('(NULL::%s).%I', c.reltype::regtype, a.attname) END
                      || format(' AS %I', a.attname), ', ')
    INTO trial_row
    FROM pg_attribute a JOIN pg_class c ON c.oid = a.attrelid
    WHERE a.attrelid = col.rel AND a.attnum > 0 AND NOT a.attisdropped;

    IF col.wide_type IS NOT NULL AND col.type <> 'integer'::regtype THEN
        condition := @extschema@.snowflake_internal_uncast(condition, ARRAY[col.name]);
    END IF;
    condition := @extschema@.snowflake_internal_replace_in_code(condition, ' IS NOT NULL\)', ' IS NOT NULL OR NULL)');
    condition := @extschema@.snowflake_internal_replace_in_code(condition, ' IS NULL\)', ' IS NULL AND NULL)');
    condition := @extschema@.snowflake_internal_replace_in_code(condition, '\msatisfies_hash_partition\(', 'NULL = \&');

    is_false := @extschema@.snowflake_internal_evaluate(
        format('SELECT (%s) IS FALSE FROM (SELECT %s) trial', condition, trial_row), caller_path)::boolean;
EXCEPTION
    WHEN insufficient_privilege OR read_only_sql_transaction THEN
        is_false := false;      -- says nothing about the ID
    WHEN data_exception OR syntax_error_or_access_rule_violation OR integrity_constraint_violation
         OR plpgsql_error THEN
        is_false := true;
        error_state := SQLSTATE;
        error_message := SQLERRM;
END
$$;
COMMENT ON FUNCTION snowflake_internal_try_id(snowflake_internal_column, bigint, text, text) IS
    'internal: whether a condition on a table''s row fails when one column holds an ID';

CREATE FUNCTION snowflake_internal_partition_takes(
    part oid, col snowflake_internal_column, id bigint, caller_path text)
RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    bounds text := pg_get_partition_constraintdef(part);
BEGIN
    IF bounds IS NULL THEN
        RETURN true;
    END IF;
    RETURN NOT (@extschema@.snowflake_internal_try_id(col, id, bounds, caller_path)).is_false;
END
$$;
COMMENT ON FUNCTION snowflake_internal_partition_takes(oid, snowflake_internal_column, bigint, text) IS
    'internal: whether a table''s partition bounds, if it has any, could admit an ID';

-- A list partition for each customer, say, is made when the customer is, so
-- the lack of one for a reference proves nothing.
CREATE FUNCTION snowflake_internal_partition_checks(job snowflake_internal_conversion, id bigint)
RETURNS SETOF snowflake_internal_step
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT CASE WHEN p.partstrat = 'l' AND c.label NOT IN (SELECT k.label FROM unnest(job.keys) k)
                THEN 'warning' ELSE 'blocker' END,
           c.label,
           format('The next ID fits no partition%s. Add one that takes it; snowflake_lower_bound() gives bounds.',
                  CASE WHEN p.partdefid <> 0 THEN ' but the default one' END)
    FROM @extschema@.snowflake_internal_partition_keys(job.carriers) c
    JOIN pg_partitioned_table p ON p.partrelid = c.rel
    WHERE c.wide_type IS NULL AND p.partstrat <> 'h'
      AND @extschema@.snowflake_internal_partition_takes(c.rel, c, id, (job.request).caller_path)
      AND NOT EXISTS (
        SELECT FROM pg_inherits i
        WHERE i.inhparent = c.rel AND i.inhrelid <> p.partdefid
          AND @extschema@.snowflake_internal_partition_takes(i.inhrelid, c, id, (job.request).caller_path))
$$;
COMMENT ON FUNCTION snowflake_internal_partition_checks(snowflake_internal_conversion, bigint) IS
    'internal: the partitioned tables that have no place for the next ID';

CREATE FUNCTION snowflake_internal_conditions_on(col snowflake_internal_column)
RETURNS TABLE (description text, condition text, has_other_columns boolean)
LANGUAGE plpgsql STABLE ROWS 1 SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN QUERY
    SELECT format('constraint %I', c.conname), pg_get_expr(c.conbin, c.conrelid), cardinality(c.conkey) > 1
    FROM pg_constraint c
    WHERE c.conrelid = col.rel AND c.contype = 'c' AND c.conislocal
      AND col.num = ANY (c.conkey) AND 0 < ALL (c.conkey)
    UNION ALL
    SELECT format('constraint %I of domain %s', c.name, col.type::regtype), c.expression, false
    FROM @extschema@.snowflake_internal_domain_checks(col) c WHERE NOT col.is_inherited
    UNION ALL
    -- An expression has only to be computed without an error.
    SELECT format('index %s', i.indexrelid::regclass),
           format('ROW(%s)::pg_catalog.text <> %L',
                  concat_ws(', ', pg_get_expr(i.indexprs, i.indrelid), pg_get_expr(i.indpred, i.indrelid)), ''),
           true
    FROM pg_index i
    WHERE i.indrelid = col.rel AND (i.indexprs IS NOT NULL OR i.indpred IS NOT NULL)
      AND NOT EXISTS (SELECT FROM pg_inherits p WHERE p.inhrelid = i.indexrelid)
      AND col.name IN (SELECT a.attname FROM @extschema@.snowflake_internal_columns_used(
                           'pg_class'::regclass::oid, i.indexrelid, 0) a)
    UNION ALL
    -- A cast cuts a string short where storing it would fail, so compare the two.
    SELECT format('generated column %I', a.attname),
           format(CASE WHEN a.atttypid IN ('varchar'::regtype, 'bpchar'::regtype)
                       THEN '(%1$s)::%2$s = (%1$s)::pg_catalog.bpchar'
                       ELSE 'ROW((%1$s)::%2$s)::pg_catalog.text <> ''''' END,
                  g.default_sql,
                  coalesce(CASE WHEN col.wide_type IS NOT NULL THEN g.wide_type END,
                           format_type(a.atttypid, a.atttypmod))),
           true
    FROM pg_attribute a, @extschema@.snowflake_internal_describe_column(a.attrelid, a.attnum) g
    WHERE a.attrelid = col.rel AND a.attgenerated <> '' AND a.attinhcount = 0 AND NOT a.attisdropped
      AND col.name IN (SELECT u.attname FROM @extschema@.snowflake_internal_columns_used(
                           'pg_class'::regclass::oid, a.attrelid, a.attnum::integer) u);
END
$$;
COMMENT ON FUNCTION snowflake_internal_conditions_on(snowflake_internal_column) IS
    'internal: the conditions that a value must meet to be stored in a column';

CREATE FUNCTION snowflake_internal_condition_checks(job snowflake_internal_conversion, id bigint)
RETURNS SETOF snowflake_internal_step
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    path CONSTANT text := (job.request).caller_path;
    col @extschema@.snowflake_internal_column;
    rule record;
    trial record;
BEGIN
    FOR col IN
        SELECT * FROM unnest(job.carriers) c
        WHERE c.is_integer AND NOT c.is_generated
          -- Most tables have no condition at all.
          AND (c.type <> c.base_type OR c.rel IN (
                SELECT t.oid FROM pg_class t WHERE t.relchecks > 0
                UNION SELECT i.indrelid FROM pg_index i WHERE i.indexprs IS NOT NULL OR i.indpred IS NOT NULL
                UNION SELECT a.attrelid FROM pg_attribute a WHERE a.attgenerated <> ''))
    LOOP
        FOR rule IN SELECT * FROM @extschema@.snowflake_internal_conditions_on(col) LOOP
            trial := @extschema@.snowflake_internal_try_id(col, id, rule.condition, path);
            CONTINUE WHEN NOT trial.is_false;

            -- A missing function or operator stops the conversion itself.  Other
            -- failures count only where new rows go, and only if the ID is to blame.
            IF trial.error_state IS DISTINCT FROM '42883' THEN
                CONTINUE WHEN NOT @extschema@.snowflake_internal_partition_takes(col.rel, col, id, path);
                CONTINUE WHEN rule.has_other_columns AND
                    (@extschema@.snowflake_internal_try_id(col, 1::bigint, rule.condition, path)).is_false;
            END IF;
            RETURN NEXT ROW('blocker'::text, col.label, format(
                'The next ID breaks %s%s. Change or drop that first.', rule.description, ': ' || trial.error_message));
        END LOOP;
    END LOOP;
END
$$;
COMMENT ON FUNCTION snowflake_internal_condition_checks(snowflake_internal_conversion, bigint) IS
    'internal: the checks, indexes and generated columns that the next ID breaks';

-- With row_security off, a query that a policy would filter fails instead.
CREATE FUNCTION snowflake_internal_highest_key_problem(key snowflake_internal_column, id bigint)
RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET row_security = off AS $$
DECLARE
    highest bigint;
BEGIN
    IF key.wide_type IS NOT NULL AND id > 2147483647 THEN
        RETURN NULL;
    END IF;
    EXECUTE format('SELECT max(%I::bigint) FROM %s', key.name, key.rel::regclass) INTO highest;
    RETURN CASE WHEN highest >= id THEN format(
        'The highest key, %s, is not below the next ID, so IDs would not rise and could collide. '
        'Choose a layout whose IDs are higher, or renumber those rows.', highest) END;
EXCEPTION WHEN insufficient_privilege THEN
    RETURN format('The highest key cannot be read: %s. Convert as a role that sees every row, '
                  'or use NO FORCE ROW LEVEL SECURITY in the same transaction.', SQLERRM);
END
$$;
COMMENT ON FUNCTION snowflake_internal_highest_key_problem(snowflake_internal_column, bigint) IS
    'internal: why new IDs might not exceed a column''s existing keys, or NULL';

CREATE FUNCTION snowflake_internal_id_checks(job snowflake_internal_conversion)
RETURNS SETOF snowflake_internal_step
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    id bigint;
    hint text;
BEGIN
    BEGIN
        id := @extschema@.snowflake_internal_peek((job.request).layout);
    EXCEPTION WHEN config_file_error OR sequence_generator_limit_exceeded THEN
        GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
        RETURN NEXT ROW('blocker'::text, (job.request).generator::text,
                        format('No ID can be generated: %s. %s', SQLERRM, hint));
        RETURN;
    END;

    RETURN QUERY
    SELECT 'blocker', k.label, problem
    FROM @extschema@.snowflake_internal_topmost(job.keys) k,
         @extschema@.snowflake_internal_highest_key_problem(k, id) problem
    WHERE problem IS NOT NULL;
    RETURN QUERY SELECT * FROM @extschema@.snowflake_internal_partition_checks(job, id);
    RETURN QUERY SELECT * FROM @extschema@.snowflake_internal_condition_checks(job, id);
END
$$;
COMMENT ON FUNCTION snowflake_internal_id_checks(snowflake_internal_conversion) IS
    'internal: all the reasons why the next ID could not be made or stored';
