-- Key conversion: what may go wrong afterwards, which the caller must accept
-- with "force".  The warnings that rest on guesses are in 57_convert_guesses.sql.

CREATE FUNCTION snowflake_internal_counter_warnings(job snowflake_internal_conversion)
RETURNS SETOF snowflake_internal_step
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT 'warning', c.label,
           'The column counts, but is no key; people may read its numbers. It is converted only with force. '
           'To leave it out, name the key columns one by one.'
    FROM @extschema@.snowflake_internal_topmost(job.other_counters) c
    UNION ALL
    SELECT 'warning', c.label,
           format('The key is left alone, because %s is no plain counter of an integer type. '
                  'To convert it, make it an integer and name it.', c.default_sql)
    FROM @extschema@.snowflake_internal_topmost(job.scope) c
    WHERE c.default_sql ~ '\mnextval\(' AND NOT c.is_counter AND (job.request).col IS NULL
      AND @extschema@.snowflake_internal_identifies_rows(c)
$$;
COMMENT ON FUNCTION snowflake_internal_counter_warnings(snowflake_internal_conversion) IS
    'internal: the counters that are no key, and the keys that are no plain counter';

CREATE FUNCTION snowflake_internal_column_warnings(job snowflake_internal_conversion)
RETURNS TABLE (object text, detail text)
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT k.label, format('The default %s will be replaced. Check that nothing counts on it.', k.default_sql)
    FROM @extschema@.snowflake_internal_topmost(job.keys) k
    WHERE NOT k.is_counter AND k.default_sql IS NOT NULL
    UNION ALL
    SELECT k.label, format('The column refers to %s, where a generated ID will not be found. '
                           'Drop its default instead, if rows always bring their own value.', fk.confrelid::regclass)
    FROM unnest(job.keys) k JOIN pg_constraint fk ON fk.conrelid = k.rel
    WHERE fk.contype = 'f' AND fk.conparentid = 0 AND k.num = ANY (fk.conkey) AND fk.confrelid <> k.rel
    UNION ALL
    SELECT d.identity, format('The generated column has to be added again, so it becomes the last column%s. '
                              'Check code that counts on the order of the columns.',
                              ', and ' || @extschema@.snowflake_internal_wide_type(a.atttypid))
    FROM unnest(job.dependents) d JOIN pg_attribute a ON a.attrelid = d.obj AND a.attnum = d.sub
    WHERE d.kind = 'generated column' AND d.drop_sql IS NOT NULL
    UNION ALL
    SELECT c.label, 'The column is in a foreign table. Widen it on the remote server too.'
    FROM unnest(job.widened) c JOIN pg_class t ON t.oid = c.rel
    WHERE t.relkind = 'f'
$$;
COMMENT ON FUNCTION snowflake_internal_column_warnings(snowflake_internal_conversion) IS
    'internal: the columns that end up otherwise than the caller may think';

-- Another table's default may go on counting.  Anything else that draws from
-- the sequence most likely does so for the key.
CREATE FUNCTION snowflake_internal_sequence_warnings(job snowflake_internal_conversion)
RETURNS TABLE (object text, detail text)
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT u.identity,
           format('It uses sequence %s, which %s. Use the column''s default, or %s().', s.oid::regclass,
                  CASE WHEN s.is_identity THEN 'will be dropped' ELSE 'will no longer number the key' END,
                  (job.request).generator)
    FROM unnest(job.sequences) s, unnest(s.users) u
    LEFT JOIN pg_attrdef ad ON u.class = ad.tableoid AND ad.oid = u.obj
    LEFT JOIN pg_class t ON t.oid = ad.adrelid
    WHERE u.class IN ('pg_proc'::regclass, 'pg_rewrite'::regclass) OR t.relkind = 'v'
       OR (s.is_identity AND NOT u.is_declared)
$$;
COMMENT ON FUNCTION snowflake_internal_sequence_warnings(snowflake_internal_conversion) IS
    'internal: the functions, views and rules that use an old sequence';

