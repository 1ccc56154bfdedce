-- Key conversion: guessing, from names and source text, where IDs go that the
-- catalogs do not record.  A guess becomes a warning, never a change.

-- "order_item" and "OrderItem" both end in "orderitem" and in "item".
CREATE FUNCTION snowflake_internal_name_endings(phrase text)
RETURNS TABLE (ending text, is_whole boolean)
LANGUAGE plpgsql IMMUTABLE STRICT ROWS 2 SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    words text[] := array_remove(regexp_split_to_array(
        lower(regexp_replace(phrase, '([a-z0-9])([A-Z])', '\1_\2', 'g')), '[[:punct:][:space:]]'), '');
BEGIN
    FOR skip_to IN 1 .. cardinality(words) LOOP
        ending := array_to_string(words[skip_to:], '');
        is_whole := skip_to = 1;
        RETURN NEXT;
    END LOOP;
END
$$;
COMMENT ON FUNCTION snowflake_internal_name_endings(text) IS
    'internal: the last one, two and more words of a name, run together';

CREATE FUNCTION snowflake_internal_names_for_key(key snowflake_internal_column)
RETURNS TABLE (ending text, is_whole boolean)
LANGUAGE plpgsql STABLE ROWS 8 SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    table_name text := (SELECT c.relname FROM pg_class c WHERE c.oid = key.rel);
BEGIN
    RETURN QUERY
    SELECT DISTINCT singular || suffix, e.is_whole
    FROM @extschema@.snowflake_internal_name_endings(table_name) e,
         unnest(ARRAY[e.ending, regexp_replace(e.ending, 's$', ''), regexp_replace(e.ending, 'es$', ''),
                      regexp_replace(e.ending, 'ies$', 'y'), regexp_replace(e.ending, 'people$', 'person'),
                      regexp_replace(e.ending, 'children$', 'child')]) singular,
         unnest(ARRAY['id', 'ids', 'fk']) suffix
    WHERE singular <> ''
    UNION
    SELECT e.ending, true
    FROM unnest(ARRAY[table_name, key.name::text]) n, @extschema@.snowflake_internal_name_endings(n) e
    WHERE e.is_whole AND e.ending NOT IN ('id', 'pk', 'key');
END
$$;
COMMENT ON FUNCTION snowflake_internal_names_for_key(snowflake_internal_column) IS
    'internal: what people call a reference to a key';

-- "parent_tag_id" may refer to "tags", and "tag_id" to "blog_tags".  One of the
-- two names must match as a whole, or "post_type_id" would refer to "media_types".
CREATE FUNCTION snowflake_internal_match_names(names text[], keys snowflake_internal_column[])
RETURNS TABLE (name text, key_rel oid, key_label text)
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp SET enable_nestloop = off AS $$
    WITH used AS MATERIALIZED (
        SELECT n.name, e.*
        FROM (SELECT DISTINCT unnest(names)) n (name), @extschema@.snowflake_internal_name_endings(n.name) e
    ), expected AS MATERIALIZED (
        SELECT k.rel, k.label, e.*
        FROM @extschema@.snowflake_internal_topmost(keys) k, @extschema@.snowflake_internal_names_for_key(k) e
    )
    SELECT DISTINCT u.name, e.rel, e.label
    FROM used u JOIN expected e ON e.ending = u.ending
    WHERE (u.is_whole AND e.is_whole) OR ((u.is_whole OR e.is_whole) AND u.ending ~ '.(ids?|fk)$')
$$;
COMMENT ON FUNCTION snowflake_internal_match_names(text[], snowflake_internal_column[]) IS
    'internal: the names that look like references, each with its key';

