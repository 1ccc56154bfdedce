# A converted schema equals one that was written with Snowflake keys from the start.
use strict;
use warnings FATAL => 'all';
use SnowflakeConvert qw(schema_dump rows_of same_text_ok restores_ok);
use SnowflakeTest;
use Test::More;

my $node = SnowflakeNode->create('hard', init => { allows_streaming => 'logical' }, extension => 0);
my $call = q{ext.snowflake_convert_schema('app', also => '{tagged.user_ids}'};

$node->sql('\i test/convert/hard_roles.sql');
for my $db (qw(original wanted))
{
	$node->sql(<<~"SQL");
		CREATE DATABASE $db;
		\\connect $db
		CREATE SCHEMA ext;
		GRANT USAGE ON SCHEMA ext TO PUBLIC;
		CREATE EXTENSION snowflake SCHEMA ext;
		\\set converted @{[ $db eq 'wanted' ? 'true' : 'false' ]}
		\\i test/convert/hard_schema.sql
		SQL
}

sub snapshot
{
	my ($db) = @_;

	return join "\n", schema_dump($node, $db),
	  $node->sql('\i test/convert/catalog_facts.sql', db => $db), rows_of($node, $db);
}

sub in_copy
{
	my ($db, $sql, %options) = @_;

	$node->sql("CREATE DATABASE $db TEMPLATE original");
	return $node->sql($sql, db => $db, %options);
}

my $original = snapshot('original');
my $wanted = snapshot('wanted');
my $run = "SELECT detail || ';' FROM $call, force => true) WHERE kind = 'statement'";
my $script =
  $node->sql('BEGIN READ ONLY;' . $run =~ s/force/dry_run => true, force/r, db => 'original');
ok($script !~ /pg_attver/, "the statements do not copy the server's own stamp on a column");

is( $node->sql(
		"SELECT kind, object FROM $call, dry_run => true)"
		  . " WHERE kind <> 'statement' AND object !~ 'virtual'",
		db => 'original'),
	join("\n",
		map { "warning|app.$_" } qw(logs.label orders teams things tickets.code tickets.next_id)),
	'only generated columns and published tables are warned of');
like($node->error_of("SELECT $call)", db => 'original'), qr/^55000.*warnings/, 'which needs force');

is($node->sql(<<~"SQL", db => 'original'), 'spare', 'a tablespace closed to the caller blocks');
	BEGIN;
	REVOKE ALL ON TABLESPACE spare FROM PUBLIC;
	SET ROLE app_owner;
	SELECT object FROM $call, dry_run => true) WHERE kind = 'blocker';
	SQL

# Nearly the last statement of all fails.
like(
	$node->error_of(
		<<~"SQL", db => 'original'), qr/^P0001: late failure/, 'a failure is passed on');
	CREATE FUNCTION pg_temp.fail() RETURNS event_trigger LANGUAGE plpgsql
		AS 'BEGIN RAISE ''late failure''; END';
	CREATE EVENT TRIGGER fail ON ddl_command_end WHEN TAG IN ('REFRESH MATERIALIZED VIEW')
		EXECUTE FUNCTION pg_temp.fail();
	SELECT $call, force => true);
	SQL
$node->wait_until('SELECT count(*) = 0 FROM pg_event_trigger', db => 'original');
same_text_ok(snapshot('original'), $original, 'a dry run, a refusal and a failure change nothing');

is(in_copy('by_superuser', <<~"SQL"), <<~'EXPECTED' =~ s/\n\z//r, 'each table is rewritten once');
	CREATE TEMPORARY TABLE rewritten (rel regclass);
	CREATE FUNCTION pg_temp.count_rewrite() RETURNS event_trigger LANGUAGE plpgsql
		AS 'BEGIN INSERT INTO pg_temp.rewritten VALUES (pg_event_trigger_table_rewrite_oid()); END';
	CREATE EVENT TRIGGER count_rewrite ON table_rewrite EXECUTE FUNCTION pg_temp.count_rewrite();
	CREATE TEMPORARY TABLE plan AS SELECT * FROM $call, force => true);
	DROP EVENT TRIGGER count_rewrite;
	SELECT 'most rewrites', max(n) FROM (SELECT count(*) FROM rewritten GROUP BY rel) r (n);
	SELECT 'spared', string_agg(relname, ' ' ORDER BY relname) FROM pg_class
	WHERE relnamespace = 'app'::regnamespace AND relkind = 'r' AND oid NOT IN (TABLE rewritten);
	SELECT 'not analyzed', count(*) FROM rewritten JOIN pg_class c ON c.oid = rel WHERE reltuples < 0;
	SELECT 'has statistics', count(*) FROM pg_stats WHERE (tablename, attname) = ('users', 'id');
	SQL
	most rewrites|1
	spared|already_wide hashed_0 hashed_1 identity_by_default ranged_new ranged_old wide_domain
	not analyzed|0
	has statistics|1
	EXPECTED
