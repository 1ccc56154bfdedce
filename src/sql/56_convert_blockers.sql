-- Key conversion: what the catalogs show to be in the way.  Each blocker says
-- what is wrong, and then what to do about it.

CREATE FUNCTION snowflake_internal_partition_keys(columns snowflake_internal_column[])
RETURNS SETOF snowflake_internal_column
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    -- This dependency also marks a column that is inside a key expression.
    SELECT c.*
    FROM unnest(columns) c, @extschema@.snowflake_internal_links_from('pg_class'::regclass::oid, c.rel) d
    WHERE d.objsubid = c.num AND d.deptype = 'i'
$$;
COMMENT ON FUNCTION snowflake_internal_partition_keys(snowflake_internal_column[]) IS
    'internal: those of some columns that their table is partitioned by';

CREATE FUNCTION snowflake_internal_column_blockers(job snowflake_internal_conversion)
RETURNS TABLE (object text, detail text)
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT c.label, 'The table is partitioned by this column, so its type cannot be changed. '
        'Move the rows to a table in which it is bigint.'
    FROM @extschema@.snowflake_internal_partition_keys(job.widened) c
    UNION ALL
    SELECT c.label, format('The table takes its columns from type %s. Run ALTER TABLE %s NOT OF first.',
                           t.reloftype::regtype, c.rel::regclass)
    FROM unnest(job.widened) c JOIN pg_class t ON t.oid = c.rel
    WHERE t.reloftype <> 0
    UNION ALL
    SELECT c.label, 'The column is inherited from unrelated tables, so its type cannot be changed. '
        'Take the table from all but one with NO INHERIT, and widen the others with "also".'
    FROM unnest(job.widened) c
    WHERE c.is_inherited AND 1 < (
        SELECT count(*) FROM pg_attribute a
        WHERE a.attrelid = ANY (@extschema@.snowflake_internal_ancestors(c.rel))
          AND a.attname = c.name AND a.attinhcount = 0)
    UNION ALL
    SELECT i.indexrelid::regclass::text,
           format('The index uses operator class %I, which does not take %s. '
                  'Drop the index, and create it again afterwards.', o.opcname, c.wide_type)
    FROM unnest(job.widened) c
    JOIN pg_index i ON i.indrelid = c.rel
    JOIN pg_opclass o ON o.oid = i.indclass[array_position(i.indkey::smallint[], c.num)]
    WHERE o.opcintype = c.base_type AND NOT o.opcdefault
$$;
COMMENT ON FUNCTION snowflake_internal_column_blockers(snowflake_internal_conversion) IS
    'internal: the columns whose type cannot be changed';

CREATE FUNCTION snowflake_internal_row_type_blockers(job snowflake_internal_conversion)
RETURNS TABLE (object text, detail text)
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    -- The row type itself, and the arrays, domains and composites that hold it
    WITH RECURSIVE holder (type, rel) AS (
        SELECT t.reltype, t.oid FROM unnest(job.widened) c JOIN pg_class t ON t.oid = c.rel
        UNION
        SELECT coalesce(t.reltype, d.objid), h.rel
        FROM holder h
        CROSS JOIN @extschema@.snowflake_internal_links_to('pg_type'::regclass::oid, h.type) d
        LEFT JOIN pg_class t ON d.classid = t.tableoid AND t.oid = d.objid
        WHERE d.classid = 'pg_type'::regclass OR t.relkind IN ('c', 'f')
    )
    SELECT (pg_identify_object(d.classid, d.objid, d.objsubid)).identity,
           format('The column stores whole rows of %s, whose column types are to change. '
                  'Give it a type of its own, or jsonb, first.', h.rel::regclass)
    FROM holder h
    CROSS JOIN @extschema@.snowflake_internal_links_to('pg_type'::regclass::oid, h.type) d
    JOIN pg_class t ON d.classid = t.tableoid AND t.oid = d.objid
    WHERE t.relkind IN ('r', 'p') AND d.objsubid > 0
$$;
COMMENT ON FUNCTION snowflake_internal_row_type_blockers(snowflake_internal_conversion) IS
    'internal: the columns that store rows of a table which is to be rewritten';

