# Django: converting in a migration, the ORM, and the test runner.
use strict;
use warnings FATAL => 'all';
use lib 'test/clients/lib';

use ClientTest qw(create_server app_sql run_client example_ok);
use Test::More;

my $node = create_server();

sub python
{
	my ($db, @arguments) = @_;

	return run_client(
		$node, 'django', [ '/usr/bin/python3', @arguments ],
		DJANGO_SETTINGS_MODULE => 'settings',
		PGDATABASE => $db);
}

sub create_with_integer_keys
{
	my ($db) = @_;

	app_sql($node, 'postgres', "CREATE DATABASE $db");
	python($db, qw(-m django migrate shop 0001));
	app_sql($node, $db, "INSERT INTO shop_order (customer) VALUES ('old')");
	return;
}

sub column
{
	my ($db, $table, $column) = @_;

	return app_sql($node, $db, <<"SQL");
SELECT data_type, column_default FROM information_schema.columns
WHERE table_name = '$table' AND column_name = '$column'
SQL
}

create_with_integer_keys('shop');
python(qw(shop -m django migrate));
example_ok(
	$node, 'shop', python(qw(shop example.py)),
	orders => 'shop_order',
	items => 'shop_item');
is(app_sql($node, 'shop', "SELECT id FROM shop_order WHERE customer = 'old'"),
	1, 'an old row keeps its key');
is(column(qw(shop shop_refund order_id)), 'bigint|', 'a new foreign key is wide enough');
like(
	python(qw(shop -m django makemigrations --dry-run)),
	qr/^No changes detected/,
	'Django sees nothing to undo');

# Naming the class makes the runner fail if it is missing.
like(
	python(qw(shop -m django test --noinput --verbosity 2 shop.tests.KeyTests)),
	qr/Applying shop\.0003_snowflake\.\.\. OK/,
	'a role that is no superuser creates the test database, and its test passes');

create_with_integer_keys('wrong_order');
app_sql($node, 'wrong_order',
	"CREATE EXTENSION snowflake; SELECT * FROM snowflake_convert('shop_order')");
is(column(qw(wrong_order shop_order id)), 'bigint|snowflake_id()', 'converted as an AutoField');
like(
	python(qw(wrong_order -m django sqlmigrate shop 0001)),
	qr/"order_id" integer/,
	'Django would still make a foreign key to it narrow');
python(qw(wrong_order -m django migrate shop 0002));
like(column(qw(wrong_order shop_order id)),
	qr/^bigint\|nextval\(/,
	'a later change to BigAutoField puts a sequence back, as the docs warn');

done_testing();
