-- Key conversion: single look-ups in the catalogs.
--
-- Migrations often run on catalogs that were never analyzed.  The planner then
-- joins pg_depend through the wrong one of its indexes, and planning becomes
-- quadratic.  Each look-up here can use only the right one.  For the same
-- reason, the other files write "(x IN (SELECT ...)) IS TRUE": that is always
-- a hash table, where a plain IN could become a nested loop.

CREATE FUNCTION snowflake_internal_links_from(class oid, obj oid) RETURNS SETOF pg_depend
LANGUAGE plpgsql STABLE ROWS 2 SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN QUERY SELECT * FROM pg_depend d WHERE d.classid = class AND d.objid = obj;
END
$$;
COMMENT ON FUNCTION snowflake_internal_links_from(oid, oid) IS
    'internal: what an object depends on';

CREATE FUNCTION snowflake_internal_links_to(class oid, obj oid) RETURNS SETOF pg_depend
LANGUAGE plpgsql STABLE ROWS 2 SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN QUERY SELECT * FROM pg_depend d WHERE d.refclassid = class AND d.refobjid = obj;
END
$$;
COMMENT ON FUNCTION snowflake_internal_links_to(oid, oid) IS
    'internal: what depends on an object, or on any of its columns';

CREATE FUNCTION snowflake_internal_links_to_column(rel oid, num smallint) RETURNS SETOF pg_depend
LANGUAGE plpgsql STABLE ROWS 2 SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN QUERY
    SELECT * FROM pg_depend d
    WHERE d.refclassid = 'pg_class'::regclass AND d.refobjid = rel AND d.refobjsubid = num;
END
$$;
COMMENT ON FUNCTION snowflake_internal_links_to_column(oid, smallint) IS
    'internal: what depends on a column';

CREATE FUNCTION snowflake_internal_whole_of(class oid, obj oid) RETURNS oid
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN (SELECT d.refobjid FROM pg_depend d
            WHERE d.classid = class AND d.objid = obj AND d.objsubid = 0 AND d.deptype = 'i');
END
$$;
COMMENT ON FUNCTION snowflake_internal_whole_of(oid, oid) IS
    'internal: the object that another is a part of, such as an index''s constraint, or NULL';

CREATE FUNCTION snowflake_internal_extension_members()
RETURNS TABLE (class oid, obj oid, extension name)
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT d.classid, d.objid, e.extname
    FROM pg_extension e JOIN pg_depend d ON d.refclassid = e.tableoid AND d.refobjid = e.oid
    WHERE d.deptype = 'e'
$$;
COMMENT ON FUNCTION snowflake_internal_extension_members() IS
    'internal: the objects that belong to extensions';

CREATE FUNCTION snowflake_internal_ancestors(rel oid) RETURNS oid[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN ARRAY(
        SELECT DISTINCT unnest(i.inhparent || @extschema@.snowflake_internal_ancestors(i.inhparent))
        FROM pg_inherits i WHERE i.inhrelid = rel);
END
$$;
COMMENT ON FUNCTION snowflake_internal_ancestors(oid) IS
    'internal: every table that a table inherits from or is a partition of';

CREATE FUNCTION snowflake_internal_is_user_schema(nsp oid) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN nsp = pg_my_temp_schema() OR nsp::regnamespace::text !~ '^"?(pg_|information_schema"?$)';
END
$$;
COMMENT ON FUNCTION snowflake_internal_is_user_schema(oid) IS
    'internal: whether a schema is neither the system''s nor another connection''s';

CREATE FUNCTION snowflake_internal_identity(class oid, obj oid) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN coalesce(
        (SELECT r.ev_class::regclass::text FROM pg_rewrite r
         WHERE r.tableoid = class AND r.oid = obj AND r.ev_type = '1'),
        CASE class WHEN 'pg_attrdef'::regclass THEN 'default ' ELSE '' END ||
        (pg_identify_object(class, obj, 0)).identity);
END
$$;
COMMENT ON FUNCTION snowflake_internal_identity(oid, oid) IS
    'internal: an object as a warning names it; a view stands for its rule';

CREATE FUNCTION snowflake_internal_role_name(role oid) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN CASE role WHEN 0 THEN 'PUBLIC' ELSE role::regrole::text END;
END
$$;
COMMENT ON FUNCTION snowflake_internal_role_name(oid) IS
    'internal: a grantee as SQL names it';
