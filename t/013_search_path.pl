# Nothing in the extension's schema or a temporary one can stand in for what it uses.
use strict;
use warnings FATAL => 'all';
use PostgreSQL::Test::Utils qw(slurp_file);
use Test::More;
use SnowflakeNode;

my $node = SnowflakeNode->create('decoys', extension => 0);
my $procedures = slurp_file('test/decoys.sql');

$node->sql(<<'SQL');
CREATE SCHEMA app;
CREATE TABLE app.users (id serial PRIMARY KEY CHECK (id > 0), name text, visits serial);
CREATE TABLE app.posts (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
	user_id int REFERENCES app.users, post_id int);
CREATE VIEW app.authors AS SELECT DISTINCT user_id FROM app.posts;
CREATE MATERIALIZED VIEW app.names AS SELECT id, name FROM app.users;
CREATE INDEX ON app.names (id);
GRANT SELECT ON app.authors TO PUBLIC;
COMMENT ON VIEW app.authors IS 'who writes';
CREATE FUNCTION app.last_user() RETURNS int LANGUAGE sql AS $$SELECT currval('app.users_id_seq')$$;
CREATE EXTENSION dblink;
SQL

$node->sql(<<"SQL");
$procedures
CALL pg_temp.decoy_overloads('^(format|unnest|aclexplode|quote_.*|dblink.*)\$');
CALL pg_temp.decoy_operators();
SQL
like($node->error_of("SELECT format('%s', 1)"), qr/captured/, 'a careless call is caught');
like($node->error_of("SELECT 1::oid = 'pg_class'::regclass"), qr/captured/, 'and an operator');

my $temporary = join '',
  map { "CREATE TEMP TABLE $_ ();" }
  qw(pg_class pg_depend pg_type pg_proc pg_attribute pg_extension pg_foreign_server
  snowflake_status regclass);
is($node->error_of("$temporary CREATE EXTENSION snowflake"), '', 'installing calls no decoy');

$node->sql("$procedures CALL pg_temp.decoy_overloads('^snowflake_internal_')");
$temporary .= 'CREATE TEMP SEQUENCE snowflake_horizon;';
my $self = $node->connstr('postgres') =~ s/'/''/gr;

for my $call (
	'snowflake_nextval()',
	"snowflake_between(1, '-infinity', 'infinity')",
	'* FROM public.snowflake_status, public.snowflake_backends',
	"* FROM snowflake_convert('app.users', dry_run => true)",
	"* FROM snowflake_convert_schema('app', also => '{posts.post_id}', force => true)",
	'* FROM snowflake_check_peers()')
{
	is($node->error_of("$temporary SELECT $call"), '', "nor does $call");
}
is($node->sql("$temporary SELECT pg_catalog.count(problem) FROM snowflake_check_peers('$self')"),
	0, 'nor does the query that a peer runs');
is( $node->sql(
		"$temporary SELECT snowflake_nextval() \\gset\nSELECT is_called FROM snowflake_horizon"),
	'f',
	'a temporary sequence is not taken for the horizon');

done_testing();
