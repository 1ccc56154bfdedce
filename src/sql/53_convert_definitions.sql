-- Key conversion: how each kind of dependent is dropped and created again.
--
-- Each define function takes a dependent and returns it filled in.  What its
-- CREATE statement cannot say is in 54_convert_attributes.sql.

CREATE FUNCTION snowflake_internal_move_to_tablespace(rel oid) RETURNS text[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN ARRAY(
        SELECT format('ALTER %s %s SET TABLESPACE %I',
                      CASE c.relkind WHEN 'm' THEN 'MATERIALIZED VIEW' ELSE 'INDEX' END,
                      rel::regclass, s.spcname)
        FROM pg_class c
        JOIN pg_database d ON d.datname = current_database()
        JOIN pg_tablespace s ON s.oid = coalesce(nullif(c.reltablespace, 0), d.dattablespace)
        WHERE c.oid = rel AND (c.reltablespace <> 0 OR current_setting('default_tablespace') <> ''));
END
$$;
COMMENT ON FUNCTION snowflake_internal_move_to_tablespace(oid) IS
    'internal: the statement, if one is needed, that puts a new relation where the old one was';

CREATE FUNCTION snowflake_internal_define_view(INOUT d snowflake_internal_dependent)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    v pg_class := (SELECT c FROM pg_class c WHERE c.oid = d.obj);
    query text := rtrim(pg_get_viewdef(d.obj), ';');
    options text := ' WITH' || @extschema@.snowflake_internal_with_options(v.reloptions || ARRAY(
        SELECT 'toast.' || unnest(t.reloptions) FROM pg_class t WHERE t.oid = v.reltoastrelid));
BEGIN
    d.rel := v.oid;
    d.owner := v.relowner;
    d.nsp := v.relnamespace;
    d.drop_sql := format('DROP %s %s', upper(d.kind), d.identity);
    IF v.relkind = 'v' THEN
        d.create_sql := ARRAY[format(E'CREATE VIEW %s%s AS\n%s', d.identity, options, query)];
    ELSE
        -- It is filled by REFRESH, which runs the query as the owner.
        d.create_sql := format(E'CREATE MATERIALIZED VIEW %s USING %I%s AS\n%s\nWITH NO DATA', d.identity,
                               (SELECT am.amname FROM pg_am am WHERE am.oid = v.relam), options, query)
            || @extschema@.snowflake_internal_move_to_tablespace(v.oid);
    END IF;
END
$$;
COMMENT ON FUNCTION snowflake_internal_define_view(snowflake_internal_dependent) IS
    'internal: how to rebuild a view or materialized view';

-- A partitioned index is built as pg_dump builds it, one partition at a time.
-- Left to the server, the partitions' indexes would lose their names.
CREATE FUNCTION snowflake_internal_define_index(INOUT d snowflake_internal_dependent)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    parent regclass := (SELECT i.inhparent FROM pg_inherits i WHERE i.inhrelid = d.obj);
BEGIN
    SELECT i.indrelid, c.relnamespace INTO d.rel, d.nsp
    FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid WHERE i.indexrelid = d.obj;

    d.create_sql := '{}';
    IF @extschema@.snowflake_internal_whole_of(d.class, d.obj) IS NOT NULL THEN
        d.nsp := NULL;          -- its constraint makes it
    ELSE
        d.create_sql := pg_get_indexdef(d.obj) || @extschema@.snowflake_internal_move_to_tablespace(d.obj);
        d.drop_sql := CASE WHEN parent IS NULL THEN 'DROP INDEX ' || d.identity END;
    END IF;
    IF parent IS NOT NULL THEN
        d.create_sql := d.create_sql || format('ALTER INDEX %s ATTACH PARTITION %s', parent, d.identity);
    END IF;
END
$$;
COMMENT ON FUNCTION snowflake_internal_define_index(snowflake_internal_dependent) IS
    'internal: how to rebuild an index';

CREATE FUNCTION snowflake_internal_define_constraint(INOUT d snowflake_internal_dependent)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    c pg_constraint;
    parent pg_constraint;
    definition text := pg_get_constraintdef(d.obj);
    has_index boolean;
BEGIN
    SELECT * INTO c FROM pg_constraint WHERE oid = d.obj;
    SELECT * INTO parent FROM pg_constraint WHERE oid = c.conparentid;
    has_index := c.contype IN ('p', 'u', 'x');
    d.kind := CASE c.contype WHEN 'f' THEN 'foreign key' ELSE 'constraint' END;
    d.rel := c.conrelid;
    d.create_sql := '{}';

    IF c.contype = 'f' AND parent.conrelid = c.conrelid THEN
        d.kind := 'part';       -- stands for one partition of the referenced table
        RETURN;
    END IF;
    IF c.contype = 'n' AND NOT c.conislocal THEN
        -- The server names the new one after the parent's, and allows no renaming.
        SELECT format('%I on %s', min(n.conname COLLATE "C"), d.rel::regclass) INTO d.identity
        FROM @extschema@.snowflake_internal_inherited_not_nulls(c.conrelid, c.conkey[1]) n;
    END IF;
    -- These come back with their trigger or their parent.  A partition's foreign
    -- key that differs from the parent's is made first, and the parent's adopts it.
    IF c.contype = 't' OR (c.contype IN ('c', 'n') AND NOT c.conislocal) OR
       (c.contype = 'f' AND (parent.conname, parent.convalidated) = (c.conname, c.convalidated)) THEN
        RETURN;
    END IF;

    IF c.contype IN ('p', 'u') THEN
        -- pg_get_constraintdef leaves out the options of the index.
        definition := regexp_replace(definition, '( DEFERRABLE( INITIALLY DEFERRED)?)?$', coalesce(
            (SELECT ' WITH' || @extschema@.snowflake_internal_with_options(i.reloptions)
             FROM pg_class i WHERE i.oid = c.conindid), '') || '\&');
    END IF;
    d.create_sql := ARRAY[format('ALTER TABLE %s%s ADD CONSTRAINT %I %s',
                                 CASE WHEN has_index THEN 'ONLY ' END, d.rel::regclass, c.conname, definition)];
    IF has_index THEN
        d.nsp := c.connamespace;
        d.create_sql := d.create_sql || @extschema@.snowflake_internal_move_to_tablespace(c.conindid);
    END IF;
    IF c.conparentid = 0 THEN
        d.drop_sql := format('ALTER TABLE %s DROP CONSTRAINT %I', d.rel::regclass, c.conname);
    END IF;
END
$$;
COMMENT ON FUNCTION snowflake_internal_define_constraint(snowflake_internal_dependent) IS
    'internal: how to rebuild a table constraint';

CREATE FUNCTION snowflake_internal_define_policy(INOUT d snowflake_internal_dependent)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    d.drop_sql := 'DROP POLICY ' || d.identity;
    SELECT p.polrelid, ARRAY[format('CREATE POLICY %s AS %s FOR %s TO %s%s%s', d.identity,
        CASE WHEN p.polpermissive THEN 'PERMISSIVE' ELSE 'RESTRICTIVE' END,
        CASE p.polcmd WHEN 'r' THEN 'SELECT' WHEN 'a' THEN 'INSERT' WHEN 'w' THEN 'UPDATE'
                      WHEN 'd' THEN 'DELETE' ELSE 'ALL' END,
        (SELECT string_agg(@extschema@.snowflake_internal_role_name(r), ', ') FROM unnest(p.polroles) r),
        ' USING (' || pg_get_expr(p.polqual, p.polrelid) || ')',
        ' WITH CHECK (' || pg_get_expr(p.polwithcheck, p.polrelid) || ')')]
    INTO d.rel, d.create_sql
    FROM pg_policy p WHERE p.oid = d.obj;
END
$$;
COMMENT ON FUNCTION snowflake_internal_define_policy(snowflake_internal_dependent) IS
    'internal: how to rebuild a row security policy';

CREATE FUNCTION snowflake_internal_define_published_table(INOUT d snowflake_internal_dependent)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    SELECT r.prrelid, p.pubowner,
           format('ALTER PUBLICATION %I DROP TABLE ONLY %s', p.pubname, r.prrelid::regclass),
           ARRAY[format('ALTER PUBLICATION %I ADD TABLE ONLY %s%s%s', p.pubname, r.prrelid::regclass,
                (SELECT ' (' || string_agg(quote_ident(a.attname), ', ' ORDER BY a.attnum) || ')'
                 FROM pg_attribute a WHERE a.attrelid = r.prrelid AND a.attnum = ANY (r.prattrs)),
                ' WHERE (' || pg_get_expr(r.prqual, r.prrelid) || ')')]
    INTO d.rel, d.owner, d.drop_sql, d.create_sql
    FROM pg_publication_rel r JOIN pg_publication p ON p.oid = r.prpubid
    WHERE r.oid = d.obj;
END
$$;
COMMENT ON FUNCTION snowflake_internal_define_published_table(snowflake_internal_dependent) IS
    'internal: how to rebuild a publication''s column list and row filter';

CREATE FUNCTION snowflake_internal_define_routine(INOUT d snowflake_internal_dependent)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    definition text := rtrim(pg_get_functiondef(d.obj), E'\n');
BEGIN
    d.drop_sql := format('DROP %s %s', upper(d.kind), d.identity);
    -- A body in a string may name views that are not back yet.
    SELECT p.proowner, p.pronamespace, ARRAY[CASE
            WHEN p.prosqlbody IS NOT NULL THEN definition
            ELSE @extschema@.snowflake_internal_under_setting('check_function_bodies', 'off', definition)
        END]
    INTO d.owner, d.nsp, d.create_sql
    FROM pg_proc p WHERE p.oid = d.obj;
END
$$;
COMMENT ON FUNCTION snowflake_internal_define_routine(snowflake_internal_dependent) IS
    'internal: how to rebuild a function or procedure';

-- Here create_sql is a clause for the table's one ALTER TABLE: a statement of
-- its own would rewrite the table a second time.
CREATE FUNCTION snowflake_internal_define_generated_column(INOUT d snowflake_internal_dependent)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    col @extschema@.snowflake_internal_column :=
        @extschema@.snowflake_internal_describe_column(d.obj, d.sub::smallint);
    a pg_attribute;
BEGIN
    SELECT * INTO a FROM pg_attribute WHERE attrelid = col.rel AND attnum = col.num;
    d.kind := 'generated column';
    d.rel := col.rel;

    IF NOT col.is_inherited THEN
        d.drop_sql := format('ALTER TABLE %s DROP COLUMN %I', d.rel::regclass, col.name);
        d.create_sql := ARRAY[format('ADD COLUMN %I %s%s GENERATED ALWAYS AS (%s) %s', col.name,
            coalesce(col.wide_type, format_type(a.atttypid, a.atttypmod)),
            (SELECT ' COLLATE ' || a.attcollation::regcollation::text
             FROM pg_type t WHERE t.oid = a.atttypid AND t.typcollation <> a.attcollation),
            col.default_sql, CASE a.attgenerated WHEN 's' THEN 'STORED' ELSE 'VIRTUAL' END)];
    ELSIF NOT a.attislocal AND a.attinhcount = 1 AND EXISTS (
        SELECT FROM pg_inherits i
        JOIN pg_attribute pa ON pa.attrelid = i.inhparent AND pa.attname = col.name,
        @extschema@.snowflake_internal_describe_column(pa.attrelid, pa.attnum) parent
        WHERE i.inhrelid = col.rel AND parent.default_sql = col.default_sql)
    THEN
        d.create_sql := '{}';   -- comes back with the parent's
    END IF;
END
$$;
COMMENT ON FUNCTION snowflake_internal_define_generated_column(snowflake_internal_dependent) IS
    'internal: how to rebuild a generated column';

CREATE FUNCTION snowflake_internal_define(INOUT d snowflake_internal_dependent)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    CASE d.kind
        WHEN 'table constraint' THEN
            d := @extschema@.snowflake_internal_define_constraint(d);
        WHEN 'index' THEN
            d := @extschema@.snowflake_internal_define_index(d);
        WHEN 'view', 'materialized view' THEN
            d := @extschema@.snowflake_internal_define_view(d);
        WHEN 'policy' THEN
            d := @extschema@.snowflake_internal_define_policy(d);
        WHEN 'publication relation' THEN
            d := @extschema@.snowflake_internal_define_published_table(d);
        WHEN 'function', 'procedure' THEN
            d := @extschema@.snowflake_internal_define_routine(d);
        WHEN 'table column' THEN
            IF (@extschema@.snowflake_internal_describe_column(d.obj, d.sub::smallint)).is_generated THEN
                d := @extschema@.snowflake_internal_define_generated_column(d);
            END IF;
        WHEN 'trigger' THEN
            -- A partition's copy of a trigger comes back with the original.
            SELECT t.tgrelid, CASE t.tgparentid WHEN 0 THEN 'DROP TRIGGER ' || d.identity END,
                   CASE t.tgparentid WHEN 0 THEN ARRAY[pg_get_triggerdef(t.oid)] ELSE '{}' END
            INTO d.rel, d.drop_sql, d.create_sql
            FROM pg_trigger t WHERE t.oid = d.obj;
        WHEN 'rule' THEN
            SELECT r.ev_class, 'DROP RULE ' || d.identity, ARRAY[rtrim(pg_get_ruledef(r.oid), ';')]
            INTO d.rel, d.drop_sql, d.create_sql
            FROM pg_rewrite r WHERE r.oid = d.obj;
        WHEN 'statistics object' THEN
            SELECT s.stxrelid, s.stxowner, s.stxnamespace, 'DROP STATISTICS ' || d.identity,
                   ARRAY[pg_get_statisticsobjdef(s.oid)]
            INTO d.rel, d.owner, d.nsp, d.drop_sql, d.create_sql
            FROM pg_statistic_ext s WHERE s.oid = d.obj;
        WHEN 'default value' THEN
            SELECT c.rel, alter_column || ' DROP DEFAULT', ARRAY[alter_column || ' SET DEFAULT ' || c.default_sql]
            INTO d.rel, d.drop_sql, d.create_sql
            FROM pg_attrdef ad, @extschema@.snowflake_internal_describe_column(ad.adrelid, ad.adnum) c,
                 format('ALTER TABLE ONLY %s ALTER COLUMN %I', c.rel::regclass, c.name) alter_column
            WHERE ad.oid = d.obj;
        WHEN 'type' THEN
            -- A view's row type, and the array of that, come back with the view.
            IF @extschema@.snowflake_internal_whole_of(d.class, d.obj) IS NOT NULL THEN
                d.create_sql := '{}';
            END IF;
        ELSE
            NULL;
    END CASE;
END
$$;
COMMENT ON FUNCTION snowflake_internal_define(snowflake_internal_dependent) IS
    'internal: how to rebuild an object of any kind that we know';

CREATE FUNCTION snowflake_internal_describe_dependent(
    class oid, obj oid, sub integer, depth integer, cast_labels text[])
RETURNS snowflake_internal_dependent
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    d @extschema@.snowflake_internal_dependent;
    as_printed text;
BEGIN
    SELECT class, obj, sub, depth, o.type, o.identity INTO d FROM pg_identify_object(class, obj, sub) o;
    d := @extschema@.snowflake_internal_define(d);
    as_printed := d.create_sql[1];

    IF as_printed IS NOT NULL THEN
        d.create_sql[1] := @extschema@.snowflake_internal_without_casts(
            as_printed, class, obj, sub, cast_labels);
    END IF;

    -- ALTER TABLE rebuilds plain indexes and constraints itself.  It would do so
    -- for foreign keys too, but check each twice: once for either end.
    IF d.kind IN ('index', 'constraint') AND depth = 1 AND d.create_sql[1] = as_printed AND NOT EXISTS (
        SELECT FROM pg_class i
        WHERE (i.relkind = 'I' OR i.relispartition)
          AND i.oid = CASE d.kind WHEN 'index' THEN obj
                      ELSE (SELECT c.conindid FROM pg_constraint c WHERE c.oid = obj) END)
    THEN
        d.drop_sql := NULL;
        d.create_sql := '{}';
        d.nsp := NULL;
    END IF;
    RETURN d;
END
$$;
COMMENT ON FUNCTION snowflake_internal_describe_dependent(oid, oid, integer, integer, text[]) IS
    'internal: read one dependent from the catalogs';
