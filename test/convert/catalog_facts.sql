-- What pg_dump leaves out: the copies of constraints and triggers in partitions
-- and children, their comments, and the state of indexes and materialized views.
SELECT fact FROM (
    SELECT conrelid, concat_ws(' ', conname, contype, convalidated, conislocal, coninhcount, conparentid <> 0,
                               obj_description(oid, 'pg_constraint'))
    FROM pg_constraint c
    -- The server names the parts of a foreign key to a partitioned table itself.
    WHERE NOT EXISTS (SELECT FROM pg_constraint p WHERE p.oid = c.conparentid AND p.conrelid = c.conrelid)
    UNION ALL
    SELECT tgrelid, concat_ws(' ', tgname, tgenabled, obj_description(oid, 'pg_trigger'))
    FROM pg_trigger WHERE NOT tgisinternal
    UNION ALL
    SELECT indexrelid, concat_ws(' ', indisvalid, indisclustered, indisreplident) FROM pg_index
    UNION ALL
    SELECT oid, concat_ws(' ', relkind, relispopulated, relreplident) FROM pg_class
    UNION ALL
    SELECT attrelid, concat_ws(' ', attname, atttypid::regtype, attislocal, attinhcount, attnotnull, attidentity)
    FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
    WHERE attnum > 0 AND NOT attisdropped AND c.relkind NOT IN ('i', 'I')
) f (rel, what)
JOIN pg_class c ON c.oid = f.rel,
LATERAL concat(c.oid::regclass, ': ', what) fact
WHERE c.relnamespace::regnamespace::text !~ '^(pg_|information_schema)'
ORDER BY fact COLLATE "C";
