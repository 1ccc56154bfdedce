# The horizon moves, and stays moved, whatever the transaction does.
use strict;
use warnings FATAL => 'all';
use SnowflakeFaults qw(hang_up enter_new_second replay_ok);
use SnowflakeTest qw(ids_in rising_ok);
use Test::More;

my $node = SnowflakeNode->create(
	'renewal',
	fake_clock => 1,
	conf => [ 'max_prepared_transactions = 2', 'wal_writer_delay = 10s' ]);
my $one = 'SELECT snowflake_nextval();';

sub crash_ok
{
	my ($ids, $name, $sessions, %options) = @_;

	$node->restart('immediate');
	hang_up($_) for @$sessions;
	return replay_ok($node, $ids, $name, %options);
}

my %renewals = (
	'a savepoint that rolls back' => "BEGIN; SAVEPOINT s; $one ROLLBACK TO s;",
	'a prepared transaction' => "BEGIN; $one PREPARE TRANSACTION 'held';",
	'a serializable transaction' => "BEGIN ISOLATION LEVEL SERIALIZABLE; $one",
	'synchronous_commit = off' => "SET synchronous_commit = off; $one");

for my $name (sort keys %renewals)
{
	my ($long, $session) = map { $node->background_psql('postgres') } 1 .. 2;
	my @ids;

	# Each renews while the others' transactions are still open.
	for my $step (
		[ $long, "BEGIN ISOLATION LEVEL SERIALIZABLE; $one" ],
		[ $session, $renewals{$name} =~ s/'held'/'first'/r ],
		[ $long, $one ])
	{
		enter_new_second($node);
		push @ids, ids_in($step->[0]->query_safe($step->[1]));
	}
	rising_ok(\@ids, "$name blocks nobody");

	my $last = $node->background_psql('postgres');
	enter_new_second($node);
	crash_ok([ ids_in($last->query_safe($renewals{$name})) ], $name, [ $long, $session, $last ]);
}
$node->sql("ROLLBACK PREPARED '$_'") for qw(first held);

# With the clock held in one second, only an invalidation can make the veteran
# look at the horizon again.
for my $case (
	[ 'another connection' => sub { $node->sql($_[1]) } ],
	[ 'the same connection' => sub { $_[0]->query_safe($_[1]) } ])
{
	my ($name, $run) = @$case;
	my $veteran = $node->background_psql('postgres');

	$node->freeze_clock(enter_new_second($node) + 0.6);
	$veteran->query_safe($one);
	$run->($veteran, 'DROP EXTENSION snowflake; CREATE EXTENSION snowflake;');
	crash_ok([ $veteran->query_safe("BEGIN; $one") ], "created again by $name", [$veteran]);
}

$node->sql('CREATE DATABASE template TEMPLATE postgres', db => 'template1');
my $veteran = $node->background_psql('postgres');
$node->freeze_clock(enter_new_second($node) + 0.6);
$node->sql($one, db => 'template');
$veteran->query_safe("$one CREATE DATABASE copy TEMPLATE template;");
crash_ok([ $node->sql($one, db => 'copy') ], 'a copy of a template', [$veteran], db => 'copy');

for my $case (
	[ 'SET UNLOGGED', 'snowflake_horizon SET LOGGED', 'unlogged' ],
	[ 'RENAME TO other', 'other RENAME TO snowflake_horizon', 'missing' ])
{
	my ($damage, $repair, $fault) = @$case;

	like(
		$node->error_of("$one ALTER SEQUENCE snowflake_horizon $damage; $one"),
		qr/^55000: .* is $fault/,
		"refuses at once after $damage");
	like($node->status('problem'), qr/ is $fault/, 'and shows it');
	is($node->error_of("ALTER SEQUENCE $repair; $one"), '', 'until that is undone');
}

done_testing();