CREATE FUNCTION snowflake_internal_undeclared_references(job snowflake_internal_conversion)
RETURNS TABLE (object text, detail text)
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    WITH suspect AS MATERIALIZED (
        SELECT a.attrelid AS rel, a.attname::text AS name, c.relnamespace AS nsp,
               format('%s.%I', a.attrelid::regclass, a.attname) AS label
        FROM pg_class c
        JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
        WHERE c.relkind IN ('r', 'p', 'f') AND @extschema@.snowflake_internal_is_user_schema(c.relnamespace)
          AND a.attinhcount = 0
          AND a.atttypid IN (SELECT t.oid FROM pg_type t
                             WHERE (t.typtype = 'd' OR t.typname ~ '^_?int[24]$')
                               AND @extschema@.snowflake_internal_wide_type(t.oid) IS NOT NULL)
          AND (a.attrelid, a.attnum) NOT IN (SELECT w.rel, w.num FROM unnest(job.widened) w)
          AND (a.attrelid, a.attnum) NOT IN (SELECT fk.conrelid, unnest(fk.conkey) FROM pg_constraint fk
                                             WHERE fk.contype = 'f')
          AND CASE WHEN a.atthasdef OR a.attidentity <> ''
                   THEN NOT (@extschema@.snowflake_internal_describe_column(a.attrelid, a.attnum)).is_counter
                   ELSE true END
    ), guess (label, reason) AS (
        SELECT s.label, 'a reference to ' || string_agg(m.key_label, ' or ' ORDER BY m.key_label COLLATE "C")
        FROM suspect s
        JOIN @extschema@.snowflake_internal_match_names(ARRAY(SELECT name FROM suspect), job.keys) m
            ON m.name = s.name
        JOIN pg_class k ON k.oid = m.key_rel
        -- With a schema for each tenant, the table of that name next door is meant.
        WHERE NOT EXISTS (SELECT FROM pg_class twin
                          WHERE twin.relname = k.relname AND twin.relnamespace = s.nsp AND twin.oid <> k.oid)
        GROUP BY s.label
        UNION ALL
        SELECT s.label, 'a reference to its own table'
        FROM suspect s
        WHERE s.name ~* '^(parent|ancestor|root)_?ids?$' AND s.rel IN (SELECT k.rel FROM unnest(job.keys) k)
        UNION ALL
        SELECT s.label, format('a polymorphic reference, with %I naming the table', a.attname)
        FROM suspect s JOIN pg_attribute a ON a.attrelid = s.rel
        WHERE s.name ~* '.id$' AND cardinality(job.keys) > 0
          AND (lower(a.attname) = lower(left(s.name, -2)) || 'type' OR
               (s.name, a.attname) = ('object_id', 'content_type_id'))
    )
    SELECT g.label, format('The column is too narrow for an ID, and looks like %s. If it is, name it in "also".',
                           min(g.reason COLLATE "C"))
    FROM guess g GROUP BY g.label
$$;
COMMENT ON FUNCTION snowflake_internal_undeclared_references(snowflake_internal_conversion) IS
    'internal: the narrow columns that look like references but have no foreign key';

CREATE FUNCTION snowflake_internal_routine_guesses(job snowflake_internal_conversion)
RETURNS TABLE (object text, detail text)
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp SET enable_nestloop = off AS $$
    WITH routine AS MATERIALIZED (
        SELECT r.oid, r.words, arguments.narrow_names,
               arguments.any_narrow OR r.words && '{int,integer,int4,smallint,int2}' OR
               @extschema@.snowflake_internal_wide_type(p.prorettype) IS NOT NULL AS has_narrow_integer
        FROM unnest(job.routines) r JOIN pg_proc p ON p.oid = r.oid,
             LATERAL (SELECT array_agg(a.name), count(*) > 0
                      FROM unnest(coalesce(p.proallargtypes, p.proargtypes::oid[]), p.proargnames) a (type, name)
                      WHERE @extschema@.snowflake_internal_wide_type(a.type) IS NOT NULL
                     ) arguments (narrow_names, any_narrow)
    ), carrier AS MATERIALIZED (
        SELECT c.rel, c.label, lower(c.name) AS word, lower(t.relname) AS table_word
        FROM unnest(job.carriers) c JOIN pg_class t ON t.oid = c.rel
    ), touch (oid, label, word) AS (
        SELECT r.oid, c.label, c.word
        FROM routine r, unnest(r.words) w JOIN carrier c ON c.table_word = w
        UNION
        SELECT t.tgfoid, c.label, c.word FROM carrier c JOIN pg_trigger t ON t.tgrelid = c.rel
        WHERE NOT t.tgisinternal AND t.tgparentid = 0
    ), narrow_use (oid, label) AS (
        SELECT r.oid, t.label
        FROM routine r JOIN touch t ON t.oid = r.oid
        WHERE r.has_narrow_integer AND (t.word = ANY (r.words) OR 'id' = ANY (r.narrow_names))
        UNION
        SELECT r.oid, m.key_label
        FROM routine r, unnest(r.narrow_names) n
        JOIN @extschema@.snowflake_internal_match_names(ARRAY(SELECT unnest(narrow_names) FROM routine), job.keys) m
            ON m.name = n
    )
    SELECT u.oid::regprocedure::text,
           format('The function takes, returns or declares a narrow integer, and works with %s. '
                  'Use bigint wherever it holds an ID.', string_agg(u.label, ', ' ORDER BY u.label COLLATE "C"))
    FROM narrow_use u GROUP BY u.oid
    UNION ALL
    SELECT r.oid::regprocedure::text,
           'The function asks a sequence for a key, which will no longer come from one. '
           'Use INSERT ... RETURNING or snowflake_currval().'
    FROM routine r
    WHERE cardinality(job.keys) > 0
      AND ('lastval' = ANY (r.words) OR
           (r.words && '{currval,pg_get_serial_sequence}' AND r.oid IN (SELECT t.oid FROM touch t)))
