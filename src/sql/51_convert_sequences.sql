-- Key conversion: the sequences that the keys leave behind, and who still
-- uses them.

CREATE TYPE snowflake_internal_routine AS (
    oid oid,
    words text[]                -- of its body
);
COMMENT ON TYPE snowflake_internal_routine IS
    'internal: a user''s function or procedure, as key conversion sees it';

CREATE TYPE snowflake_internal_sequence_user AS (
    class oid,
    obj oid,
    identity text,
    is_declared boolean         -- in pg_depend, and not just by name
);
COMMENT ON TYPE snowflake_internal_sequence_user IS
    'internal: an object other than the keys that uses an old sequence';

CREATE TYPE snowflake_internal_sequence AS (
    oid oid,
    is_identity boolean,
    is_owned_by_key boolean,
    users snowflake_internal_sequence_user[]    -- NULL for none
);
COMMENT ON TYPE snowflake_internal_sequence IS
    'internal: a sequence that a key used before its conversion';

CREATE FUNCTION snowflake_internal_find_routines() RETURNS snowflake_internal_routine[]
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT ARRAY(
        SELECT ROW(p.oid, @extschema@.snowflake_internal_words(
                       coalesce(pg_get_function_sqlbody(p.oid), p.prosrc))
                  )::@extschema@.snowflake_internal_routine
        FROM pg_namespace n
        JOIN pg_proc p ON p.pronamespace = n.oid
        WHERE @extschema@.snowflake_internal_is_user_schema(n.oid)
          AND p.oid NOT IN (SELECT d.objid FROM pg_depend d
                            WHERE d.classid = 'pg_proc'::regclass AND d.deptype IN ('e', 'i')))
$$;
COMMENT ON FUNCTION snowflake_internal_find_routines() IS
    'internal: the functions and procedures that users wrote';

CREATE FUNCTION snowflake_internal_find_sequences(
    keys snowflake_internal_column[], routines snowflake_internal_routine[])
RETURNS snowflake_internal_sequence[]
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    WITH key_default AS (
        SELECT ad.tableoid, ad.oid
        FROM unnest(keys) k JOIN pg_attrdef ad ON ad.adrelid = k.rel AND ad.adnum = k.num
    ), link (seq, deptype) AS (
        SELECT d.refobjid, d.deptype
        FROM key_default ad, @extschema@.snowflake_internal_links_from(ad.tableoid, ad.oid) d
        WHERE d.refclassid = 'pg_class'::regclass
        UNION ALL
        SELECT d.objid, d.deptype
        FROM unnest(keys) k, @extschema@.snowflake_internal_links_to_column(k.rel, k.num) d
        WHERE d.classid = 'pg_class'::regclass
    ), old AS (
        SELECT c.oid, c.relname, bool_or(l.deptype = 'i') AS is_identity,
               bool_or(l.deptype <> 'n') AS is_owned_by_key
        FROM link l JOIN pg_class c ON c.oid = l.seq AND c.relkind = 'S'
        GROUP BY c.oid, c.relname
    ), mention (word, class, obj) AS MATERIALIZED (
        -- Function bodies and nextval('s'::text) leave no trace in pg_depend.
        SELECT unnest(r.words), 'pg_proc'::regclass::oid, r.oid FROM unnest(routines) r
        UNION ALL
        SELECT unnest(@extschema@.snowflake_internal_words(source)), ad.tableoid, ad.oid
        FROM pg_attrdef ad, pg_get_expr(ad.adbin, ad.adrelid) source
        WHERE source LIKE '%::text)::regclass%'
    ), use (seq, class, obj, is_declared) AS (
        SELECT o.oid, m.class, m.obj, false
        FROM mention m JOIN old o ON lower(o.relname) = m.word
        WHERE (m.word IN (SELECT lower(relname) FROM old)) IS TRUE
        UNION
        SELECT o.oid, d.classid, d.objid, true
        FROM old o, @extschema@.snowflake_internal_links_to('pg_class'::regclass::oid, o.oid) d
        UNION
        SELECT o.oid, d.refclassid, d.refobjid, true
        FROM old o, @extschema@.snowflake_internal_links_from('pg_class'::regclass::oid, o.oid) d
        WHERE d.deptype = 'e' OR (d.deptype IN ('a', 'i') AND NOT o.is_owned_by_key)
    ), other_use AS (
        SELECT u.seq, array_agg(ROW(u.class, u.obj, @extschema@.snowflake_internal_identity(u.class, u.obj),
                                    u.is_declared)::@extschema@.snowflake_internal_sequence_user) AS users
        FROM use u
        WHERE u.class <> 'pg_attrdef'::regclass OR u.obj NOT IN (SELECT ad.oid FROM key_default ad)
        GROUP BY u.seq
    )
    SELECT ARRAY(
        SELECT ROW(o.oid, o.is_identity, o.is_owned_by_key, u.users)::@extschema@.snowflake_internal_sequence
        FROM old o LEFT JOIN other_use u ON u.seq = o.oid
        ORDER BY o.oid::regclass::text COLLATE "C")
$$;
COMMENT ON FUNCTION snowflake_internal_find_sequences(snowflake_internal_column[], snowflake_internal_routine[]) IS
    'internal: the sequences that the keys use or own';
