-- Key conversion: from the caller's arguments to the columns that they mean.

CREATE TYPE snowflake_internal_request AS (
    tbl oid,                    -- NULL when a schema is converted
    col name,
    nsp oid,                    -- NULL when a table is converted
    also text[],
    layout snowflake_layout,
    generator name,
    dry_run boolean,
    force boolean,
    caller_path text
);
COMMENT ON TYPE snowflake_internal_request IS
    'internal: the arguments of a key conversion';

CREATE FUNCTION snowflake_internal_check_request(request snowflake_internal_request)
RETURNS void
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    missing text := CASE
        WHEN num_nonnulls(request.tbl, request.nsp) = 0 THEN 'the table or schema to convert'
        WHEN request.also IS NULL THEN 'argument "also"'
        WHEN request.layout IS NULL THEN 'argument "layout"'
        WHEN request.generator IS NULL THEN 'argument "generator"'
        WHEN request.dry_run IS NULL THEN 'argument "dry_run"'
        WHEN request.force IS NULL THEN 'argument "force"'
    END;
BEGIN
    IF missing IS NOT NULL THEN
        RAISE null_value_not_allowed USING
            MESSAGE = format('%s must not be null', missing),
            HINT = 'Give it a value. An option that is left out takes its default.';
    END IF;
    IF request.generator NOT IN ('snowflake_id', 'snowflake_nextval') THEN
        RAISE invalid_parameter_value USING
            MESSAGE = format('unknown generator "%s"', request.generator),
            HINT = 'Use "snowflake_id" or "snowflake_nextval".';
    END IF;
    IF request.nsp IS NOT NULL AND NOT EXISTS (SELECT FROM pg_namespace n WHERE n.oid = request.nsp) THEN
        RAISE invalid_schema_name USING
            MESSAGE = format('schema with OID %s does not exist', request.nsp),
            HINT = 'Pass the name of a schema.';
    END IF;
    IF request.tbl IS NOT NULL THEN
        PERFORM @extschema@.snowflake_internal_check_table(request.tbl, '{r,p}'::"char"[]);
    END IF;
END
$$;
COMMENT ON FUNCTION snowflake_internal_check_request(snowflake_internal_request) IS
    'internal: raise an error for an argument that makes no sense';

CREATE FUNCTION snowflake_internal_check_table(rel oid, kinds "char"[]) RETURNS void
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    class pg_class;
BEGIN
    SELECT * INTO class FROM pg_class c WHERE c.oid = rel;
    IF NOT FOUND THEN
        RAISE undefined_table USING
            MESSAGE = format('relation with OID %s does not exist', rel),
            HINT = 'Pass the name of a table.';
    END IF;
    IF class.relkind <> ALL (kinds) OR
       NOT @extschema@.snowflake_internal_is_user_schema(class.relnamespace) THEN
        RAISE wrong_object_type USING
            MESSAGE = format('cannot convert %s', pg_describe_object('pg_class'::regclass, rel, 0)),
            HINT = 'Name an ordinary or partitioned table of your own. Its views are rebuilt with it.';
    END IF;
END
$$;
COMMENT ON FUNCTION snowflake_internal_check_table(oid, "char"[]) IS
    'internal: raise an error unless a relation is a user''s table';

CREATE FUNCTION snowflake_internal_named_column(rel oid, column_name name, as_key boolean)
RETURNS snowflake_internal_column
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    col @extschema@.snowflake_internal_column;
BEGIN
    SELECT (@extschema@.snowflake_internal_describe_column(a.attrelid, a.attnum)).* INTO col
    FROM pg_attribute a
    WHERE a.attrelid = rel AND a.attname = column_name AND a.attnum > 0 AND NOT a.attisdropped;
    IF NOT FOUND THEN
        RAISE undefined_column USING
            MESSAGE = format('column "%s" of table %s does not exist', column_name, rel::regclass),
            HINT = 'Check its spelling and letter case.';
    END IF;
    IF NOT col.is_integer AND
       (as_key OR (col.wide_type IS NULL AND col.base_type <> 'bigint[]'::regtype)) THEN
        RAISE datatype_mismatch USING
            MESSAGE = format('column %s is of type %s, not an integer type', col.label, col.type::regtype),
            HINT = 'If it is to hold IDs, change its type with ALTER TABLE first.';
    END IF;
    IF as_key AND col.is_generated THEN
        RAISE wrong_object_type USING
            MESSAGE = format('column %s is a generated column', col.label),
            HINT = 'Convert the column that it is computed from.';
    END IF;
    RETURN col;
END
$$;
COMMENT ON FUNCTION snowflake_internal_named_column(oid, name, boolean) IS
    'internal: a column that the caller named, checked to be of use';

-- A table without a schema is looked for on the caller's search_path, and then
-- in the schema that is being converted.
CREATE FUNCTION snowflake_internal_also_column(entry text, request snowflake_internal_request)
RETURNS snowflake_internal_column
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    hint CONSTANT text :=
        'Write each entry as table.column or schema.table.column, with names quoted as in SQL.';
    home oid := coalesce(request.nsp, (SELECT c.relnamespace FROM pg_class c WHERE c.oid = request.tbl));
    parts name[];
    rel oid;
