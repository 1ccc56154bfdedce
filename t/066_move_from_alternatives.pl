# The moves to Snowflake keys in docs/alternatives.md, node by node and under load.
use strict;
use warnings FATAL => 'all';
use SnowflakeCluster qw(cluster_node conninfo doc_block subscribe wait_for_replication
  start_writer wait_for_writes stop_writer);
use SnowflakeTest qw(rising_ok);
use Test::More;

my @nodes = my ($one, $two) = map { cluster_node("node$_", worker => $_) } 1, 2;
my $tickets = SnowflakeNode->create('tickets', extension => 0);
my $ticket_server = conninfo($tickets);

sub step
{
	my ($text, @where) = @_;

	$_->sql(doc_block('alternatives', $text)) for @where;
	return;
}

sub move_in_turn
{
	my ($text, @writers) = @_;

	for my $node (@nodes)
	{
		step($text, $node);
		wait_for_writes(@writers);
	}
	return;
}

# Each writer went from counters to its node's Snowflake IDs, and no row was lost.
sub moved_ok
{
	my ($table, @writers) = @_;
	my @written = map { [ stop_writer($_) ] } @writers;

	wait_for_replication($two);
	my %has_arrived = map { $_ => 1 } split /\n/, $one->sql("SELECT id FROM $table");
	for my $worker (1, 2)
	{
		my $ids = $written[ $worker - 1 ];

		rising_ok($ids, "node $worker: the keys keep rising");
		cmp_ok($ids->[0], '<', 2**31, 'from a counter');
		is( $one->sql(
				"SELECT worker_id, created_at > '2020-01-01' FROM snowflake_decode($ids->[-1])"),
			"$worker|t",
			'to a Snowflake ID');
		is(scalar(grep { !$has_arrived{$_} } @$ids), 0, 'and all its rows are replicated');
	}
	return;
}

$tickets->sql('CREATE SEQUENCE tickets');
$_->sql(<<~"SQL") for @nodes;
	CREATE PUBLICATION shop FOR ALL TABLES;
	CREATE FUNCTION next_ticket() RETURNS bigint
	    RETURN (SELECT id FROM dblink('$ticket_server', 'SELECT nextval(''tickets'')') AS (id bigint));
	SQL
step($_, @nodes) for 'CREATE TABLE orders', 'CREATE TABLE payments', 'CREATE TABLE users';
$two->sql('ALTER TABLE orders ALTER id RESTART 2');
subscribe($one, $two);
subscribe($two, $one) if $one->major_version >= 16;

subtest 'from stepped sequences' => sub {
	my @writers = map { start_writer($_, 'orders (item)', q{'tea'}) } @nodes;

	step('TYPE bigint', @nodes);
	move_in_turn('snowflake_convert', @writers);
	moved_ok('orders', @writers);
};

subtest 'from a ticket server' => sub {
	my @writers = map { start_writer($_, 'payments (item)', q{'tea'}) } @nodes;

	move_in_turn('ALTER TABLE payments', @writers);
	$tickets->stop;
	wait_for_writes(@writers);
	moved_ok('payments', @writers);
};

subtest 'from UUIDs' => sub {
	my $authors =
	  'SELECT posts.id, users.%s FROM posts JOIN users ON users.id = user_id ORDER BY 1';

	# More rows in one millisecond than one worker ID can number.
	$two->sql(<<~'SQL');
		INSERT INTO users (created_at) SELECT '2020-01-01' FROM generate_series(1, 5000);
		INSERT INTO posts (user_id) SELECT id FROM users LIMIT 100;
		SQL
	wait_for_replication($two);
	my $authors_before = $one->sql(sprintf $authors, 'id');
	my @writers = start_writer($two, 'users (created_at)', 'now()');

	# On version 15 the subscriber goes first, and updates start at the publisher.
	step('ADD new_id', @nodes);
	move_in_turn('ALTER new_id SET DEFAULT', @writers);
	step('snowflake_encode', $two);
	stop_writer(@writers);
	step('UPDATE posts', $two);
	wait_for_replication(@nodes);
	step('RENAME', @nodes);

	my $new_user = $two->sql('INSERT INTO users DEFAULT VALUES RETURNING id');
	wait_for_replication($two);
	is($one->sql('SELECT max(id) FROM users'), $new_user, 'new rows get IDs, and replicate');
	my @pairs = map { $_->sql('SELECT id, uuid FROM users ORDER BY id') } @nodes;
	ok($pairs[0] eq $pairs[1], 'each UUID has the same ID on both nodes');
	is($one->sql(sprintf $authors, 'uuid'), $authors_before, 'references point where they did');
	is($one->sql(<<~'SQL'), 5000, 'old rows are dated by their creation');
		SELECT count(*) FROM users WHERE snowflake_timestamp(id) = '2020-01-01'
		SQL
};

done_testing();