same_text_ok(snapshot('by_superuser'), $wanted, 'converted by a superuser');

my $ran = in_copy('by_owner', $run, user => 'app_owner');
same_text_ok(snapshot('by_owner'), $wanted, 'converted by the owner');
same_text_ok($ran, $script, 'a real run reports the statements of the dry run');

is( in_copy('odd_settings',
		<<~"SQL"), 'app_owner|ext, app, public|spare', 'settings are left as they were');
	SET ROLE app_owner;
	SET search_path = ext, app, public;
	SET default_tablespace = spare;
	SET DateStyle = 'SQL, DMY';
	SET IntervalStyle = sql_standard;
	SET extra_float_digits = -3;
	SET standard_conforming_strings = off;
	SET quote_all_identifiers = on;
	SET row_security = off;
	BEGIN;
	SELECT count(*) FROM $call, force => true) \\gset
	SELECT current_user, current_setting('search_path'), current_setting('default_tablespace');
	COMMIT;
	SQL
same_text_ok(snapshot('odd_settings'), $wanted, 'converted under odd settings');

in_copy('migrated', "BEGIN; $script COMMIT;", user => 'app_owner');
same_text_ok(snapshot('migrated'), $wanted, "the dry run's statements as a migration");
in_copy('one_by_one', $script);
same_text_ok(snapshot('one_by_one'), $wanted, 'and outside a transaction');

same_text_ok(in_copy('decoys', <<~"SQL"), $script, 'planted overloads capture nothing');
	\\i test/decoys.sql
	CALL pg_temp.decoy_overloads('^snowflake_internal_');
	SELECT format('ALTER FUNCTION %s SET SCHEMA ext', oid::regprocedure)
	FROM pg_proc WHERE prosrc ~ 'captured by snowflake' \\gexec
	RESET search_path;
	$run;
	SQL

is($node->sql("SELECT * FROM $call)", db => 'by_owner'), '', 'a second run finds nothing to do');
is($node->sql(<<~'SQL', db => 'by_owner'), 't|t|t|t|t', 'IDs flow through references and views');
	SET search_path = app;
	INSERT INTO users (email) VALUES ('new') RETURNING id AS user_id \gset
	INSERT INTO orders (region, user_id) VALUES ('west', :user_id) RETURNING id AS order_id \gset
	INSERT INTO order_lines VALUES (1, :order_id, 'west');
	INSERT INTO other.refunds VALUES ('west', :order_id, 1);
	INSERT INTO events_old (day, user_id) VALUES (1, :user_id) RETURNING id AS event_id \gset
	INSERT INTO event_notes VALUES (:event_id, 1);
	INSERT INTO products DEFAULT VALUES RETURNING id AS product_id \gset
	INSERT INTO prices VALUES (:product_id);
	INSERT INTO tickets (title) VALUES ('new') RETURNING id AS ticket_id, code \gset
	INSERT INTO visits_1 DEFAULT VALUES;
	INSERT INTO amphibians DEFAULT VALUES;
	REFRESH MATERIALIZED VIEW order_counts;
	REFRESH MATERIALIZED VIEW busy_users;
	SELECT :user_id IN (SELECT id FROM busy_users), :product_id IN (SELECT id FROM priced_late),
		:'code' = 'T-' || :ticket_id, (SELECT min(id) > 2 ^ 32 FROM visits), (SELECT max(id) > 2 ^ 32 FROM things);
	SQL

# pg_dump itself cannot bring this one back.
$node->sql('DROP VIEW app.case_blind', db => 'by_owner');
restores_ok($node, 'by_owner');

done_testing();
