-- Privileges, the same whatever ALTER DEFAULT PRIVILEGES says.
--
-- PUBLIC holds one on every function and relation, because GRANT ... ON ALL in
-- a schema fails on an object on which the grantor holds none.  Functions that
-- need more check their caller themselves.

-- Until the script ends.  The schema's owner could offer a closer format().
SET LOCAL search_path = pg_catalog, pg_temp;

DO $$
DECLARE
    command text;
BEGIN
    FOR command IN
        WITH member AS (
            SELECT classid, objid
            FROM pg_depend
            WHERE refclassid = 'pg_extension'::regclass AND deptype = 'e'
              AND refobjid = (SELECT oid FROM pg_extension WHERE extname = 'snowflake'))
        SELECT format('GRANT EXECUTE ON FUNCTION %s TO PUBLIC', objid::regprocedure)
        FROM member
        WHERE classid = 'pg_proc'::regclass
        UNION ALL
        -- Nobody may be handed the right to move the horizon.
        SELECT format('REVOKE ALL ON %s FROM %s', objid::regclass,
                      coalesce(nullif(acl.grantee, 0)::regrole::text, 'PUBLIC'))
        FROM member JOIN pg_class ON classid = 'pg_class'::regclass AND pg_class.oid = objid,
             aclexplode(relacl) AS acl
        WHERE acl.grantee <> relowner
    LOOP
        EXECUTE command;
    END LOOP;
END
$$;

GRANT SELECT
    ON @extschema@.snowflake_horizon, @extschema@.snowflake_status, @extschema@.snowflake_backends
    TO PUBLIC;
GRANT USAGE ON TYPE @extschema@.snowflake_layout, @extschema@.snowflake_parts TO PUBLIC;
