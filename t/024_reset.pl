# snowflake_reset_clock(): the way out after a forward jump, and nothing otherwise.
use strict;
use warnings FATAL => 'all';
use SnowflakeFaults qw(issue_ids hang_up replay_ok);
use SnowflakeTest qw(id_time rising_ok clients_ok under_load_ok);
use Test::More;

my $node = SnowflakeNode->create('reset', fake_clock => 1);
my $one = 'SELECT snowflake_nextval();';
my $reset = 'SELECT snowflake_reset_clock();';
my $year = 365 * 86_400;

sub warnings_of
{
	my ($sql, %options) = @_;

	return ($node->try_sql($sql, %options))[2];
}

$node->sql("CREATE DATABASE $_ TEMPLATE postgres", db => 'template1') for qw(second bystander);
my $veteran = $node->background_psql('postgres');
my @ids = $veteran->query_safe($one);
my @bystander = $node->sql($one, db => 'bystander');

$node->set_clock($year);
$veteran->query_safe($one);
$node->sql($one, db => 'second');
$node->set_clock(0);
like(
	$node->error_of($one),
	qr/^55000: clock moved backwards.*^HINT: .*snowflake_reset_clock\(\)/ms,
	'a corrected forward jump is refused, and the way out is named');

like(
	warnings_of("BEGIN; $reset ROLLBACK;"),
	qr/IDs dated from \d{4}-\S+ \S+ to \d{4}-\S+ \S+ could be issued again.*worker ID/s,
	'the reset warns of the span');
push @ids, $node->sql($one), $veteran->query_safe($one);
rising_ok(\@ids, 'it needs no restart, and no commit');
cmp_ok(id_time($ids[-1]), '<', time + 10, 'IDs are of today again');

like($node->error_of($one, db => 'second'), qr/^55000/, 'another database still has its horizon');
like($node->status('problem', db => 'second'), qr/^clock moved backwards/, 'and shows it');
rising_ok([ @bystander, $node->sql($one, db => 'bystander') ], 'which stops no other database');

# Lowering only that horizon must leave the cursors alone: they are in use.
$node->freeze_clock(time + 1);
my @frozen = $node->sql($one);
like(warnings_of($reset, db => 'second'), qr/could be issued again/, 'it is reset in its turn');
push @frozen, $node->sql($one, db => 'second'), $node->sql($one);
is_deeply([ map { $_ - $frozen[0] } @frozen ], [ 0 .. 2 ], 'without disturbing the cursor');

# The veteran had cached the horizon of next year.  Its new IDs must be covered.
$node->set_clock(100);
@ids = $veteran->query_safe("BEGIN; $one");
$node->restart('immediate');
hang_up($veteran);
replay_ok($node, \@ids, 'a crash after the reset');

$node->set_clock($year);
$node->sql($one);
$node->set_clock(200);
$node->restart('immediate');
like($node->error_of($one), qr/^55000/, 'a restart is no way out');
my $session = $node->background_psql('postgres');
$session->query_safe("SET client_min_messages = error; BEGIN; $reset");
$node->restart('immediate');
hang_up($session);
is($node->error_of($one), '', 'a reset survives an immediate crash');

my $resets = $reset x 50;
under_load_ok(
	$node, 16,
	'needless resets under load',
	sub {
		is(warnings_of($resets), '', 'on a healthy clock it does nothing');
		$node->set_clock(199.5);
		is(warnings_of($resets), '', 'nor on one 0.5 s behind');
	});

(my $before, $session) = issue_ids($node, 'open');
$node->restart('immediate');
hang_up($session);
$node->freeze_clock(id_time($before->[0]) - 0.2);
my $horizon = $node->sql('SELECT last_value FROM snowflake_horizon');
my @clients = $node->spawn_many(16, $one x 2);
$node->wait_until("SELECT count(*) > 0 FROM pg_stat_activity WHERE wait_event_type = 'Extension'");
is(warnings_of($resets), '', 'nor just after a crash');
is($node->sql('SELECT last_value FROM snowflake_horizon'), $horizon, 'the horizon stands');
$node->set_clock_to(id_time($before->[0]) - 0.2);
my @after = sort { $a <=> $b } clients_ok(\@clients, 'the waiting clients');
rising_ok([ @$before, @after ], 'they repeat nothing');

done_testing();
