# What the client tests share: a server, a role that is no superuser, and the
# check of an example's output.
#
# Every example inserts one order with an item, then 100 more in bulk, and
# prints "customer order_id item_id" for each, as the client library saw them.
package ClientTest;

use strict;
use warnings FATAL => 'all';
use Exporter qw(import);

use Carp qw(croak);
use IPC::Run;
use SnowflakeTest qw(code_blocks);
use Test::More;

our @EXPORT_OK = qw(create_server app_sql run_client example_ok example_on_both_schemas_ok);

my $WORKER_ID = 21;

sub create_server
{
	my (%options) = @_;
	my $node = SnowflakeNode->create('main', worker => $WORKER_ID, extension => 0, %options);

	$node->sql('CREATE ROLE app LOGIN CREATEDB');
	return $node;
}

sub app_sql
{
	my ($node, $db, $sql) = @_;

	return $node->sql($sql, db => $db, user => 'app');
}

# Runs a command in a folder of test/clients, and returns its output.  Options:
# any environment variables.  Dies if the command fails.
sub run_client
{
	my ($node, $folder, $command, %env) = @_;
	my ($output, $errors);

	local %ENV = (%ENV, PGHOST => $node->host, PGPORT => $node->port, PGUSER => 'app', %env);
	IPC::Run::run([ 'env', "--chdir=test/clients/$folder", @$command ],
		\undef, \$output, \$errors, IPC::Run::timeout($PostgreSQL::Test::Utils::timeout_default))
	  or croak "@$command failed:\n$output$errors";
	return $output;
}

# Options: orders and items, for other table names.
sub example_ok
{
	my ($node, $db, $output, %tables) = @_;
	my $rows = sprintf '%s AS o JOIN %s AS i ON i.order_id = o.id', $tables{orders} // 'orders',
	  $tables{items} // 'items';
	my $stored = app_sql($node, $db, "SELECT concat_ws(' ', customer, o.id, i.id) FROM $rows");

	local $Test::Builder::Level = $Test::Builder::Level + 1;
	is_deeply(
		[ sort split /\n/, $output ],
		[ sort split /\n/, $stored ],
		"$db: the client read back every ID exactly");
	is(app_sql($node, $db, <<"SQL"), 202, "$db: every ID came from the generator");
SELECT count(DISTINCT key.id) FROM $rows, unnest(ARRAY[o.id, i.id]) AS key (id)
WHERE (snowflake_decode(key.id)).worker_id = $WORKER_ID
  AND snowflake_between(key.id, pg_postmaster_start_time(), now())
SQL
	return;
}

# Calls $example with a database's name, once for the tables of docs/clients.md
# and once for tables that were converted from integer keys.
sub example_on_both_schemas_ok
{
	my ($node, $example) = @_;
	my %schemas = (new => (code_blocks('docs/clients.md', 'sql'))[0], converted => <<'SQL');
CREATE TABLE orders (id serial PRIMARY KEY, customer text NOT NULL);
CREATE TABLE items (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    order_id integer NOT NULL REFERENCES orders);
SELECT * FROM snowflake_convert_schema('public');
SQL

	local $Test::Builder::Level = $Test::Builder::Level + 1;
	for my $db (sort keys %schemas)
	{
		app_sql($node, 'postgres', "CREATE DATABASE $db");
		app_sql($node, $db, "CREATE EXTENSION snowflake; $schemas{$db}");
		example_ok($node, $db, $example->($db));
	}
	return;
}

1;