CREATE FUNCTION snowflake_internal_dependent_blockers(job snowflake_internal_conversion)
RETURNS TABLE (object text, detail text)
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    WITH member AS MATERIALIZED (
        SELECT * FROM @extschema@.snowflake_internal_extension_members() m
        WHERE ((m.class, m.obj) IN (
            SELECT d.class, d.obj FROM unnest(job.dependents) d
            UNION ALL
            SELECT 'pg_class'::regclass, c.rel FROM unnest(job.keys || job.widened) c)) IS TRUE
    )
    SELECT d.identity, format('This %s depends on a column that is to be widened, and %s. '
                              'Drop it, and create it again afterwards.', d.kind, why)
    FROM unnest(job.dependents) d LEFT JOIN member m USING (class, obj),
         LATERAL (SELECT CASE
            WHEN d.create_sql IS NULL THEN 'cannot be rebuilt'
            WHEN d.drop_sql IS NULL THEN NULL
            WHEN d.depth IS NULL THEN 'is caught in a circle of dependencies'
            WHEN m.extension IS NOT NULL THEN format('belongs to extension %I', m.extension)
            WHEN pg_is_other_temp_schema(d.nsp) THEN 'is temporary, in another connection'
         END) w (why)
    WHERE why IS NOT NULL
    UNION ALL
    SELECT m.obj::regclass::text,
           format('The table belongs to extension %I, whose scripts expect it as it is. '
                  'Release it with ALTER EXTENSION ... DROP TABLE, if it is yours to change.', m.extension)
    FROM member m
    WHERE m.class = 'pg_class'::regclass AND m.obj IN (SELECT c.rel FROM unnest(job.keys || job.widened) c)
    UNION ALL
    SELECT DISTINCT @extschema@.snowflake_internal_identity('pg_constraint'::regclass::oid, fk.oid),
           format('The triggers that enforce this foreign key are not in their normal state, '
                  'which a new one would not keep. Run ALTER TABLE %s ENABLE TRIGGER ALL first.',
                  t.tgrelid::regclass)
    FROM @extschema@.snowflake_internal_foreign_keys(job) fk JOIN pg_trigger t ON t.tgconstraint = fk.oid
    WHERE t.tgenabled <> 'O'
    UNION ALL
    SELECT s.oid::regclass::text,
           format('The sequence goes with its identity column, but %s uses it too. '
                  'Give that a sequence of its own, or convert it in the same call.', u.identity)
    FROM unnest(job.sequences) s, unnest(s.users) u
    WHERE s.is_identity AND u.is_declared
$$;
COMMENT ON FUNCTION snowflake_internal_dependent_blockers(snowflake_internal_conversion) IS
    'internal: the objects that would not come back as they were';

CREATE FUNCTION snowflake_internal_refresh_blockers(job snowflake_internal_conversion)
RETURNS TABLE (object text, detail text)
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    WITH RECURSIVE reading (refreshed, rel) AS (
        SELECT c.oid, c.oid
        FROM unnest(job.dependents) d JOIN pg_class c ON c.oid = d.obj
        WHERE d.kind = 'materialized view' AND c.relispopulated
        UNION
        SELECT r.refreshed, d.refobjid
        FROM reading r
        JOIN pg_class c ON c.oid = r.rel AND (c.relkind = 'v' OR c.oid = r.refreshed)
        JOIN pg_rewrite query ON query.ev_class = c.oid AND query.ev_type = '1'
        JOIN @extschema@.snowflake_internal_links_from(query.tableoid, query.oid) d ON d.refclassid = c.tableoid
    )
    SELECT r.refreshed::regclass::text,
           format('The materialized view has to be filled again, but reads %s, which is not populated. '
                  'Refresh that first.', r.rel::regclass)
    FROM reading r JOIN pg_class c ON c.oid = r.rel
    WHERE NOT c.relispopulated
$$;
COMMENT ON FUNCTION snowflake_internal_refresh_blockers(snowflake_internal_conversion) IS
    'internal: the materialized views that could not be filled again';

CREATE FUNCTION snowflake_internal_can_become(member name, role oid) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN pg_has_role(member, role,
        CASE WHEN current_setting('server_version_num')::integer >= 160000 THEN 'SET' ELSE 'MEMBER' END);
END
$$;
COMMENT ON FUNCTION snowflake_internal_can_become(name, oid) IS
    'internal: whether one role may SET ROLE to another';