BEGIN
    BEGIN
        parts := parse_ident(entry);
    EXCEPTION WHEN invalid_parameter_value THEN
        parts := NULL;
    END;

    CASE cardinality(parts)
        WHEN 3 THEN
            rel := to_regclass(format('%I.%I', parts[1], parts[2]));
        WHEN 2 THEN
            rel := coalesce(
                @extschema@.snowflake_internal_evaluate(
                    format('SELECT pg_catalog.to_regclass(%L)::pg_catalog.oid', quote_ident(parts[1])),
                    request.caller_path)::oid,
                to_regclass(format('%s.%I', home::regnamespace, parts[1])));
        ELSE
            RAISE invalid_parameter_value USING
                MESSAGE = format('invalid entry %L in "also"', entry), HINT = hint;
    END CASE;
    IF rel IS NULL THEN
        RAISE undefined_table USING
            MESSAGE = format('the table of entry %L in "also" does not exist', entry), HINT = hint;
    END IF;

    PERFORM @extschema@.snowflake_internal_check_table(rel, '{r,p,f}'::"char"[]);
    RETURN @extschema@.snowflake_internal_named_column(rel, parts[cardinality(parts)], false);
END
$$;
COMMENT ON FUNCTION snowflake_internal_also_column(text, snowflake_internal_request) IS
    'internal: the column that an entry of "also" names';

CREATE FUNCTION snowflake_internal_is_converted(col snowflake_internal_column) RETURNS boolean
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN col.is_integer AND (col.default_sql ~ '(^|\.)"?snowflake_(id|nextval)"?\(') IS TRUE;
END
$$;
COMMENT ON FUNCTION snowflake_internal_is_converted(snowflake_internal_column) IS
    'internal: whether a column already takes its values from the generator';

CREATE FUNCTION snowflake_internal_columns_in_scope(request snowflake_internal_request)
RETURNS snowflake_internal_column[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    columns @extschema@.snowflake_internal_column[];
BEGIN
    IF request.col IS NOT NULL THEN
        RETURN ARRAY[@extschema@.snowflake_internal_named_column(request.tbl, request.col, true)];
    END IF;

    columns := ARRAY(
        SELECT col
        FROM pg_class c
        JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
        JOIN pg_type t ON t.oid = a.atttypid,
        @extschema@.snowflake_internal_describe_column(a.attrelid, a.attnum) col
        WHERE (c.oid = request.tbl OR
               (c.relnamespace = request.nsp AND c.relkind IN ('r', 'p') AND
                (c.tableoid, c.oid) NOT IN (SELECT m.class, m.obj FROM @extschema@.snowflake_internal_extension_members() m)))
          AND (a.atthasdef OR a.attidentity <> '' OR t.typdefaultbin IS NOT NULL));

    IF request.tbl IS NOT NULL AND NOT EXISTS (
        SELECT FROM unnest(columns) c
        WHERE c.is_counter OR @extschema@.snowflake_internal_is_converted(c))
    THEN
        RAISE undefined_column USING
            MESSAGE = format('table %s has no auto-increment integer column', request.tbl::regclass),
            HINT = 'Name the column to convert in the second argument.';
    END IF;
    RETURN columns;
END
$$;
COMMENT ON FUNCTION snowflake_internal_columns_in_scope(snowflake_internal_request) IS
    'internal: the named column, or else the columns that fill themselves in';

-- A unique counter beside a primary key, such as an invoice number, is for
-- people to read: it is a key only if something refers to it.
CREATE FUNCTION snowflake_internal_identifies_rows(col snowflake_internal_column) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN EXISTS (
        SELECT FROM pg_index i
        WHERE i.indrelid = col.rel AND i.indisunique AND col.num = ANY (i.indkey[:i.indnkeyatts - 1])
          AND (i.indisprimary
               OR NOT EXISTS (SELECT FROM pg_index pk WHERE pk.indrelid = col.rel AND pk.indisprimary)
               OR EXISTS (SELECT FROM @extschema@.snowflake_internal_links_to('pg_class'::regclass::oid, i.indexrelid) d
                          WHERE d.classid = 'pg_constraint'::regclass)));
END
$$;
COMMENT ON FUNCTION snowflake_internal_identifies_rows(snowflake_internal_column) IS
    'internal: whether a column is its table''s key, or part of it';

CREATE FUNCTION snowflake_internal_find_keys(
    scope snowflake_internal_column[], request snowflake_internal_request,
    OUT keys snowflake_internal_column[], OUT other_counters snowflake_internal_column[])
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    family @extschema@.snowflake_internal_column[];
    identifying @extschema@.snowflake_internal_column[];
BEGIN
    family := @extschema@.snowflake_internal_related_columns(ARRAY(
        SELECT c FROM unnest(scope) c
        WHERE (c.is_counter OR c.name = request.col)
          AND NOT @extschema@.snowflake_internal_is_converted(c)), false);

    -- A partitioned table often has its primary keys on the partitions alone.
    identifying := @extschema@.snowflake_internal_related_columns(ARRAY(
        SELECT c FROM unnest(family) c WHERE @extschema@.snowflake_internal_identifies_rows(c)), false);
    other_counters := ARRAY(
        SELECT c FROM unnest(family) c
        WHERE c.is_counter AND c.label NOT IN (SELECT i.label FROM unnest(identifying) i));

    -- Partitions without a default are included, so that rows which are put
    -- straight into one get IDs as they do in partitions created later.
    keys := ARRAY(
        SELECT c
        FROM unnest(CASE WHEN request.force OR request.col IS NOT NULL THEN family ELSE identifying END) c
        JOIN pg_class t ON t.oid = c.rel
        WHERE c.is_counter
           OR (c.default_sql IS NULL AND t.relispartition)
           OR (request.col IS NOT NULL AND
               c.default_sql IS NOT DISTINCT FROM (scope[1]).default_sql)
        ORDER BY c.label COLLATE "C");
END
$$;
COMMENT ON FUNCTION snowflake_internal_find_keys(snowflake_internal_column[], snowflake_internal_request) IS
    'internal: the columns that get the generator, and the counters that are no key';
