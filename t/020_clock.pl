# A running server whose clock misbehaves.
use strict;
use warnings FATAL => 'all';
use PostgreSQL::Test::Utils qw(slurp_file);
use SnowflakeFaults qw(enter_new_second);
use SnowflakeTest qw(ids_in id_time rising_ok under_load_ok);
use Test::More;
use Time::HiRes qw(sleep time);

my $node = SnowflakeNode->create('clock', fake_clock => 1);
my $one = 'SELECT snowflake_nextval();';
my $three = 'SELECT snowflake_nextval() FROM generate_series(1, 3);';
my $strict = 'SET snowflake.clock_tolerance = 0;';

under_load_ok($node, 4, 'back 1 s under load', sub { $node->set_clock(-1) });
cmp_ok($node->status('clock_rollbacks'), '>', 0, 'the rollback is counted');

my $started = time;
under_load_ok(
	$node, 4,
	'flipping by 100 ms under load',
	sub {
		for my $flip (1 .. 40) { $node->set_clock($flip % 2 ? -1.1 : -1); sleep 0.03 }
	});
is($node->status('refusals'), 0, 'nothing was refused');

my $now = enter_new_second($node);
my $rollbacks = $node->status('clock_rollbacks');
my @ids;
for my $flip (1 .. 40)
{
	$node->freeze_clock($flip % 2 ? $now + 0.5 : $now + 0.4);
	push @ids, $node->sql($one);
}
rising_ok(\@ids, 'flipping between two instants');
is($node->status('clock_rollbacks') - $rollbacks, 20, 'each step back counts once');
my $log_lines = () = slurp_file($node->logfile) =~ /LOG:  snowflake: clock moved backwards/g;
ok($log_lines >= 1 && $log_lines <= 2 + (time - $started) / 10, 'the log has a line every 10 s');

$now = enter_new_second($node);
$node->freeze_clock($now);
@ids = ids_in($node->sql($three));
for my $case ([ 8 * 3600, '' ], [ 10, '' ], [ 2.001, '' ], [ 0.001, $strict ])
{
	my ($seconds, $prelude) = @$case;
	my $ms = sprintf '%.0f', $seconds * 1000;

	$node->freeze_clock($now - $seconds + 0.0005);
	like(
		$node->error_of("$prelude $one"),
		qr/^55000: clock moved backwards by $ms ms\n.*^HINT: /ms,
		"back $ms ms is refused $prelude");
	like($node->sql("$prelude SELECT problem FROM snowflake_status"), qr/ $ms ms/, 'and shown');
	$node->freeze_clock($now);
	push @ids, ids_in($node->sql($three));
}
$node->freeze_clock($now - 2);
push @ids, ids_in($node->sql($three));
is_deeply([ map { $_ - $ids[0] } @ids ], [ 0 .. 17 ], 'refusals change no state; 2 s is tolerated');
is($node->status('refusals, problem'), '4|', 'refusals are counted');

# Within one long tick, too, a step back is a step back.
$node->freeze_clock($now + 0.9);
$node->sql("SELECT snowflake_nextval('epoch=0 tick=1s')");
$node->freeze_clock($now + 0.5);
like($node->error_of("$strict SELECT snowflake_nextval('epoch=0 tick=1s')"),
	qr/^55000/, 'tolerance 0 within a 1 s tick');

sub cpu_seconds
{
	my ($pid) = @_;
	my @stat = split / /, slurp_file("/proc/$pid/stat") =~ s/.*\) //sr;

	return ($stat[11] + $stat[12]) / 100;
}

# A microsecond before the next tick is where a loop would spin.
$now = enter_new_second($node);
$node->freeze_clock($now + 0.0009995);
my $waits = $node->status('sequence_waits');
@ids = ids_in($node->sql('SELECT snowflake_nextval() FROM generate_series(1, 4096)'));
is($ids[-1] & 4095, 4095, 'a millisecond holds 4096 IDs');

for my $case ([ pg_cancel_backend => '57014' ], [ pg_terminate_backend => '57P01' ])
{
	my ($function, $sqlstate) = @$case;
	my $client = $node->spawn($one);
	my $pid = $node->waiting_pid;

	$node->sql("SELECT $function($pid)");
	like(($client->finish)[1], qr/$sqlstate/, "$function ends the wait");
}

my $client = $node->spawn($one);
my $pid = $node->waiting_pid;
my $cpu = cpu_seconds($pid);
my $switches = sub { slurp_file("/proc/$pid/status") =~ /^voluntary_ctxt_switches:\s*(\d+)/m; $1 };
my ($naps, $watched_from) = ($switches->(), time);
sleep 1;
cmp_ok(cpu_seconds($pid) - $cpu, '<', 0.2, 'the wait does not spin');
cmp_ok(($switches->() - $naps) / (time - $watched_from), '<', 200, 'nor wake all the time');
my $event = $node->major_version < 17 ? 'Extension' : 'SnowflakeTick';
$node->wait_until("SELECT wait_event = '$event' FROM pg_stat_activity WHERE pid = $pid");

$node->freeze_clock($now + 0.0015);
is(($client->finish)[0], $ids[0] + (1 << 22), 'the next millisecond starts at sequence 0');
is($node->status('sequence_waits') - $waits, 3, 'each waiting call counts once');

my $last_tick = id_time(9_223_372_036_854_775_807);
for my $time (id_time(0) - 0.0005, $last_tick + 0.0015)
{
	$node->freeze_clock($time);
	like($node->error_of($one), qr/^2200H: .*^HINT: /ms, "the clock at $time is out of range");
	like($node->status('problem'), qr/^clock is/, 'and shown');
}
$node->freeze_clock($now + 0.0015);
is($node->sql($one), $ids[0] + (1 << 22) + 1, 'those refusals changed no state');

$node->freeze_clock($last_tick + 0.0005);
is($node->sql($one) >> 22, (1 << 41) - 1, 'the last tick is usable');
$node->stop('immediate');

$node = SnowflakeNode->create('healthy', conf => ['snowflake.clock_tolerance = 0']);
under_load_ok($node, 32, '32 clients with tolerance 0', sub { sleep 2 });
is($node->status('refusals, clock_rollbacks'), '0|0', 'a healthy clock never seems to go back');

done_testing();
