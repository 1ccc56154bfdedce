# Clock steps, kills and promotions at random, under load.  Every ID that a
# client saw is checked.  CHAOS_SEED, CHAOS_FAULTS and CHAOS_IDS set the run.
use strict;
use warnings FATAL => 'all';
use IPC::Run;
use List::Util qw(shuffle);
use PostgreSQL::Test::Utils qw(slurp_file);
use SnowflakeNode;
use Test::More;
use Time::HiRes qw(sleep);

my $seed = $ENV{CHAOS_SEED} // 1;
my $wanted_faults = $ENV{CHAOS_FAULTS} // 14;
my $wanted_ids = $ENV{CHAOS_IDS} // 100_000;
srand $seed;

my $primary = SnowflakeNode->create(
	'node0',
	fake_clock => 1,
	worker => 0,
	init => { allows_streaming => 1 },
	conf => [ 'restart_after_crash = on', 'wal_writer_delay = 10s' ]);
$primary->sql('CREATE TABLE orders (id bigint PRIMARY KEY DEFAULT snowflake_nextval())');

my ($offset, $node_number, $servers) = (0, 0, 0);
my ($faults, $ids, $refusals, @violations) = (0, 0, 0);
my (@clients, $highest);

sub random_statement
{
	my $bulk = 'SELECT snowflake_nextval() FROM generate_series(1, ' . (1 + int rand 5000) . ');';
	my @statements = (
		'SELECT snowflake_nextval();',
		'INSERT INTO orders DEFAULT VALUES RETURNING id;',
		$bulk,
		"BEGIN; $bulk ROLLBACK;",
		"BEGIN; $bulk\n\\! sleep 0.01\nCOMMIT;");

	return $statements[ rand @statements ];
}

sub start_clients
{
	@clients = map {
		$primary->spawn(join "\n", map { random_statement() } 1 .. 5000)
	} 1 .. 4;
	$primary->wait_until('SELECT count(*) > 0 FROM snowflake_backends');
	return;
}

# The clients have lost their server.  Each one's IDs rose, no two share one,
# and all exceed those of this node's earlier lives: so none has ever repeated.
sub check_clients
{
	my @files = map { $_->finish_to_files } @clients;
	my $check = q{
		for file; do grep -E '^[0-9]{19}$' "$file.out" >"$file.ids"; sort -cu "$file.ids"; done
		sort -m "${@/%/.ids}" | awk '
			NR == 1 { first = $0 } $0 "" == last { print "repeated", $0 > "/dev/stderr" }
			{ last = $0 "" } END { print NR, first, last }'
		rm "${@/%/.ids}" "${@/%/.out}"};

	local $ENV{LC_ALL} = 'C';
	IPC::Run::run([ 'bash', '-c', $check, '-', @files ], '>', \my $summary, '2>', \my $problems);
	push @violations, $problems if $problems ne '';

	my ($count, $first, $last) = split ' ', $summary;
	push @violations, "$first came after $highest" if $count && $highest && $first <= $highest;
	$highest = $last if $count;
	$ids += $count;

	for my $errors (map { slurp_file("$_.err") } @files)
	{
		$refusals += () = $errors =~ /ERROR:  55000/g;
		push @violations, $errors =~ /ERROR:  ((?!55000|25P02).*)/g;
	}
	return;
}

sub step_clock
{
	my ($seconds) = @_;

	$offset += $seconds;
	return $primary->set_clock($offset);
}

# After a stop, the clock replays as much as the generator will wait out.
sub resume
{
	my $horizon = $primary->status('extract(epoch FROM reserved_until)');

	check_clients();
	return step_clock($horizon - rand(2.9) - Time::HiRes::time() - $offset);
}

sub fail_over
{
	my ($is_caught_up) = @_;
	my $standby = SnowflakeNode->create(
		'node' . ++$servers,
		standby_of => $primary,
		fake_clock => 1,
		worker => $node_number % 32);

	# A clean stop first sends all the WAL to a connected standby.
	$is_caught_up ? $primary->wait_for_catchup($standby) : $standby->stop('immediate');
	sleep rand 1;
	$primary->stop($is_caught_up ? 'fast' : 'immediate');
	my $old = $primary;
	$primary = $standby;

	if (!$is_caught_up)
	{
		$node_number++;
		$primary->append_conf(
			'postgresql.conf',
			sprintf "snowflake.datacenter_id = %d\nsnowflake.worker_id = %d",
			$node_number / 32,
			$node_number % 32);
		$primary->start;
	}
	$primary->promote;
	resume();
	$old->clean_node;

	# A new node's IDs differ in their node bits, and owe the old ones no order.
	undef $highest if !$is_caught_up;
	return start_clients();
}

my %fault = (
	'small step back' => sub { step_clock(-rand 1) },
	'step forward' => sub { step_clock(rand 5) },
	'long step back' => sub { step_clock(-3600); sleep 0.1; step_clock(3600) },
	'immediate stop' => sub { $primary->restart('immediate'); resume(); start_clients() },
	'killed backend' => sub {
		$primary->kill_backend($primary->sql('SELECT min(pid) FROM snowflake_backends'));
		resume();
		start_clients();
	},
	'caught-up promotion' => sub { fail_over(1) },
	'lagging promotion' => sub { fail_over(0) });

start_clients();
while ($faults < $wanted_faults || $ids < $wanted_ids)
{
	for my $name (shuffle sort keys %fault)
	{
		sleep rand($wanted_ids > 1e6 ? 4 : 0.4);
		note "fault $faults: $name";
		$fault{$name}->();
		$faults++;
	}
}
$primary->stop('immediate');
check_clients();

diag "seed $seed: $ids IDs, $faults faults, $refusals refusals";
is_deeply(\@violations, [], 'no ID repeated or came out of order');
cmp_ok($refusals, '>', 0, 'the long steps back were refused');

done_testing();
