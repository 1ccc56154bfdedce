-- Key conversion: the casts that nobody wrote.
--
-- The server prints the step from smallint or a domain to integer as a cast,
-- as in ((id)::integer > 0).  Read back once id is bigint, that cast would
-- overflow, so it is taken out of the definitions that are rebuilt.

-- A cast that makes a view's column is printed only if someone did write it.
CREATE FUNCTION snowflake_internal_uncast(source text, columns name[]) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF coalesce(cardinality(columns), 0) = 0 THEN
        RETURN source;
    END IF;
    RETURN @extschema@.snowflake_internal_replace_in_code(
        source,
        format('\(((?:(?:\w+|(?:"[^"]*")+)\.)?%s)\)::(?:integer|smallint)(?:\[\])?(?!\[| AS )',
               @extschema@.snowflake_internal_names_pattern(columns)),
        '\1');
END
$$;
COMMENT ON FUNCTION snowflake_internal_uncast(text, name[]) IS
    'internal: deparsed SQL without its casts of the named columns to integer';

CREATE FUNCTION snowflake_internal_through_views(columns snowflake_internal_column[])
RETURNS SETOF snowflake_internal_column
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    WITH RECURSIVE shown AS (
        SELECT * FROM unnest(columns)
        UNION
        SELECT c.*
        FROM shown s
        CROSS JOIN @extschema@.snowflake_internal_links_to_column(s.rel, s.num) d
        JOIN pg_rewrite r ON d.classid = r.tableoid AND r.oid = d.objid AND r.ev_type = '1'
        CROSS JOIN @extschema@.snowflake_internal_aliases(pg_get_viewdef(r.ev_class), ARRAY[s.name]) aliases
        JOIN pg_attribute a ON a.attrelid = r.ev_class AND a.atttypid = s.type
            AND (a.attname = ANY (s.name || aliases) OR s.type <> s.base_type)
        CROSS JOIN @extschema@.snowflake_internal_describe_column(a.attrelid, a.attnum) c
    )
    SELECT * FROM shown
$$;
COMMENT ON FUNCTION snowflake_internal_through_views(snowflake_internal_column[]) IS
    'internal: some columns, and the columns of views that seem to pass them on';

CREATE FUNCTION snowflake_internal_printed_with_casts(widened snowflake_internal_column[])
RETURNS text[]
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT array_agg(c.label)
    FROM @extschema@.snowflake_internal_through_views(
        ARRAY(SELECT w FROM unnest(widened) w WHERE w.type <> 'integer'::regtype)) c
$$;
COMMENT ON FUNCTION snowflake_internal_printed_with_casts(snowflake_internal_column[]) IS
    'internal: the labels of the columns whose casts are to be taken out, or NULL for none';

CREATE FUNCTION snowflake_internal_columns_used(class oid, obj oid, sub integer)
RETURNS SETOF pg_attribute
LANGUAGE plpgsql STABLE ROWS 3 SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN QUERY
    SELECT a.*
    FROM (SELECT class, obj WHERE sub = 0
          UNION ALL
          SELECT r.tableoid, r.oid FROM pg_rewrite r
          WHERE class = 'pg_class'::regclass AND r.ev_class = obj AND r.ev_type = '1'
          UNION ALL
          SELECT ad.tableoid, ad.oid FROM pg_attrdef ad
          WHERE class = 'pg_class'::regclass AND ad.adrelid = obj AND ad.adnum = sub
          UNION ALL
          SELECT 'pg_class'::regclass::oid, c.conindid FROM pg_constraint c
          WHERE class = c.tableoid AND c.oid = obj AND c.contype = 'x') part (classid, objid)
    CROSS JOIN @extschema@.snowflake_internal_links_from(part.classid, part.objid) d
    JOIN pg_attribute a ON a.attrelid = d.refobjid AND a.attnum = d.refobjsubid
    WHERE d.refclassid = 'pg_class'::regclass;
END
$$;
COMMENT ON FUNCTION snowflake_internal_columns_used(oid, oid, integer) IS
    'internal: the columns that an object''s definition names';

-- The text does not say which table a name belongs to, so a name that the
-- object also uses for some other column keeps its casts, and is warned of.
CREATE FUNCTION snowflake_internal_without_casts(
    source text, class oid, obj oid, sub integer, labels text[])
RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    names name[];
    other_names name[];
BEGIN
    IF labels IS NULL THEN
        RETURN source;
    END IF;
    SELECT array_agg(a.attname) FILTER (WHERE c.is_widened),
           array_agg(a.attname) FILTER (WHERE NOT c.is_widened AND a.atttypid <> 'integer'::regtype)
    INTO names, other_names
    FROM @extschema@.snowflake_internal_columns_used(class, obj, sub) a,
         LATERAL (SELECT format('%s.%I', a.attrelid::regclass, a.attname) = ANY (labels)) c (is_widened);

    RETURN @extschema@.snowflake_internal_uncast(source, ARRAY(
        SELECT unnest(names || @extschema@.snowflake_internal_aliases(source, names))
        EXCEPT
        SELECT unnest(other_names)));
END
$$;
COMMENT ON FUNCTION snowflake_internal_without_casts(text, oid, oid, integer, text[]) IS
    'internal: an object''s definition without its casts of the columns with these labels';
