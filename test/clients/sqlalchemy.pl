# SQLAlchemy, with declared and with reflected tables.
use strict;
use warnings FATAL => 'all';
use lib 'test/clients/lib';

use ClientTest qw(create_server app_sql run_client example_ok example_on_both_schemas_ok);
use Test::More;

my $node = create_server();

sub python
{
	my ($script, $db) = @_;

	return run_client($node, 'sqlalchemy', [ '/usr/bin/python3', $script ], PGDATABASE => $db);
}

example_on_both_schemas_ok($node, sub { python('example.py', shift) });

app_sql($node, 'postgres', 'CREATE DATABASE from_models');
app_sql($node, 'from_models', 'CREATE EXTENSION snowflake');
example_ok($node, 'from_models', python('example.py', 'from_models'));

my $id = python('reflected.py', 'converted');
is(app_sql($node, 'converted', 'SELECT id, customer FROM orders ORDER BY id DESC LIMIT 1'),
	"$id|reflected", 'a reflected table takes the next ID, and reports it');

done_testing();
