# Rails: migrations, Active Record, the schema dump and fixtures.
use strict;
use warnings FATAL => 'all';
use lib 'test/clients/lib';

use ClientTest qw(create_server app_sql run_client example_ok);
use PostgreSQL::Test::Utils qw(slurp_file);
use Test::More;

my $node = create_server();

sub rails
{
	my ($environment, @command) = @_;

	return run_client(
		$node, 'rails', \@command,
		RAILS_ENV => $environment,
		DATABASE_URL => "postgresql:///$environment");
}

rails(qw(development rake db:create db:migrate));
example_ok($node, 'development', rails(qw(development ruby example.rb)));

my $schema = slurp_file('test/clients/rails/db/schema.rb');
like($schema, qr/enable_extension "snowflake"/, 'the schema dump has the extension');
like(
	$schema,
	qr/create_table "$_", id: :bigint, default: -> \{ "snowflake_id\(\)" \}/,
	"and the default of $_") for qw(orders items);

rails(qw(test rake db:create db:schema:load));
like(
	rails(qw(test ruby test/keys_test.rb)),
	qr/^1 runs, 3 assertions, 0 failures, 0 errors/m,
	'fixtures load into a test database that a role who is no superuser made from the dump');

# This is why snowflake_id() exists.
app_sql($node, 'test',
	'TRUNCATE orders, items; ALTER TABLE orders ALTER id SET DEFAULT snowflake_nextval()');
like(eval { rails(qw(test ruby test/keys_test.rb)) } // $@,
	qr/reset_pk_sequence!/, 'with snowflake_nextval() they do not, as the docs warn');

done_testing();