$$;
COMMENT ON FUNCTION snowflake_internal_routine_guesses(snowflake_internal_conversion) IS
    'internal: the functions that seem to count on a narrow key or on its sequence';

CREATE FUNCTION snowflake_internal_narrows(source text, names name[]) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    -- An operand in parentheses, up to three deep, and its cast
    narrowing CONSTANT text :=
        '(\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\))::(?:integer|smallint|real|double precision)\M';
    without_literals text := regexp_replace(source, $re$("[^"]*")|'[^']*'$re$, '\1', 'g');
BEGIN
    RETURN EXISTS (
        SELECT FROM regexp_matches(without_literals, narrowing, 'g') m
        WHERE m[1] !~ '^\(count\(| % '
          AND m[1] ~ @extschema@.snowflake_internal_names_pattern(
                names || @extschema@.snowflake_internal_aliases(source, names)));
END
$$;
COMMENT ON FUNCTION snowflake_internal_narrows(text, name[]) IS
    'internal: whether deparsed SQL casts one of some names to a type too small for an ID';

CREATE FUNCTION snowflake_internal_source_of(class oid, obj oid) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN CASE class::regclass::text
        WHEN 'pg_rewrite' THEN pg_get_ruledef(obj)
        WHEN 'pg_trigger' THEN pg_get_triggerdef(obj)
        WHEN 'pg_statistic_ext' THEN pg_get_statisticsobjdef(obj)
        WHEN 'pg_policy' THEN (SELECT concat(pg_get_expr(p.polqual, p.polrelid),
                                             pg_get_expr(p.polwithcheck, p.polrelid))
                               FROM pg_policy p WHERE p.oid = obj)
        WHEN 'pg_publication_rel' THEN (SELECT pg_get_expr(r.prqual, r.prrelid)
                                        FROM pg_publication_rel r WHERE r.oid = obj)
    END;
END
$$;
COMMENT ON FUNCTION snowflake_internal_source_of(oid, oid) IS
    'internal: the expressions of a view, rule, trigger, policy or the like';

-- A cast of integer to integer is not stored, so these are found on keys that
-- were smallint or bigint, and on settings: current_setting('app.tenant')::integer.
CREATE FUNCTION snowflake_internal_narrowing_casts(job snowflake_internal_conversion)
RETURNS TABLE (object text, detail text)
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    WITH reader AS (
        SELECT d.classid, d.objid, array_agg(s.name) AS names
        FROM @extschema@.snowflake_internal_through_views(job.carriers) s,
             @extschema@.snowflake_internal_links_to_column(s.rel, s.num) d
        WHERE d.classid <> ALL ('{pg_class,pg_constraint,pg_attrdef}'::regclass[])
        GROUP BY d.classid, d.objid
    ), culprit (object) AS (
        SELECT @extschema@.snowflake_internal_identity(r.classid, r.objid)
        FROM reader r
        WHERE @extschema@.snowflake_internal_narrows(
            @extschema@.snowflake_internal_without_casts(
                @extschema@.snowflake_internal_source_of(r.classid, r.objid), r.classid, r.objid, 0,
                (SELECT @extschema@.snowflake_internal_printed_with_casts(job.widened))),
            r.names || 'current_setting'::name)
        UNION ALL
        SELECT 'default for ' || c.label
        FROM unnest(job.carriers) c
        WHERE c.default_sql ~ '\)::(integer|smallint)$' AND NOT c.is_counter AND NOT c.is_inherited
          AND c.label NOT IN (SELECT d.identity FROM unnest(job.dependents) d WHERE d.kind = 'generated column')
    )
    SELECT c.object, 'It casts what will be an ID to a type that is too small for one. Cast to bigint instead.'
    FROM culprit c
    UNION ALL
    SELECT DISTINCT d.identity,
           format('This %s calls %s, which takes a narrow integer. If that is given an ID, '
                  'the conversion will fail; make it take bigint first.', d.kind, p.oid::regprocedure)
    FROM unnest(job.dependents) d
    LEFT JOIN pg_rewrite r ON d.kind IN ('view', 'materialized view') AND r.ev_class = d.obj AND r.ev_type = '1'
    CROSS JOIN @extschema@.snowflake_internal_links_from(coalesce(r.tableoid, d.class), coalesce(r.oid, d.obj)) call
    JOIN pg_proc p ON call.refclassid = p.tableoid AND p.oid = call.refobjid
    WHERE d.kind IN ('view', 'materialized view', 'rule', 'trigger', 'policy', 'function', 'procedure')
      AND EXISTS (SELECT FROM unnest(p.proargtypes::oid[]) t
                  WHERE @extschema@.snowflake_internal_wide_type(t) IS NOT NULL)
$$;
COMMENT ON FUNCTION snowflake_internal_narrowing_casts(snowflake_internal_conversion) IS
    'internal: the views, policies and the like that squeeze an ID into a narrow type';
