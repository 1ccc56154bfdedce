-- Key conversion: the statements of a conversion, in the order that they run.

CREATE TYPE snowflake_internal_step AS (
    kind text,                  -- the public kinds, and "lock" and "progress"
    object text,
    detail text
);
COMMENT ON TYPE snowflake_internal_step IS
    'internal: one row of the plan of a key conversion';

CREATE TYPE snowflake_internal_conversion AS (
    request snowflake_internal_request,
    scope snowflake_internal_column[],
    keys snowflake_internal_column[],
    other_counters snowflake_internal_column[],
    carriers snowflake_internal_column[],
    widened snowflake_internal_column[],
    dependents snowflake_internal_dependent[],
    routines snowflake_internal_routine[],
    sequences snowflake_internal_sequence[]
);
COMMENT ON TYPE snowflake_internal_conversion IS
    'internal: all that a key conversion has found in the catalogs';

CREATE FUNCTION snowflake_internal_foreign_keys(job snowflake_internal_conversion)
RETURNS SETOF pg_constraint
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT c.*
    FROM unnest(job.dependents) d JOIN pg_constraint c ON c.oid = d.obj
    WHERE d.kind IN ('foreign key', 'part')
$$;
COMMENT ON FUNCTION snowflake_internal_foreign_keys(snowflake_internal_conversion) IS
    'internal: the foreign keys that a conversion rebuilds';

CREATE FUNCTION snowflake_internal_altered_relations(job snowflake_internal_conversion)
RETURNS SETOF oid
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT c.rel FROM unnest(job.keys || job.widened) c
    UNION
    SELECT d.rel FROM unnest(job.dependents) d WHERE d.rel IS NOT NULL
$$;
COMMENT ON FUNCTION snowflake_internal_altered_relations(snowflake_internal_conversion) IS
    'internal: the tables and views that a conversion changes';

-- A table that is only referred to may be someone else's; DDL locks that one.
CREATE FUNCTION snowflake_internal_locked_relations(job snowflake_internal_conversion)
RETURNS SETOF pg_class
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT c.*
    FROM (SELECT @extschema@.snowflake_internal_altered_relations(job)
          UNION
          SELECT fk.confrelid FROM @extschema@.snowflake_internal_foreign_keys(job) fk) r (oid)
    JOIN pg_class c ON c.oid = r.oid
    WHERE pg_has_role(c.relowner, 'USAGE')
$$;
COMMENT ON FUNCTION snowflake_internal_locked_relations(snowflake_internal_conversion) IS
    'internal: the tables and views that a conversion locks before it starts';

-- Queries lock a view before its tables and a parent before its children, so
-- we do too.  LOCK TABLE would take all of a view's tables with it, and refuses
-- materialized views and foreign tables; giving a relation to its own owner
-- takes the same lock and changes nothing.
CREATE FUNCTION snowflake_internal_lock_steps(job snowflake_internal_conversion)
RETURNS SETOF snowflake_internal_step
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT 'lock', c.oid::regclass::text,
           CASE WHEN c.relkind IN ('r', 'p')
                THEN format('LOCK TABLE ONLY %s IN ACCESS EXCLUSIVE MODE', c.oid::regclass)
                ELSE format('ALTER TABLE %s OWNER TO %s', c.oid::regclass, c.relowner::regrole) END
    FROM @extschema@.snowflake_internal_locked_relations(job) c
    LEFT JOIN unnest(job.dependents) v ON v.obj = c.oid AND v.kind IN ('view', 'materialized view')
    ORDER BY c.relkind <> 'v', v.depth DESC NULLS LAST,
             cardinality(@extschema@.snowflake_internal_ancestors(c.oid)), c.oid
$$;
COMMENT ON FUNCTION snowflake_internal_lock_steps(snowflake_internal_conversion) IS
    'internal: the locks of a conversion, in their fixed order';

