-- Copies one row in each table, parents first, with a new key and with each
-- reference pointing at its parent's new row.  Prints how many tables then
-- have a row with an ID in every column of their primary and foreign keys.
CREATE TEMPORARY VIEW reference AS
SELECT DISTINCT coalesce(pg_partition_root(conrelid), conrelid) AS child, own.attname AS child_column,
       confrelid::regclass AS parent, theirs.attname AS parent_column
FROM pg_constraint
JOIN pg_attribute own ON (own.attrelid, own.attnum) = (conrelid, conkey[1])
JOIN pg_attribute theirs ON (theirs.attrelid, theirs.attnum) = (confrelid, confkey[1])
WHERE contype = 'f';

CREATE TEMPORARY VIEW copied_column AS
SELECT c.oid::regclass AS rel, attname, r.parent, r.parent_column,
       pg_get_expr(adbin, adrelid) IS NOT DISTINCT FROM 'snowflake_id()' AS is_key,
       EXISTS (SELECT FROM pg_index
               WHERE indrelid = c.oid AND indisunique AND indkey::text = attnum::text) AS is_unique
FROM pg_class c
JOIN pg_attribute ON attrelid = c.oid AND attnum > 0 AND NOT attisdropped
LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
LEFT JOIN reference r ON (r.child, r.child_column) = (c.oid, attname)
WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'p') AND NOT relispartition;

-- Twice over, so that the second row of a table can refer to its first.
WITH RECURSIVE level (rel, n) AS (
    SELECT rel, 0 FROM copied_column
    UNION
    SELECT child, n + 1 FROM level JOIN reference ON parent = rel AND child <> rel
)
SELECT format('INSERT INTO %s (%s) SELECT %s FROM %1$s LIMIT 1', rel, string_agg(quote_ident(attname), ', '),
              string_agg(CASE WHEN parent IS NOT NULL THEN format('(SELECT max(%I) FROM %s)', parent_column, parent)
                              WHEN is_unique THEN 'snowflake_id()'
                              ELSE quote_ident(attname) END, ', '))
FROM copied_column, generate_series(1, 2) round
WHERE NOT is_key
GROUP BY round, rel
ORDER BY round, (SELECT max(n) FROM level WHERE level.rel = copied_column.rel) \gexec

SELECT 'SELECT count(*) FROM (' || string_agg(query, ' UNION ALL ') || ') t'
FROM (SELECT format('(SELECT FROM %s WHERE %s LIMIT 1)', rel, string_agg(format('%I > 2 ^ 32', attname), ' AND '))
      FROM copied_column WHERE is_key OR parent IS NOT NULL GROUP BY rel) q (query) \gexec
