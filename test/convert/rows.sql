-- A digest of the rows of each table, whatever the order of its columns.  Views
-- are only counted: what an unordered aggregate gives depends on the plan.
SET jit = off;
SELECT format('SELECT %L, count(*), %s FROM %s t', oid::regclass,
              CASE relkind WHEN 'v' THEN 'NULL' ELSE 'sum(hashtextextended(to_jsonb(t)::text, 0))' END,
              oid::regclass)
FROM pg_class
WHERE relkind IN ('r', 'v', 'm') AND relispopulated
  AND relnamespace::regnamespace::text !~ '^(pg_|information_schema)' AND relname !~ '^snowflake_'
ORDER BY oid::regclass::text COLLATE "C" \gexec
