# A node setting gives the configured value or F0000, never another number.
use strict;
use warnings FATAL => 'all';
use SnowflakeTest qw(code_blocks);
use Test::More;

my $node_of_id = 'SELECT datacenter_id, worker_id FROM snowflake_decode(snowflake_nextval());';

# "datacenter|worker" of a new ID, or the SQLSTATE that prevented it.
sub outcome
{
	my ($node, $prelude, %options) = @_;
	my (undef, $output, $errors) = $node->try_sql("$prelude\n$node_of_id", %options);

	# An error at login comes without its SQLSTATE.
	return '42501' if $errors =~ /FATAL:\s+permission denied/;
	return $errors =~ /ERROR:\s+(\w{5})/ ? $1 : (split /\n/, $output)[-1];
}

# Rewrites a setting in the file, and waits until the postmaster has read it.
sub configure
{
	my ($node, $name, $value) = @_;
	my $loaded_at = $node->sql('SELECT pg_conf_load_time()');

	$node->adjust_conf('postgresql.conf', $name, $value);
	$node->reload;
	$node->wait_until("SELECT pg_conf_load_time() > '$loaded_at'");
	return;
}

sub test_setup_steps
{
	my ($name, $steps_for) = @_;
	my $node = SnowflakeNode->create($name, worker => undef);
	my $error = $node->error_of('SELECT snowflake_nextval()');

	like($error, qr/^F0000: snowflake worker ID is not set/, 'a new server refuses');
	like($node->status('worker_id IS NULL, problem'), qr/^t\|.*not set/, 'and says so');
	$node->sql($steps_for->($error));
	$node->wait_until('SELECT worker_id IS NOT NULL FROM snowflake_status');
	is(outcome($node, ''), '0|1', "the steps of the $name work");
	is($node->status('worker_id_source'), 'configuration file', 'the source is shown');
	return $node->stop;
}

test_setup_steps(README => sub { (code_blocks('README.md', 'sql'))[0] });
test_setup_steps(hint => sub { $_[0] =~ /^HINT: .*?: (.*)$/m });

my %configured = ('snowflake.datacenter_id' => 5, 'snowflake.worker_id' => 7);

sub test_unprivileged_values
{
	my ($node, $name, $is_preloaded) = @_;

	for my $value (3, 0, '')
	{
		local $ENV{PGOPTIONS} = "-c $name=$value";
		is( outcome($node, '', user => 'alice'),
			$is_preloaded ? '42501' : 'F0000',
			"unprivileged option $name=$value");
	}
	is( outcome($node, "SET $name = 3;", user => 'alice'),
		$is_preloaded ? '42501' : '5|7',
		"unprivileged SET $name");

	local $ENV{PGOPTIONS} = "-c $name=3";
	like(outcome($node, ''), qr/^(3\|7|5\|3)$/, "a superuser's option $name holds");
	return;
}

sub test_bad_values_in_file
{
	my ($node, $name) = @_;
	my $session = $node->background_psql('postgres', on_error_stop => 0);

	$session->query_safe($node_of_id);
	for my $value (32, -1, 'seven', "''")
	{
		configure($node, $name, $value);
		is(outcome($node, ''), 'F0000', "$name = $value after a reload");
	}
	like(
		$session->query('SELECT problem FROM snowflake_status'),
		qr/invalid value for parameter "\Q$name\E"/,
		'also on a connection that was open');
	$session->quit;
	is($node->sql("LOAD 'snowflake'; SELECT name FROM pg_file_settings WHERE error IS NOT NULL"),
		$name, 'pg_file_settings points at it');

	configure($node, $name, 32);
	$node->restart;
	is(outcome($node, ''), 'F0000', "$name = 32 at startup");
	configure($node, $name, $configured{$name});
	is(outcome($node, ''), '5|7', 'correcting the file is enough');
	return;
}

for my $libraries ('', 'snowflake')
{
	my $node = SnowflakeNode->create("preload_$libraries",
		conf => [ 'snowflake.datacenter_id = 5', "shared_preload_libraries = '$libraries'" ]);
	my $force_parallel = $node->major_version < 16 ? 'force_parallel_mode' : 'debug_parallel_query';

	note "preloading '$libraries'";
	$node->sql('CREATE ROLE alice LOGIN');
	for my $name (sort keys %configured)
	{
		test_unprivileged_values($node, $name, $libraries ne '');
		test_bad_values_in_file($node, $name);
	}

	# The function hides the extension from the planner, so the leader first loads
	# the library while it runs a parallel plan.
	$node->sql(<<~'SQL');
		CREATE FUNCTION late(id bigint) RETURNS text PARALLEL RESTRICTED LANGUAGE plpgsql
			AS 'BEGIN RETURN snowflake_to_text(id); END';
		CREATE TABLE numbers AS SELECT generate_series(1, 1000) AS n;
		SQL
	my $parallel = 'SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0; '
	  . 'SET min_parallel_table_scan_size = 0;';
	my $query = 'SELECT max(late(n)) FROM numbers WHERE n::text IS NOT NULL;';
	like($node->sql("$parallel EXPLAIN $query"), qr/Gather/, 'the plan is parallel');
	is(outcome($node, "$parallel $query"), '5|7', 'first loaded in a parallel query');
	is(outcome($node, "SET snowflake.worker_id = 9; $parallel $query"), '5|9', 'with a SET too');
	is(outcome($node, "SET $force_parallel = on; SELECT snowflake_timestamp(n) FROM numbers;"),
		'5|7', 'loaded in a parallel worker');

	like($node->error_of("LOAD 'snowflake'; ALTER SYSTEM SET snowflake.worker_id = 32"),
		qr/^22023/, 'ALTER SYSTEM refuses a bad value');
	$node->stop;
}

my $node = SnowflakeNode->create('placeholders', conf => ['snowflake.datacentre_id = 5']);
like(
	($node->try_sql('SELECT snowflake_nextval()'))[2],
	qr/invalid configuration parameter name "snowflake.datacentre_id"/,
	'a misspelt name is reported');
configure($node, 'snowflake.datacentre_id', undef);

# A rejected option hid the database's worker ID; a reload must not swap in the file's.
$node->sql('CREATE ROLE alice LOGIN; ALTER DATABASE postgres SET snowflake.worker_id = 9');
{
	my $session = do
	{
		local $ENV{PGOPTIONS} = '-c snowflake.worker_id=3 -c client_min_messages=error';
		$node->background_psql('postgres', extra_params => [qw(-U alice)]);
	};
	$session->query_safe('SELECT FROM snowflake_status');
	configure($node, 'snowflake.worker_id', 8);
	like($session->query_safe('SELECT worker_id, problem FROM snowflake_status'),
		qr/^\|.*rejected/, 'a lost value stays lost across a reload');
	$session->quit;
}

# Nothing checks a value while the library is not loaded.
$node->sql('ALTER DATABASE postgres SET snowflake.datacenter_id = 99');
is(outcome($node, ''), 'F0000', "a bad value in the database's settings");
$node->append_conf('postgresql.conf', "shared_preload_libraries = 'snowflake'");
$node->restart;
is(outcome($node, ''), 'F0000', 'with preloading too');

done_testing();