CREATE FUNCTION snowflake_internal_publication_warnings(job snowflake_internal_conversion)
RETURNS TABLE (object text, detail text)
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT t.relid::regclass::text,
           format('The table is in publication %s, which carries no change of type. '
                  'Convert every subscriber first, or replication stops at the first ID.',
                  string_agg(quote_ident(p.pubname), ', ' ORDER BY p.pubname))
    FROM pg_publication p, pg_get_publication_tables(p.pubname::text) t
    WHERE t.relid IN (SELECT c.rel FROM unnest(job.carriers) c)
    GROUP BY t.relid
$$;
COMMENT ON FUNCTION snowflake_internal_publication_warnings(snowflake_internal_conversion) IS
    'internal: the tables whose subscribers will be sent IDs';

-- Every object that is dropped or made keeps a lock until the commit.  A rewrite
-- makes a new table with two types, and new indexes and TOAST relations; a
-- foreign key is an old and a new constraint, and four old triggers.
CREATE FUNCTION snowflake_internal_locks_needed(job snowflake_internal_conversion) RETURNS bigint
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT (SELECT count(*) FROM @extschema@.snowflake_internal_altered_relations(job))
         + (SELECT coalesce(sum(3 + CASE WHEN t.reltoastrelid <> 0 THEN 4 ELSE 0 END +
                                (SELECT count(*) FROM pg_index i WHERE i.indrelid = t.oid)), 0)::bigint
            FROM pg_class t WHERE t.oid IN (SELECT c.rel FROM unnest(job.widened) c))
         + (SELECT coalesce(sum(CASE WHEN d.kind IN ('foreign key', 'part') THEN 6 ELSE 2 END), 0)
            FROM unnest(job.dependents) d)
         + 3 * cardinality(job.keys)
$$;
COMMENT ON FUNCTION snowflake_internal_locks_needed(snowflake_internal_conversion) IS
    'internal: about how many locks a conversion holds at its end';

CREATE FUNCTION snowflake_internal_lock_table_warnings(job snowflake_internal_conversion)
RETURNS TABLE (object text, detail text)
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT 'max_locks_per_transaction',
           format('The conversion takes about %s locks, and the server is sure of room for only %s. '
                  'Raise the setting to %s and restart, or convert one table at a time.',
                  needed, per_transaction * transactions, 2 * needed / transactions + 1)
    FROM @extschema@.snowflake_internal_locks_needed(job) needed,
         LATERAL (SELECT current_setting('max_locks_per_transaction')::bigint,
                         current_setting('max_connections')::bigint +
                         current_setting('max_prepared_transactions')::bigint) room (per_transaction, transactions)
    WHERE needed > per_transaction * transactions
$$;
COMMENT ON FUNCTION snowflake_internal_lock_table_warnings(snowflake_internal_conversion) IS
    'internal: whether the server''s lock table may be too small for a conversion';

CREATE FUNCTION snowflake_internal_warnings(job snowflake_internal_conversion)
RETURNS SETOF snowflake_internal_step
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT * FROM @extschema@.snowflake_internal_counter_warnings(job)
    UNION ALL
    SELECT 'warning', * FROM @extschema@.snowflake_internal_column_warnings(job)
    UNION ALL
    SELECT 'warning', * FROM @extschema@.snowflake_internal_sequence_warnings(job)
    UNION ALL
    SELECT 'warning', * FROM @extschema@.snowflake_internal_publication_warnings(job)
    UNION ALL
    SELECT 'warning', * FROM @extschema@.snowflake_internal_lock_table_warnings(job)
    UNION ALL
    SELECT 'warning', * FROM @extschema@.snowflake_internal_undeclared_references(job)
    UNION ALL
    SELECT 'warning', * FROM @extschema@.snowflake_internal_routine_guesses(job)
    UNION ALL
    SELECT 'warning', * FROM @extschema@.snowflake_internal_narrowing_casts(job)
$$;
COMMENT ON FUNCTION snowflake_internal_warnings(snowflake_internal_conversion) IS
    'internal: all the warnings of a conversion';