CREATE FUNCTION snowflake_internal_rights_blockers(job snowflake_internal_conversion)
RETURNS TABLE (object text, detail text)
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    WITH relation AS (
        SELECT c.* FROM @extschema@.snowflake_internal_altered_relations(job) r JOIN pg_class c ON c.oid = r
    ), created AS (
        SELECT * FROM unnest(job.dependents) d WHERE d.nsp IS NOT NULL AND d.nsp <> pg_my_temp_schema()
    ), lack (object, who, what) AS (
        SELECT r.oid::regclass::text, current_user, format('membership in its owner %s', r.relowner::regrole)
        FROM relation r WHERE NOT pg_has_role(r.relowner, 'USAGE')
        UNION
        SELECT d.identity, current_user, format('membership in its owner %s', d.owner::regrole)
        FROM unnest(job.dependents) d
        WHERE NOT pg_has_role(d.owner, 'USAGE')
           OR (d.nsp IS NOT NULL AND NOT @extschema@.snowflake_internal_can_become(current_user, d.owner))
        UNION
        SELECT r.relnamespace::regnamespace::text, current_user, 'USAGE on this schema'
        FROM relation r WHERE NOT has_schema_privilege(r.relnamespace, 'USAGE')
        UNION
        -- Only a superuser can give an object to a role that could not create it.
        SELECT d.nsp::regnamespace::text, who, 'CREATE on this schema'
        FROM created d, unnest(ARRAY[current_user, pg_get_userbyid(d.owner)]) who
        WHERE who IS NOT NULL AND current_setting('is_superuser') = 'off'
          AND NOT has_schema_privilege(who, d.nsp, 'CREATE')
        UNION
        SELECT quote_ident(s.spcname), current_user, 'CREATE on this tablespace'
        FROM created d
        LEFT JOIN pg_constraint con ON con.tableoid = d.class AND con.oid = d.obj
        JOIN pg_class c ON c.oid = coalesce(con.conindid, CASE d.class WHEN 'pg_class'::regclass THEN d.obj END)
        JOIN pg_tablespace s ON s.oid = c.reltablespace
        WHERE NOT has_tablespace_privilege(s.oid, 'CREATE')
        UNION
        SELECT fk.confrelid::regclass::text, current_user, 'REFERENCES on this table'
        FROM @extschema@.snowflake_internal_foreign_keys(job) fk, unnest(fk.confkey) num
        WHERE fk.conparentid = 0 AND NOT has_column_privilege(fk.confrelid, num, 'REFERENCES')
        UNION
        SELECT t.tgfoid::regprocedure::text, current_user, 'EXECUTE on this trigger function'
        FROM unnest(job.dependents) d JOIN pg_trigger t ON t.oid = d.obj
        WHERE d.kind = 'trigger' AND NOT has_function_privilege(t.tgfoid, 'EXECUTE')
        UNION
        SELECT d.identity, session_user,
               format('membership in %s, which granted privileges on it', g.other_grantor::regrole)
        FROM unnest(job.dependents) d, @extschema@.snowflake_internal_grants(d) g
        WHERE NOT @extschema@.snowflake_internal_can_become(session_user, g.other_grantor)
    )
    SELECT l.object, format('Role %I lacks %s. Grant that, or convert as a superuser.', l.who, l.what)
    FROM lack l
$$;
COMMENT ON FUNCTION snowflake_internal_rights_blockers(snowflake_internal_conversion) IS
    'internal: the rights that a conversion needs and the caller lacks';

CREATE FUNCTION snowflake_internal_blockers(job snowflake_internal_conversion)
RETURNS SETOF snowflake_internal_step
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT 'blocker', * FROM @extschema@.snowflake_internal_column_blockers(job)
    UNION ALL
    SELECT 'blocker', * FROM @extschema@.snowflake_internal_row_type_blockers(job)
    UNION ALL
    SELECT 'blocker', * FROM @extschema@.snowflake_internal_dependent_blockers(job)
    UNION ALL
    SELECT 'blocker', * FROM @extschema@.snowflake_internal_refresh_blockers(job)
    UNION ALL
    SELECT 'blocker', * FROM @extschema@.snowflake_internal_rights_blockers(job)
$$;
COMMENT ON FUNCTION snowflake_internal_blockers(snowflake_internal_conversion) IS
    'internal: all the blockers that the catalogs show';