-- Adding a foreign key checks it with an ordinary query, from which forced row
-- security would hide rows.
CREATE FUNCTION snowflake_internal_row_security_steps(job snowflake_internal_conversion, action text)
RETURNS SETOF snowflake_internal_step
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT 'statement', c.oid::regclass::text,
           format('ALTER TABLE ONLY %s %s ROW LEVEL SECURITY', c.oid::regclass, action)
    FROM pg_class c
    WHERE c.relforcerowsecurity AND pg_has_role(c.relowner, 'USAGE')
      AND c.oid IN (SELECT unnest(ARRAY[fk.conrelid, fk.confrelid])
                    FROM @extschema@.snowflake_internal_foreign_keys(job) fk)
    ORDER BY c.oid::regclass::text COLLATE "C"
$$;
COMMENT ON FUNCTION snowflake_internal_row_security_steps(snowflake_internal_conversion, text) IS
    'internal: the statements that lift or restore forced row security';

-- Dropping goes backwards through this order.  Children come before parents
-- because a parent's constraint adopts one that it finds in a child.
CREATE FUNCTION snowflake_internal_in_creation_order(dependents snowflake_internal_dependent[])
RETURNS snowflake_internal_dependent[]
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT ARRAY(
        SELECT d FROM unnest(dependents) d
        ORDER BY CASE WHEN d.kind <> 'foreign key' THEN d.depth END NULLS LAST,
                 cardinality(@extschema@.snowflake_internal_ancestors(d.rel)) DESC,
                 d.sub, d.kind COLLATE "C", d.identity COLLATE "C")
$$;
COMMENT ON FUNCTION snowflake_internal_in_creation_order(snowflake_internal_dependent[]) IS
    'internal: dependents sorted so that each follows all that it needs';

CREATE FUNCTION snowflake_internal_drop_steps(job snowflake_internal_conversion)
RETURNS SETOF snowflake_internal_step
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    -- Another key may draw from an identity's sequence, and must let go of it first.
    SELECT 'statement', k.label, format('ALTER TABLE ONLY %s ALTER COLUMN %I DROP DEFAULT', k.rel::regclass, k.name)
    FROM unnest(job.keys) k
    JOIN pg_attrdef ad ON ad.adrelid = k.rel AND ad.adnum = k.num
    CROSS JOIN @extschema@.snowflake_internal_links_from(ad.tableoid, ad.oid) d
    WHERE d.refclassid = 'pg_class'::regclass
      AND (d.refobjid IN (SELECT s.oid FROM unnest(job.sequences) s WHERE s.is_identity)) IS TRUE
    UNION ALL
    -- The partitions of an identity column may be marked too, but own no sequence.
    SELECT 'statement', k.label, format('ALTER TABLE %s ALTER COLUMN %I DROP IDENTITY', k.rel::regclass, k.name)
    FROM unnest(job.keys) k, @extschema@.snowflake_internal_links_to_column(k.rel, k.num) d
    WHERE d.classid = 'pg_class'::regclass AND d.deptype = 'i'
    UNION ALL
    (SELECT 'statement', d.identity, d.drop_sql
     FROM unnest(job.dependents) WITH ORDINALITY d
     WHERE d.drop_sql IS NOT NULL
     ORDER BY d.ordinality DESC)
$$;
COMMENT ON FUNCTION snowflake_internal_drop_steps(snowflake_internal_conversion) IS
    'internal: the statements that drop identities and dependents';

