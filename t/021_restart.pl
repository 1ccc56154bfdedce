# Restarts and crashes onto a clock that replays the last seconds.
use strict;
use warnings FATAL => 'all';
use SnowflakeFaults qw(@ENDINGS issue_ids hang_up enter_new_second replay_ok);
use SnowflakeTest qw(id_time rising_ok);
use Test::More;

# The WAL writer must not flush what the generator should have.
my $node = SnowflakeNode->create(
	'restart',
	fake_clock => 1,
	conf => [ 'restart_after_crash = on', 'wal_writer_delay = 10s' ]);
my $one = 'SELECT snowflake_nextval();';

my %stops = (
	'clean restart' => sub { $node->restart },
	'immediate stop' => sub { $node->restart('immediate') },
	'killed backend' => sub { $node->kill_backend($_[0]->query_safe('SELECT pg_backend_pid()')) });

for my $stop (sort keys %stops)
{
	for my $ending (@ENDINGS)
	{
		my ($ids, $session) = issue_ids($node, $ending);

		$stops{$stop}->($session);
		hang_up($session);
		replay_ok($node, $ids, "$stop, $ending");
	}
}

sub crash_after_ids
{
	my (%options) = @_;
	my ($ids, $session) = issue_ids($node, 'open', %options);

	$node->restart('immediate');
	hang_up($session);
	return $ids;
}

for my $layout ('js53', 'sonyflake', 'epoch=0 tick=100ms', 'epoch=0 tick=1s')
{
	replay_ok($node, crash_after_ids(layout => $layout), $layout, layout => $layout);
}

# The wait after a restart is judged again at each reading.
my $ids = crash_after_ids();
my $made_at = id_time($ids->[-1]);
my $event = $node->major_version < 17 ? 'Extension' : 'SnowflakeHorizon';
$node->freeze_clock($made_at);
my $client = $node->spawn($one);
$node->wait_until("SELECT count(*) = 1 FROM pg_stat_activity WHERE wait_event = '$event'");
is($node->status('problem'), '', 'a short wait is no problem');
$node->freeze_clock($made_at - 8 * 3600);
like(($client->finish)[1], qr/55000: clock moved backwards/, 'back 8 hours during the wait');

$node->freeze_clock($made_at);
$client = $node->spawn($one);
$node->waiting_pid;
$node->set_clock_to($made_at - 0.5);
rising_ok([ @$ids, ($client->finish)[0] ], 'back a little during the wait');

# The reading that passed the floor is the latest reading.
$ids = crash_after_ids();
$node->set_clock_to(id_time($ids->[-1]));
push @$ids, $node->sql($one);
$node->freeze_clock(id_time($ids->[0]));
rising_ok([ @$ids, $node->sql($one) ], 'back below the floor just after the wait');

# Another database knows nothing of this one's horizon, only that the first
# tick of a boot is closed.
my $slow = "SELECT snowflake_nextval('epoch=0 tick=1s')";
enter_new_second($node);
$node->sql('CREATE DATABASE other');
$node->sql('CREATE EXTENSION snowflake', db => 'other');
my $before = $node->sql($slow);
$node->restart('immediate');
$node->set_clock_to(($before >> 22) + 0.1);
rising_ok([ $before, $node->sql($slow, db => 'other') ], 'a 1 s tick, a crash, another database');

done_testing();
