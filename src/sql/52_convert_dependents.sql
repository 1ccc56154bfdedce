-- Key conversion: finding the objects that depend on the widened columns.
--
-- The walk follows pg_depend and assumes nothing about what it will meet, so an
-- object of a kind that we cannot rebuild is refused rather than overlooked.

CREATE TYPE snowflake_internal_dependent AS (
    class oid,
    obj oid,
    sub integer,
    depth integer,              -- above that of all it depends on; NULL in a cycle
    kind text,                  -- as pg_identify_object says, or finer
    identity text,
    rel oid,                    -- the relation that it is, or is attached to
    owner oid,                  -- NULL if it has none of its own
    nsp oid,                    -- the schema in which creating it takes CREATE
    drop_sql text,              -- NULL if it goes with something else
    create_sql text[]           -- NULL if we do not know how
);
COMMENT ON TYPE snowflake_internal_dependent IS
    'internal: an object that widening a column destroys or rebuilds';

-- pg_depend often names a part where we need the whole that can be dropped: a
-- view's rule or column, a generated column's expression, a constraint's index.
CREATE FUNCTION snowflake_internal_direct_dependents(of_class oid, of_obj oid, of_sub integer)
RETURNS TABLE (class oid, obj oid, sub integer)
LANGUAGE plpgsql STABLE ROWS 3 SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    link pg_depend;
    part record;
BEGIN
    FOR link IN
        SELECT * FROM pg_depend d
        WHERE d.refclassid = of_class AND d.refobjid = of_obj AND of_sub IN (0, d.refobjsubid)
          AND NOT (d.classid = 'pg_trigger'::regclass AND d.deptype = 'i')    -- a constraint's own
    LOOP
        class := link.classid;
        obj := link.objid;
        sub := link.objsubid;

        CASE link.classid
            WHEN 'pg_rewrite'::regclass THEN
                SELECT r.ev_class, r.ev_type INTO part FROM pg_rewrite r WHERE r.oid = link.objid;
                IF part.ev_type = '1' THEN
                    class := 'pg_class'::regclass;
                    obj := part.ev_class;
                END IF;
            WHEN 'pg_attrdef'::regclass THEN
                SELECT a.attrelid, a.attnum, a.attgenerated INTO part
                FROM pg_attrdef ad JOIN pg_attribute a ON a.attrelid = ad.adrelid AND a.attnum = ad.adnum
                WHERE ad.oid = link.objid;
                IF part.attgenerated <> '' THEN
                    class := 'pg_class'::regclass;
                    obj := part.attrelid;
                    sub := part.attnum;
                ELSIF of_sub <> 0 THEN
                    CONTINUE;   -- a column keeps its own default
                END IF;
            WHEN 'pg_class'::regclass THEN
                SELECT c.relkind, @extschema@.snowflake_internal_whole_of(c.tableoid, c.oid) AS whole
                INTO part FROM pg_class c WHERE c.oid = link.objid;
                CONTINUE WHEN part.relkind = 't';
                IF part.relkind IN ('v', 'm') THEN
                    sub := 0;
                ELSIF part.relkind IN ('i', 'I') AND part.whole IS NOT NULL AND link.deptype NOT IN ('i', 'P') THEN
                    class := 'pg_constraint'::regclass;
                    obj := part.whole;
                END IF;
            ELSE
                NULL;
        END CASE;

        IF (class, obj, sub) <> (of_class, of_obj, of_sub) THEN
            RETURN NEXT;
        END IF;
    END LOOP;
END
$$;
COMMENT ON FUNCTION snowflake_internal_direct_dependents(oid, oid, integer) IS
    'internal: the objects that depend on one object or column';

CREATE FUNCTION snowflake_internal_inherited_not_nulls(rel oid, num smallint)
RETURNS SETOF pg_constraint
LANGUAGE plpgsql STABLE ROWS 1 SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN QUERY
    SELECT c.*
    FROM pg_attribute own
    JOIN pg_attribute a
        ON a.attrelid = ANY (@extschema@.snowflake_internal_ancestors(rel)) AND a.attname = own.attname
    JOIN pg_constraint c ON c.conrelid = a.attrelid AND c.conkey = ARRAY[a.attnum]
    WHERE own.attrelid = rel AND own.attnum = num AND c.contype = 'n' AND c.conislocal;
