-- Key conversion: searching, rewriting and running pieces of SQL text.

CREATE FUNCTION snowflake_internal_replace_in_code(source text, pattern text, replacement text)
RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN (
        SELECT string_agg(coalesce(m.part[1], regexp_replace(m.part[2], pattern, replacement, 'g')),
                          '' ORDER BY m.n)
        FROM regexp_matches(source, $re$('[^']*')|((?:"[^"]*"|[^'"])+)$re$, 'g')
             WITH ORDINALITY m (part, n));
END
$$;
COMMENT ON FUNCTION snowflake_internal_replace_in_code(text, text, text) IS
    'internal: regexp_replace on deparsed SQL, sparing its string literals';

CREATE FUNCTION snowflake_internal_names_pattern(names name[]) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN (
        SELECT '(?<![\w"])(?:' ||
               string_agg(regexp_replace(quote_ident(n), '[[:punct:]]', '\\\&', 'g'), '|') ||
               ')(?![\w"])'
        FROM unnest(names) n);
END
$$;
COMMENT ON FUNCTION snowflake_internal_names_pattern(name[]) IS
    'internal: a regular expression for any of some names in deparsed SQL';

CREATE FUNCTION snowflake_internal_aliases(source text, names name[]) RETURNS name[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN ARRAY(
        SELECT (parse_ident(m[1]))[1]::name
        FROM regexp_matches(source, @extschema@.snowflake_internal_names_pattern(names) ||
                                    ' AS (\w+|(?:"[^"]*")+)', 'g') m);
END
$$;
COMMENT ON FUNCTION snowflake_internal_aliases(text, name[]) IS
    'internal: the names that deparsed SQL gives to some columns';

CREATE FUNCTION snowflake_internal_words(source text) RETURNS text[]
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN ARRAY(
        SELECT w FROM regexp_split_to_table(lower(source), '[^\w$]+') w
        UNION
        SELECT replace(replace(m[1], '""', '"'), '''''', '''')
        FROM regexp_matches(lower(source), '"((?:[^"\n]|"")+)"', 'g') m);
END
$$;
COMMENT ON FUNCTION snowflake_internal_words(text) IS
    'internal: everything in some source code that could be a name, in lower case';

CREATE FUNCTION snowflake_internal_with_options(options text[]) RETURNS text
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN (
        SELECT ' (' || string_agg(format('%s = %L', o.option_name, o.option_value), ', ') || ')'
        FROM pg_options_to_table(options) o);
END
$$;
COMMENT ON FUNCTION snowflake_internal_with_options(text[]) IS
    'internal: stored options as a list in parentheses, or NULL for none';

-- One statement rather than SET and RESET around it, so that it works alike
-- inside and outside a transaction, and leaves the caller's value in place.
CREATE FUNCTION snowflake_internal_under_setting(setting text, value text, statement text)
RETURNS text
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN 'DO ' || quote_literal(format(
        'DECLARE saved text := current_setting(%L); '
        'BEGIN SET LOCAL %1$s = %I; %s; PERFORM set_config(%1$L, saved, true); END',
        setting, value, statement));
END
$$;
COMMENT ON FUNCTION snowflake_internal_under_setting(text, text, text) IS
    'internal: a statement that runs another with one setting changed';

-- Users' definitions are read back under the caller's search_path, as they
-- would be in a migration: the functions in their indexes and checks may need
-- it, and IS DISTINCT FROM or NULLIF cannot name their operator's schema.  The
-- SET clause puts our own path back on return.
CREATE FUNCTION snowflake_internal_execute(statement text, caller_path text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM set_config('search_path', caller_path, true);
    EXECUTE statement;
END
$$;
COMMENT ON FUNCTION snowflake_internal_execute(text, text) IS
    'internal: run a statement under the caller''s search_path';

CREATE FUNCTION snowflake_internal_evaluate(query text, caller_path text, OUT result text)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM set_config('search_path', caller_path, true);
    EXECUTE query INTO result;
END
$$;
COMMENT ON FUNCTION snowflake_internal_evaluate(text, text) IS
    'internal: the value of a query under the caller''s search_path';