-- A domain cannot change its base type, so its rules move to the column.
CREATE FUNCTION snowflake_internal_domain_clauses(col snowflake_internal_column) RETURNS text[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF col.type = col.base_type THEN
        RETURN '{}';
    END IF;
    RETURN ARRAY(
        SELECT format('ALTER COLUMN %I SET NOT NULL', col.name)
        FROM pg_type t
        WHERE t.oid = ANY (@extschema@.snowflake_internal_type_chain(col.type))
        HAVING bool_or(t.typnotnull)
        UNION ALL
        SELECT format('ALTER COLUMN %I SET DEFAULT %s', col.name, col.default_sql)
        FROM pg_attribute a
        WHERE a.attrelid = col.rel AND a.attnum = col.num AND NOT a.atthasdef AND col.default_sql IS NOT NULL);
END
$$;
COMMENT ON FUNCTION snowflake_internal_domain_clauses(snowflake_internal_column) IS
    'internal: the clauses that give a column the NOT NULL and the default of the domain that it loses';

-- All of a table's changes share one ALTER TABLE, so that it is rewritten once.
CREATE FUNCTION snowflake_internal_widen_steps(job snowflake_internal_conversion)
RETURNS SETOF snowflake_internal_step
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    WITH readded AS (
        SELECT d.rel, d.sub, d.create_sql FROM unnest(job.dependents) d WHERE d.kind = 'generated column'
    ), change (rel, pass, num, clauses) AS (
        SELECT w.rel, 1, w.num, ARRAY[format('ALTER COLUMN %I TYPE %s', w.name, w.wide_type)]
        FROM unnest(job.widened) w
        WHERE NOT w.is_inherited AND (w.rel, w.num) NOT IN (SELECT r.rel, r.sub FROM readded r)
        UNION ALL
        SELECT r.rel, 2, r.sub, r.create_sql FROM readded r
        UNION ALL
        SELECT w.rel, 3, w.num, @extschema@.snowflake_internal_domain_clauses(w) || ARRAY(
            SELECT format('ALTER COLUMN %I %s', w.name, unnest(@extschema@.snowflake_internal_storage_clauses(a)))
            FROM pg_attribute a WHERE w.wide_type = 'bigint[]' AND a.attrelid = w.rel AND a.attnum = w.num)
        FROM unnest(job.widened) w WHERE NOT w.is_inherited
        UNION ALL
        SELECT k.rel, 4, k.num, '{}' FROM unnest(job.keys) k WHERE NOT k.is_inherited
    ), altered AS (
        SELECT c.rel::regclass::text AS name,
               string_agg(clause.sql, ', ' ORDER BY c.pass, c.num, clause.n) AS clauses,
               count(*) OVER () AS total,
               row_number() OVER (ORDER BY cardinality(@extschema@.snowflake_internal_ancestors(c.rel)),
                                           c.rel::regclass::text COLLATE "C") AS n
        FROM change c LEFT JOIN unnest(c.clauses) WITH ORDINALITY clause (sql, n) ON true
        GROUP BY c.rel
        HAVING count(clause.sql) > 0 OR bool_or(c.pass = 4)
    )
    SELECT step.kind, t.name, step.detail
    FROM altered t, LATERAL (VALUES
        (1, 'progress', format('converting table %s (%s of %s)', t.name, t.n, t.total)),
        (2, 'statement', 'ALTER TABLE ' || t.name || ' ' || t.clauses)) step (n, kind, detail)
    WHERE step.detail IS NOT NULL
    ORDER BY t.n, step.n
$$;
COMMENT ON FUNCTION snowflake_internal_widen_steps(snowflake_internal_conversion) IS
    'internal: the statements that widen the columns, one for each table';

CREATE FUNCTION snowflake_internal_create_steps(job snowflake_internal_conversion, foreign_keys boolean)
RETURNS SETOF snowflake_internal_step
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT 'statement', d.identity, s.sql
    FROM unnest(job.dependents) WITH ORDINALITY d,
         unnest(d.create_sql || CASE WHEN d.owner IS NOT NULL AND d.nsp IS NOT NULL THEN
            ARRAY[format('ALTER %s %s OWNER TO %s', replace(upper(d.kind), ' OBJECT', ''),
                         d.identity, d.owner::regrole)] END) WITH ORDINALITY s (sql, n)
    WHERE d.kind <> 'generated column' AND (d.kind = 'foreign key') = foreign_keys
    ORDER BY d.ordinality, s.n
$$;
COMMENT ON FUNCTION snowflake_internal_create_steps(snowflake_internal_conversion, boolean) IS
    'internal: the statements that create the foreign keys, or all other dependents';

-- A sequence that stays must not stay attached: clients that find one behind a
-- column draw from it and never ask for the default.
CREATE FUNCTION snowflake_internal_generator_steps(job snowflake_internal_conversion)
RETURNS SETOF snowflake_internal_step
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT 'statement', k.label,
           format('ALTER TABLE ONLY %s ALTER COLUMN %I SET DEFAULT %s.%I(%s)', k.rel::regclass, k.name,
                  '@extschema@', (job.request).generator,
                  quote_literal(nullif((job.request).layout::text, 'twitter')) || '::@extschema@.snowflake_layout')
    FROM unnest(job.keys) k
    UNION ALL
    SELECT 'statement', s.oid::regclass::text,
           format(CASE WHEN s.users IS NULL THEN 'DROP SEQUENCE %s' ELSE 'ALTER SEQUENCE %s OWNED BY NONE' END,
                  s.oid::regclass)
    FROM unnest(job.sequences) s
    WHERE NOT s.is_identity
      AND (s.is_owned_by_key OR
           (s.users IS NULL AND (SELECT pg_has_role(c.relowner, 'USAGE') FROM pg_class c WHERE c.oid = s.oid)))
$$;
COMMENT ON FUNCTION snowflake_internal_generator_steps(snowflake_internal_conversion) IS
    'internal: the statements that put the generator in the place of the sequences';

CREATE FUNCTION snowflake_internal_statement_steps(job snowflake_internal_conversion)
RETURNS SETOF snowflake_internal_step
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN QUERY SELECT * FROM @extschema@.snowflake_internal_drop_steps(job);
    RETURN QUERY SELECT * FROM @extschema@.snowflake_internal_widen_steps(job);
    RETURN QUERY SELECT * FROM @extschema@.snowflake_internal_create_steps(job, false);

    -- Only now can the server choose names that no rebuilt constraint has.
    RETURN QUERY
    SELECT 'statement', w.label, format('ALTER TABLE %s ADD CHECK (%s)%s', w.rel::regclass, c.expression,
                                        CASE WHEN NOT c.is_valid THEN ' NOT VALID' END)
    FROM unnest(job.widened) w, @extschema@.snowflake_internal_domain_checks(w) c
    WHERE NOT w.is_inherited;

    RETURN QUERY SELECT * FROM @extschema@.snowflake_internal_generator_steps(job);
    RETURN QUERY
    SELECT 'statement', d.identity, @extschema@.snowflake_internal_settings(d) FROM unnest(job.dependents) d;

    -- Before the foreign keys, whose checks are joins that need a good plan.
    -- ANALYZE of a partitioned table covers its partitions.
    RETURN QUERY
    SELECT 'statement', c.oid::regclass::text, format('ANALYZE %s', c.oid::regclass)
    FROM pg_class c
    WHERE c.oid IN (SELECT w.rel FROM unnest(job.widened) w) AND c.relkind <> 'f' AND NOT c.relispartition
    ORDER BY c.oid::regclass::text COLLATE "C";

    RETURN QUERY SELECT * FROM @extschema@.snowflake_internal_row_security_steps(job, 'NO FORCE');
    RETURN QUERY SELECT * FROM @extschema@.snowflake_internal_create_steps(job, true);
    RETURN QUERY SELECT * FROM @extschema@.snowflake_internal_row_security_steps(job, 'FORCE');

    RETURN QUERY SELECT 'statement', * FROM @extschema@.snowflake_internal_annotations(job.dependents);
    RETURN QUERY
    SELECT 'statement', d.identity, CASE WHEN g.other_grantor IS NULL THEN g.statement ELSE
        @extschema@.snowflake_internal_under_setting('role', pg_get_userbyid(g.other_grantor)::text, g.statement) END
    FROM unnest(job.dependents) d, @extschema@.snowflake_internal_grants(d) g;

    -- Last, when the owners can again read all that their queries need.
    RETURN QUERY
    SELECT 'statement', d.identity, unnest(ARRAY['REFRESH MATERIALIZED VIEW ', 'ANALYZE ']) || d.identity
    FROM unnest(job.dependents) d
    WHERE d.kind = 'materialized view' AND (SELECT c.relispopulated FROM pg_class c WHERE c.oid = d.obj);
END
$$;
COMMENT ON FUNCTION snowflake_internal_statement_steps(snowflake_internal_conversion) IS
    'internal: all the statements of a conversion';
