-- Key conversion: the statements that give a rebuilt object back what its
-- definition does not say: settings, comments, labels and grants.

CREATE FUNCTION snowflake_internal_sql_name(d snowflake_internal_dependent) RETURNS text
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN CASE d.kind
        WHEN 'foreign key' THEN 'CONSTRAINT'
        WHEN 'generated column' THEN 'COLUMN'
        WHEN 'statistics object' THEN 'STATISTICS'
        ELSE upper(d.kind)
    END || ' ' || d.identity;
END
$$;
COMMENT ON FUNCTION snowflake_internal_sql_name(snowflake_internal_dependent) IS
    'internal: an object as ALTER and COMMENT name it';

CREATE FUNCTION snowflake_internal_columns_of(d snowflake_internal_dependent)
RETURNS SETOF pg_attribute
LANGUAGE plpgsql STABLE ROWS 3 SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF d.class = 'pg_class'::regclass THEN
        RETURN QUERY
        SELECT * FROM pg_attribute a WHERE a.attrelid = d.obj AND d.sub IN (0, a.attnum) ORDER BY a.attnum;
    END IF;
END
$$;
COMMENT ON FUNCTION snowflake_internal_columns_of(snowflake_internal_dependent) IS
    'internal: the columns that are lost with a dependent';

CREATE FUNCTION snowflake_internal_storage_clauses(a pg_attribute) RETURNS text[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN array_remove(ARRAY[
        (SELECT 'SET STORAGE ' || CASE a.attstorage WHEN 'p' THEN 'PLAIN' WHEN 'e' THEN 'EXTERNAL'
                                                    WHEN 'm' THEN 'MAIN' ELSE 'EXTENDED' END
         FROM pg_type t WHERE t.oid = a.atttypid AND t.typstorage <> a.attstorage),
        'SET COMPRESSION ' || CASE a.attcompression WHEN 'p' THEN 'pglz' WHEN 'l' THEN 'lz4' END
    ], NULL);
END
$$;
COMMENT ON FUNCTION snowflake_internal_storage_clauses(pg_attribute) IS
    'internal: how a column''s storage differs from its type''s';

CREATE FUNCTION snowflake_internal_column_settings(d snowflake_internal_dependent) RETURNS SETOF text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN QUERY
    SELECT format('ALTER TABLE ONLY %s ALTER COLUMN %I %s', d.rel::regclass, a.attname, clause)
    FROM @extschema@.snowflake_internal_columns_of(d) a,
         unnest(@extschema@.snowflake_internal_storage_clauses(a) || ARRAY[
            'SET STATISTICS ' || nullif(a.attstattarget, -1)::text,
            -- Recent minor releases stamp each new column with pg_attver themselves.
            'SET' || @extschema@.snowflake_internal_with_options(
                ARRAY(SELECT o FROM unnest(a.attoptions) o WHERE o NOT LIKE 'pg\_attver=%')),
            -- From PostgreSQL 18 on, NOT NULL is a constraint, and is back already.
            CASE WHEN a.attnotnull AND current_setting('server_version_num')::integer < 180000
                 THEN 'SET NOT NULL' END]) clause
    WHERE a.attnum > 0 AND clause IS NOT NULL;
END
$$;
COMMENT ON FUNCTION snowflake_internal_column_settings(snowflake_internal_dependent) IS
    'internal: the statements that restore the settings of rebuilt columns';

CREATE FUNCTION snowflake_internal_index_settings(d snowflake_internal_dependent) RETURNS SETOF text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN QUERY
    SELECT format('ALTER TABLE ONLY %s %s %I', d.rel::regclass, s.clause, c.relname)
    FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid,
         LATERAL (VALUES (i.indisclustered, 'CLUSTER ON'),
                         (i.indisreplident, 'REPLICA IDENTITY USING INDEX')) s (is_set, clause)
    WHERE i.indexrelid = d.obj AND s.is_set
    UNION ALL
    SELECT format('ALTER INDEX %s ALTER COLUMN %s SET STATISTICS %s', d.identity, a.attnum, a.attstattarget)
    FROM pg_attribute a WHERE a.attrelid = d.obj AND a.attstattarget >= 0;
END
$$;
COMMENT ON FUNCTION snowflake_internal_index_settings(snowflake_internal_dependent) IS
    'internal: the statements that restore the settings of a rebuilt index';

CREATE FUNCTION snowflake_internal_settings(d snowflake_internal_dependent) RETURNS SETOF text
LANGUAGE plpgsql STABLE ROWS 1 SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    CASE d.kind
        WHEN 'materialized view', 'generated column' THEN
            RETURN QUERY SELECT @extschema@.snowflake_internal_column_settings(d);
        WHEN 'index' THEN
            RETURN QUERY SELECT @extschema@.snowflake_internal_index_settings(d);
        WHEN 'constraint' THEN
            -- A child's copy comes back as unproven as its parent's.
            RETURN QUERY
            SELECT format('ALTER TABLE %s VALIDATE CONSTRAINT %I', d.rel::regclass, c.conname)
            FROM pg_constraint c
            WHERE c.oid = d.obj AND c.convalidated AND EXISTS (
                SELECT FROM pg_inherits i JOIN pg_constraint parent ON parent.conrelid = i.inhparent
                WHERE i.inhrelid = c.conrelid AND parent.conname = c.conname AND NOT parent.convalidated);
        WHEN 'statistics object' THEN
            RETURN QUERY
            SELECT format('ALTER STATISTICS %s SET STATISTICS %s', d.identity, s.stxstattarget)
            FROM pg_statistic_ext s WHERE s.oid = d.obj AND s.stxstattarget >= 0;
        WHEN 'trigger', 'rule' THEN
            RETURN QUERY
            SELECT format('ALTER TABLE ONLY %s %s %s %I', d.rel::regclass,
                          CASE o.state WHEN 'D' THEN 'DISABLE' WHEN 'R' THEN 'ENABLE REPLICA'
                                       ELSE 'ENABLE ALWAYS' END, upper(d.kind), o.name)
            FROM (SELECT t.tableoid, t.oid, t.tgname, t.tgenabled FROM pg_trigger t
                  UNION ALL
                  SELECT r.tableoid, r.oid, r.rulename, r.ev_enabled FROM pg_rewrite r) o (class, obj, name, state)
            WHERE o.class = d.class AND o.obj = d.obj AND o.state <> 'O';
        ELSE
            NULL;
    END CASE;
END
$$;
COMMENT ON FUNCTION snowflake_internal_settings(snowflake_internal_dependent) IS
    'internal: the statements that restore the settings of a dependent';

CREATE FUNCTION snowflake_internal_annotations(dependents snowflake_internal_dependent[])
RETURNS TABLE (object text, statement text)
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp SET enable_nestloop = off AS $$
    WITH note (class, obj, sub, template, content) AS (
        SELECT c.classoid, c.objoid, c.objsubid, 'COMMENT ON %s IS %L', ARRAY[c.description]
        FROM pg_description c
        UNION ALL
        SELECT l.classoid, l.objoid, l.objsubid, 'SECURITY LABEL FOR %3$I ON %1$s IS %2$L',
               ARRAY[l.label, l.provider]
        FROM pg_seclabel l
        UNION ALL
        SELECT x.classid, x.objid, 0, 'ALTER %s DEPENDS ON EXTENSION %I', ARRAY[e.extname::text]
        FROM pg_depend x JOIN pg_extension e ON e.oid = x.refobjid
        WHERE x.refclassid = 'pg_extension'::regclass AND x.deptype = 'x'
    )
    SELECT d.identity, format(n.template, VARIADIC CASE n.sub
               WHEN d.sub THEN @extschema@.snowflake_internal_sql_name(d)
               ELSE 'COLUMN ' || (pg_identify_object(d.class, d.obj, n.sub)).identity
           END || n.content)
    FROM unnest(dependents) d JOIN note n ON n.class = d.class AND n.obj = d.obj
    WHERE d.sub IN (0, n.sub) AND d.kind <> 'part'
    ORDER BY d.identity COLLATE "C", d.class, n.sub, n.template COLLATE "C", n.content COLLATE "C"
$$;
COMMENT ON FUNCTION snowflake_internal_annotations(snowflake_internal_dependent[]) IS
    'internal: the statements that restore comments, security labels and ties to extensions';

-- A new object starts with the default privileges of whoever creates it, and
-- the plan may be run by another role than the one that made it.  So if any
-- role's defaults could apply, everything is revoked and granted anew.
CREATE FUNCTION snowflake_internal_privileges(
    d snowflake_internal_dependent,
    OUT target text, OUT owner oid, OUT acl aclitem[], OUT revoke_from oid[])
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    acl_kind "char";
    defaults aclitem[];
BEGIN
    CASE d.kind
        WHEN 'view', 'materialized view', 'generated column' THEN
            SELECT 'TABLE ' || d.rel::regclass::text, c.relowner,
                   CASE d.sub WHEN 0 THEN c.relacl END, CASE d.sub WHEN 0 THEN 'r' END
            INTO target, owner, acl, acl_kind FROM pg_class c WHERE c.oid = d.rel;
        WHEN 'function', 'procedure' THEN
            SELECT 'ROUTINE ' || d.identity, p.proowner, p.proacl, 'f'
            INTO target, owner, acl, acl_kind FROM pg_proc p WHERE p.oid = d.obj;
        WHEN 'type' THEN
            SELECT 'TYPE ' || d.identity, t.typowner, t.typacl
            INTO target, owner, acl FROM pg_type t WHERE t.oid = d.obj;
        ELSE
            RETURN;
    END CASE;

    SELECT array_agg(item) INTO defaults
    FROM pg_default_acl a LEFT JOIN unnest(a.defaclacl) item ON true
    WHERE a.defaclobjtype = acl_kind AND a.defaclnamespace IN (0, d.nsp);
    IF acl IS NOT NULL OR defaults IS NOT NULL THEN
        acl := coalesce(acl, acldefault(acl_kind, owner));
        revoke_from := ARRAY(
            SELECT e.grantee FROM unnest(defaults) item, aclexplode(ARRAY[item]) e WHERE item IS NOT NULL
            UNION VALUES (0::oid), (owner)
            ORDER BY 1);
    END IF;
END
$$;
COMMENT ON FUNCTION snowflake_internal_privileges(snowflake_internal_dependent) IS
    'internal: the privileges that a dependent has, and the roles that may gain some by its creation';

-- In the order of the stored lists, which puts a grant option before its use.
CREATE FUNCTION snowflake_internal_grants(d snowflake_internal_dependent)
RETURNS TABLE (statement text, other_grantor oid)
LANGUAGE plpgsql STABLE ROWS 1 SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    p record := @extschema@.snowflake_internal_privileges(d);
BEGIN
    IF p.target IS NULL THEN
        RETURN;
    END IF;
    RETURN QUERY
    SELECT format('REVOKE ALL ON %s FROM %s', p.target,
                  string_agg(@extschema@.snowflake_internal_role_name(r), ', ')), NULL::oid
    FROM unnest(p.revoke_from) r HAVING count(*) > 0;

    RETURN QUERY
    SELECT format('GRANT %s ON %s TO %s%s',
                  string_agg(e.privilege_type || list.columns, ', ' ORDER BY e.ordinality), p.target,
                  @extschema@.snowflake_internal_role_name(e.grantee),
                  CASE WHEN e.is_grantable THEN ' WITH GRANT OPTION' END),
           nullif(e.grantor, p.owner)
    FROM (SELECT NULL::smallint, '', p.acl
          UNION ALL
          SELECT a.attnum, format(' (%I)', a.attname), a.attacl
          FROM @extschema@.snowflake_internal_columns_of(d) a) list (num, columns, acl),
         aclexplode(list.acl) WITH ORDINALITY e
    GROUP BY list.num, e.grantor, e.grantee, e.is_grantable
    ORDER BY list.num NULLS FIRST, min(e.ordinality);
END
$$;
COMMENT ON FUNCTION snowflake_internal_grants(snowflake_internal_dependent) IS
    'internal: the statements that restore the privileges of a dependent, and who must run them';
