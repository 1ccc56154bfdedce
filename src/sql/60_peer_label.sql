
-- Speaking of a connection string without showing its password.
--
-- One slip moves a password into another field: libpq reads "user= password=x"
-- as a user named "password=x", and ends a URI's password at its first "@".  So
-- a label holds only the fields that tell servers apart, and a string that may
-- have slipped gets none.

CREATE FUNCTION snowflake_internal_peer_label(conninfo text) RETURNS text
    LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE
    SET search_path = pg_catalog, pg_temp
AS $body$
DECLARE
    shown CONSTANT text[] := '{service,host,hostaddr,port,dbname,user}';
    pair CONSTANT text :=
        $re$(\w+)\s*=\s*('(?:[^'\\]|\\.)*'|(?:[^\s'\\]|\\.)(?:[^\s\\]|\\.)*(?!\S)|$)$re$;
    host CONSTANT text := $re$(?:[\w.%-]*|\[[\w:.%]+\])(?::\d+)?$re$;
    -- Scheme, user, hosts with database, and options.
    uri CONSTANT text[] := regexp_match(conninfo,
        $re$^(postgres(?:ql)?://)(?:([\w.%-]*)(?::[^@/?]*)?@)?$re$
        || '(' || host || '(?:,' || host || $re$)*(?:/[\w.%-]*)?)(?:\?([^@]*))?$$re$);
    pairs text;
BEGIN
    IF uri IS NULL AND conninfo !~ format($re$^\s*(?:%s\s*)+$$re$, pair) THEN
        RETURN NULL;
    END IF;

    WITH option AS (
        SELECT field[1] AS key, field[2] AS value, position
        FROM regexp_matches(CASE WHEN uri IS NULL THEN conninfo ELSE uri[4] END,
                            CASE WHEN uri IS NULL THEN pair ELSE '([^&=]*)=([^&]*)' END, 'g')
             WITH ORDINALITY AS found (field, position))
    SELECT coalesce(string_agg(key || '=' || value, CASE WHEN uri IS NULL THEN ' ' ELSE '&' END
                               ORDER BY position) FILTER (WHERE key = ANY (shown)), '')
    INTO pairs
    FROM option
    HAVING count(*) FILTER (WHERE key !~ 'password$' AND value ~* '(password|pwd) *=|:.*@') = 0;

    IF uri IS NULL OR pairs IS NULL THEN
        RETURN pairs;
    END IF;
    RETURN concat(uri[1], uri[2] || '@', uri[3], '?' || nullif(pairs, ''));
END
$body$;
COMMENT ON FUNCTION snowflake_internal_peer_label(text) IS
    'internal: the harmless part of a connection string, or NULL if that is unclear';

-- libpq's complaints about syntax quote the string, so only those about the
-- network and the login are passed on.
CREATE FUNCTION snowflake_internal_peer_unreachable(target text, reason text) RETURNS text
    LANGUAGE sql STABLE STRICT PARALLEL SAFE
    SET search_path = pg_catalog, pg_temp
AS $$
    SELECT CASE
        WHEN reason ~ '^(connection to server|could not translate host name) '
             AND (EXISTS (SELECT FROM pg_foreign_server WHERE srvname = target)
                  OR @extschema@.snowflake_internal_peer_label(target) IS NOT NULL)
        THEN format('%s. Check that this peer is running and accepts this login.',
                    rtrim(regexp_replace(reason, $re$\s+(Is the server running [^?]*\?\s*)?$re$,
                                         ' ', 'g'), '. '))
        ELSE 'could not connect, for a reason that might quote a password. '
             'Check the connection options by trying them in psql.'
    END
$$;
COMMENT ON FUNCTION snowflake_internal_peer_unreachable(text, text) IS
    'internal: word a failure to connect, without a password';
