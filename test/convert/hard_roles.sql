-- The roles and the tablespace that hard_schema.sql needs, once for a cluster.
CREATE ROLE report_owner;
CREATE ROLE granter;
CREATE ROLE reader;
CREATE ROLE stranger;
CREATE ROLE app_owner LOGIN IN ROLE report_owner, granter;

SET allow_in_place_tablespaces = on;
CREATE TABLESPACE spare LOCATION '';
GRANT CREATE ON TABLESPACE spare TO PUBLIC;
