-- Procedures that fill a schema with functions and operators which fail when
-- called.  Each resembles something that the extension uses, closely enough to
-- be chosen in its place by a careless call.

-- The decoys must not catch the procedures that make them.
SET search_path = pg_catalog;

CREATE PROCEDURE pg_temp.decoy(name name, arguments regtype[]) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('CREATE FUNCTION public.%I(%s) RETURNS boolean LANGUAGE plpgsql AS %L',
                   name, array_to_string(arguments, ', '),
                   format('BEGIN RAISE %L; END', 'captured by ' || name));
EXCEPTION WHEN duplicate_function OR feature_not_supported OR invalid_function_definition THEN
    NULL;
END $$;

CREATE TEMP TABLE common_type AS
SELECT unnest('{text, name, oid, regclass, regtype, regprocedure, regnamespace, smallint, integer, bigint,
                text[], name[], oid[], smallint[], \"char\"}'::regtype[]) AS type;

-- For each function whose name matches, one decoy per argument and other type.
CREATE PROCEDURE pg_temp.decoy_overloads(pattern text) LANGUAGE plpgsql AS $$
DECLARE
    found record;
BEGIN
    FOR found IN
        SELECT DISTINCT proname, types[:n - 1] || type || types[n + 1:] AS arguments
        FROM pg_proc, CAST(string_to_array(proargtypes::text, ' ') AS oid[]) AS oids,
             CAST(oids AS regtype[]) AS types, generate_series(1, pronargs) AS n, common_type
        WHERE proname ~ pattern AND type <> types[n]
    LOOP
        CALL pg_temp.decoy(found.proname, found.arguments);
    END LOOP;
END $$;

CREATE PROCEDURE pg_temp.decoy_operators() LANGUAGE plpgsql AS $$
DECLARE
    pair record;
    operator text;
BEGIN
    FOR pair IN SELECT l.type AS l, r.type AS r FROM common_type AS l, common_type AS r LOOP
        CALL pg_temp.decoy('decoy_operator', ARRAY[pair.l, pair.r]);
        FOREACH operator IN ARRAY '{=, <>, <, >=, ||}'::text[] LOOP
            EXECUTE format('CREATE OPERATOR public.%s (FUNCTION = public.decoy_operator, '
                           'LEFTARG = %s, RIGHTARG = %s)', operator, pair.l, pair.r);
        END LOOP;
    END LOOP;
END $$;