END
$$;
COMMENT ON FUNCTION snowflake_internal_inherited_not_nulls(oid, smallint) IS
    'internal: the NOT NULL constraints that a column''s ancestors declare';

-- PostgreSQL 18 cannot change the type of a column for which a parent and a
-- child each declare NOT NULL under their own name.  So we rebuild those
-- constraints, and the indexes that keep them from being dropped.
CREATE FUNCTION snowflake_internal_clashing_not_nulls(widened snowflake_internal_column[])
RETURNS TABLE (class oid, obj oid, sub integer, depth integer)
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT d.class, d.obj, d.sub, CASE c.contype WHEN 'n' THEN 2 ELSE 3 END
    FROM unnest(@extschema@.snowflake_internal_related_columns(ARRAY(
            SELECT w
            FROM unnest(widened) w
            JOIN pg_constraint own ON own.conrelid = w.rel AND own.conkey = ARRAY[w.num],
            @extschema@.snowflake_internal_inherited_not_nulls(own.conrelid, own.conkey[1]) inherited
            WHERE w.is_inherited AND own.contype = 'n' AND own.conislocal
              AND own.conname <> inherited.conname), false)) col,
         @extschema@.snowflake_internal_direct_dependents('pg_class'::regclass::oid, col.rel, col.num::integer) d
    LEFT JOIN pg_constraint c ON d.class = c.tableoid AND c.oid = d.obj
    LEFT JOIN pg_index i
        ON i.indexrelid = CASE d.class WHEN 'pg_class'::regclass THEN d.obj ELSE c.conindid END
    WHERE c.contype = 'n' OR i.indisprimary OR i.indisreplident
$$;
COMMENT ON FUNCTION snowflake_internal_clashing_not_nulls(snowflake_internal_column[]) IS
    'internal: what must be rebuilt because a child names its own NOT NULL';

CREATE FUNCTION snowflake_internal_find_dependents(widened snowflake_internal_column[])
RETURNS snowflake_internal_dependent[]
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    WITH RECURSIVE bound (depth) AS (
        -- Views can be made to depend on each other; no honest chain is this long.
        VALUES (1000)
    ), first (class, obj, sub) AS (
        SELECT d.*
        FROM unnest(widened) w,
             @extschema@.snowflake_internal_direct_dependents('pg_class'::regclass::oid, w.rel, w.num::integer) d
        WHERE NOT (d.class = 'pg_class'::regclass AND
                   EXISTS (SELECT FROM pg_sequence s WHERE s.seqrelid = d.obj))
        UNION
        -- A view that holds or builds whole rows has the old types built in.
        SELECT d.*
        FROM pg_class t
        JOIN pg_type row_type ON row_type.oid = t.reltype,
             unnest(ARRAY[row_type.oid, row_type.typarray]) used (oid),
             @extschema@.snowflake_internal_direct_dependents(row_type.tableoid, used.oid, 0) d
        WHERE t.oid IN (SELECT w.rel FROM unnest(widened) w)
          AND d.class = 'pg_class'::regclass
          AND (SELECT v.relkind FROM pg_class v WHERE v.oid = d.obj) IN ('v', 'm')
    ), walk (class, obj, sub, depth) AS (
        SELECT f.*, 1 FROM first f
        UNION
        SELECT * FROM @extschema@.snowflake_internal_clashing_not_nulls(widened)
        UNION
        SELECT d.*, w.depth + 1
        FROM walk w, @extschema@.snowflake_internal_direct_dependents(w.class, w.obj, w.sub) d
        WHERE w.depth < (TABLE bound)
    )
    SELECT ARRAY(
        SELECT @extschema@.snowflake_internal_describe_dependent(
            w.class, w.obj, w.sub,
            CASE WHEN max(w.depth) < (TABLE bound) / 2 THEN max(w.depth) END,
            (SELECT @extschema@.snowflake_internal_printed_with_casts(widened)))
        FROM walk w
        GROUP BY w.class, w.obj, w.sub)
$$;
COMMENT ON FUNCTION snowflake_internal_find_dependents(snowflake_internal_column[]) IS
    'internal: everything that depends on the widened columns, however indirectly';
