-- The public interface.  Programs depend on every line of this output, so a
-- line may be added but never changed.
\pset format unaligned
\pset tuples_only on

CREATE TEMP VIEW member AS
SELECT classid, objid, object.type, object.identity,
       object.identity LIKE 'public.snowflake\_internal\_%' AS is_internal
FROM pg_depend, pg_identify_object(classid, objid, 0) AS object
WHERE refclassid = 'pg_extension'::regclass AND deptype = 'e'
  AND refobjid = (SELECT oid FROM pg_extension WHERE extname = 'snowflake')
  -- Newer servers also list the types that come with a type or a view.
  AND NOT EXISTS (SELECT FROM pg_depend AS part
                  WHERE (part.classid, part.objid, part.deptype) = (pg_depend.classid, pg_depend.objid, 'i'));
CREATE TEMP VIEW routine AS
SELECT pg_proc.*, is_internal FROM member JOIN pg_proc ON (pg_proc.tableoid, oid) = (classid, objid);

SELECT format(E'%s(%s)\n    %s, volatility %s, parallel %s%s', proname, pg_get_function_arguments(oid),
              pg_get_function_result(oid), provolatile, proparallel,
              CASE WHEN proisstrict THEN ', strict' END)
FROM routine WHERE NOT is_internal ORDER BY proname, pronargs;

SELECT type, identity,
       (SELECT string_agg(attname || ' ' || atttypid::regtype, ', ' ORDER BY attnum)
        FROM pg_attribute WHERE attrelid = to_regclass(identity) AND attnum > 0 AND type <> 'sequence')
FROM member WHERE NOT is_internal AND type <> 'function' ORDER BY identity COLLATE "C";

SELECT relname, grantee::regrole, privilege_type
FROM member JOIN pg_class ON (pg_class.tableoid, oid) = (classid, objid), aclexplode(relacl)
WHERE grantee <> relowner ORDER BY 1;

SELECT extrelocatable, extconfig IS NULL AS dumps_nothing, trusted, requires IS NULL AS stands_alone
FROM pg_extension JOIN pg_available_extension_versions ON (name, version) = (extname, extversion)
WHERE extname = 'snowflake';

-- What holds for internal objects too.  Each list must be empty.
SELECT 'no comment', identity FROM member
WHERE NOT EXISTS (SELECT FROM pg_description WHERE (classoid, objoid) = (classid, objid));
SELECT 'not granted', proname FROM routine
WHERE NOT EXISTS (SELECT FROM aclexplode(proacl) WHERE grantee = 0);
SELECT 'security definer', proname FROM routine WHERE prosecdef;
SELECT 'open search_path', proname FROM routine
WHERE prolang <> (SELECT oid FROM pg_language WHERE lanname = 'c') AND prosqlbody IS NULL
  AND 'search_path=pg_catalog, pg_temp' <> ALL (coalesce(proconfig, '{}'));
