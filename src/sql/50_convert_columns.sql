-- Key conversion: columns, and how an ID flows from one column to another.
--
-- The files of the conversion share four words.  A "key" is a column that gets
-- the generator as its default.  A "carrier" is a column that will hold IDs:
-- a key, or a reference to one.  A narrow carrier is "widened" to bigint.  A
-- "dependent" is an object that must be rebuilt when a column is widened.
--
-- Planning only reads, and hands its results on in arrays rather than in
-- temporary tables, so that a dry run works in a read-only transaction.  Calls
-- between these functions match the argument types exactly: anything less
-- would let an overload in the extension's schema capture the call.

CREATE TYPE snowflake_internal_column AS (
    rel oid,
    num smallint,
    name name,
    label text,                 -- schema.table.column, quoted
    type oid,
    base_type oid,              -- the type beneath any domains
    wide_type text,             -- what to widen it to; NULL unless narrow
    is_integer boolean,
    is_inherited boolean,
    is_generated boolean,
    default_sql text,           -- the column's default, or else its domain's
    is_counter boolean          -- an identity, or a default that is just nextval()
);
COMMENT ON TYPE snowflake_internal_column IS
    'internal: a column, as key conversion sees it';

CREATE FUNCTION snowflake_internal_type_chain(of_type oid) RETURNS oid[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    chain oid[];
BEGIN
    WHILE of_type <> 0 LOOP
        chain := of_type || chain;
        SELECT t.typbasetype INTO of_type FROM pg_type t WHERE t.oid = of_type;
    END LOOP;
    RETURN chain;
END
$$;
COMMENT ON FUNCTION snowflake_internal_type_chain(oid) IS
    'internal: the base type of a type, followed by the domains on top of it';

CREATE FUNCTION snowflake_internal_wide_type(of_type oid) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF of_type = ANY ('{smallint,integer}'::regtype[]) THEN
        RETURN 'bigint';
    ELSIF of_type = ANY ('{smallint[],integer[]}'::regtype[]) THEN
        RETURN 'bigint[]';
    END IF;
    RETURN (SELECT @extschema@.snowflake_internal_wide_type(t.typbasetype)
            FROM pg_type t WHERE t.oid = of_type AND t.typtype = 'd');
END
$$;
COMMENT ON FUNCTION snowflake_internal_wide_type(oid) IS
    'internal: the type that replaces a narrow integer type, or NULL';

CREATE FUNCTION snowflake_internal_describe_column(rel oid, num smallint)
RETURNS snowflake_internal_column
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    -- nextval('s'), bound early or late, with or without a cast of the result
    plain_nextval CONSTANT text :=
        $re$^\(*nextval\(+'([^']|'')*'(::text\))?::regclass\)(\)::(small|big)?int(eger)?)?\Z$re$;
    col @extschema@.snowflake_internal_column;
BEGIN
    SELECT a.attrelid, a.attnum, a.attname, format('%s.%I', a.attrelid::regclass, a.attname),
           a.atttypid,
           CASE t.typtype WHEN 'd' THEN (@extschema@.snowflake_internal_type_chain(t.oid))[1] ELSE t.oid END,
           NULL, NULL, a.attinhcount > 0, a.attgenerated <> '',
           coalesce(pg_get_expr(d.adbin, d.adrelid), pg_get_expr(t.typdefaultbin, 0)),
           a.attidentity <> ''
    INTO col
    FROM pg_attribute a
    JOIN pg_type t ON t.oid = a.atttypid
    LEFT JOIN pg_attrdef d ON d.adrelid = a.attrelid AND d.adnum = a.attnum
    WHERE a.attrelid = rel AND a.attnum = num;

    col.wide_type := @extschema@.snowflake_internal_wide_type(col.base_type);
    col.is_integer := col.base_type = ANY ('{smallint,integer,bigint}'::regtype[]);
    col.is_counter := col.is_integer AND
        (col.is_counter OR (col.default_sql ~ plain_nextval) IS TRUE);
    RETURN col;
END
$$;
COMMENT ON FUNCTION snowflake_internal_describe_column(oid, smallint) IS
    'internal: read one column from the catalogs';

CREATE FUNCTION snowflake_internal_domain_checks(col snowflake_internal_column)
RETURNS TABLE (name name, expression text, is_valid boolean)
LANGUAGE plpgsql STABLE ROWS 1 SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF col.type = col.base_type THEN
        RETURN;
    END IF;
    RETURN QUERY
    SELECT c.conname,
           @extschema@.snowflake_internal_replace_in_code(
               pg_get_expr(c.conbin, 0), '(?<![\w"])VALUE(?![\w"])',
               replace(quote_ident(col.name), '\', '\\')),
           c.convalidated
    FROM unnest(@extschema@.snowflake_internal_type_chain(col.type)) WITH ORDINALITY t (oid, n)
    JOIN pg_constraint c ON c.contypid = t.oid AND c.contype = 'c'
    ORDER BY t.n, c.conname;
END
$$;
COMMENT ON FUNCTION snowflake_internal_domain_checks(snowflake_internal_column) IS
    'internal: the checks of a column''s domains, written in terms of the column';

CREATE FUNCTION snowflake_internal_topmost(columns snowflake_internal_column[])
RETURNS SETOF snowflake_internal_column
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT c.*
    FROM unnest(columns) c
    WHERE NOT c.is_inherited OR NOT EXISTS (
        SELECT FROM pg_inherits i
        WHERE i.inhrelid = c.rel
          AND ((i.inhparent, c.name) IN (SELECT p.rel, p.name FROM unnest(columns) p)) IS TRUE)
$$;
COMMENT ON FUNCTION snowflake_internal_topmost(snowflake_internal_column[]) IS
    'internal: the given columns, less those inherited from another of them';

-- A column has one type throughout an inheritance tree, so the walk goes up as
-- well as down.  An integer computed from a narrow column is widened with it,
-- as it would be in a view.
CREATE FUNCTION snowflake_internal_related_columns(
    seeds snowflake_internal_column[], follow_references boolean)
RETURNS snowflake_internal_column[]
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    WITH RECURSIVE reached (rel, num) AS (
        SELECT s.rel, s.num FROM unnest(seeds) s
        UNION
        SELECT next.rel, next.num
        FROM reached r
        JOIN pg_attribute a ON a.attrelid = r.rel AND a.attnum = r.num,
        LATERAL (
            SELECT kin.attrelid, kin.attnum
            FROM (SELECT i.inhrelid FROM pg_inherits i WHERE i.inhparent = r.rel
                  UNION ALL
                  SELECT i.inhparent FROM pg_inherits i WHERE i.inhrelid = r.rel) t (oid)
            JOIN pg_attribute kin ON kin.attrelid = t.oid AND kin.attname = a.attname
            UNION ALL
            SELECT coalesce(fk.conrelid, g.attrelid),
                   coalesce(fk.conkey[array_position(fk.confkey, r.num)], g.attnum)
            FROM @extschema@.snowflake_internal_links_to_column(r.rel, r.num) d
            LEFT JOIN pg_constraint fk
                ON d.classid = 'pg_constraint'::regclass AND fk.oid = d.objid
                AND fk.confrelid = r.rel AND r.num = ANY (fk.confkey)
            LEFT JOIN pg_attrdef ad ON d.classid = 'pg_attrdef'::regclass AND ad.oid = d.objid
            LEFT JOIN pg_attribute g ON g.attrelid = ad.adrelid AND g.attnum = ad.adnum
            WHERE follow_references
              AND CASE
                    WHEN g.attgenerated <> '' THEN
                        @extschema@.snowflake_internal_wide_type(g.atttypid) IS NOT NULL AND
                        @extschema@.snowflake_internal_wide_type(a.atttypid) IS NOT NULL
                    ELSE fk.oid IS NOT NULL
                  END
        ) next (rel, num)
    )
    SELECT ARRAY(
        SELECT DISTINCT ON (s.rel, s.num) s FROM unnest(seeds) s
        UNION ALL
        SELECT @extschema@.snowflake_internal_describe_column(r.rel, r.num)
        FROM reached r WHERE (r.rel, r.num) NOT IN (SELECT s.rel, s.num FROM unnest(seeds) s))
$$;
COMMENT ON FUNCTION snowflake_internal_related_columns(snowflake_internal_column[], boolean) IS
    'internal: the columns reached through inheritance and, if asked, through references';
