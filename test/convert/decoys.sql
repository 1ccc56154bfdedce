-- Plants, in the extension's schema "ext", an overload of each internal
-- function for each argument type that a careless call could pass instead.
-- A call that does not match its function exactly runs one of them, and fails.
SELECT DISTINCT format('CREATE FUNCTION ext.%I(%s) RETURNS boolean LANGUAGE plpgsql AS %L', p.proname,
                       array_to_string(types[:n - 1] || near || types[n + 1:], ', '),
                       'BEGIN RAISE ''captured''; END')
FROM pg_proc p,
     LATERAL (SELECT ARRAY(SELECT unnest(p.proargtypes::oid[]::regtype[]))) a (types),
     generate_subscripts(types, 1) n,
     (VALUES ('{oid,regclass,regtype,regnamespace,regrole,regproc}'::regtype[]),
             ('{smallint,integer,bigint,oid}'),
             ('{text,name}'),
             ('{text[],name[],oid[],regtype[]}')) kin (group_of),
     unnest(group_of) near
WHERE p.pronamespace = 'ext'::regnamespace AND p.proname LIKE 'snowflake\_internal\_%'
  AND types[n] = ANY (group_of) AND near <> types[n] \gexec

-- And the same for composite arguments, which a bare ROW() would pass as record.
SELECT DISTINCT format('CREATE FUNCTION ext.%I(%s) RETURNS boolean LANGUAGE plpgsql AS %L', p.proname,
                       array_to_string(types[:n - 1] || 'record'::regtype || types[n + 1:], ', '),
                       'BEGIN RAISE ''captured''; END')
FROM pg_proc p,
     LATERAL (SELECT ARRAY(SELECT unnest(p.proargtypes::oid[]::regtype[]))) a (types),
     generate_subscripts(types, 1) n
WHERE p.pronamespace = 'ext'::regnamespace AND p.proname LIKE 'snowflake\_internal\_%'
  AND (SELECT t.typtype FROM pg_type t WHERE t.oid = types[n]) = 'c' \gexec

-- Temporary tables and types come before pg_catalog unless a path says otherwise.
CREATE TEMPORARY TABLE pg_class ();
CREATE TEMPORARY TABLE pg_depend ();
CREATE TEMPORARY TABLE pg_attribute ();
CREATE TEMPORARY TABLE regclass ();
