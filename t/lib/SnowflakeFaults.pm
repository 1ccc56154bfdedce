# Steps shared by the tests that stop a server and replay its last seconds.
package SnowflakeFaults;

use strict;
use warnings FATAL => 'all';
use Exporter qw(import);

use SnowflakeTest qw(ids_in rising_ok);
use Test::More;

our @EXPORT_OK = qw(@ENDINGS issue_ids hang_up enter_new_second replay_ok);

# What became of the transaction that got the IDs.
our @ENDINGS = qw(commit rollback open);

my $last_second = int time;

# Moves to late in a second that no earlier horizon covers, so that the next ID
# has to renew it, and the wait for it after a restart is short.
sub enter_new_second
{
	my ($node) = @_;

	$last_second += 1000;
	$node->set_clock_to($last_second + 0.6);
	return $last_second;
}

# Returns the IDs, and the session, which stays connected.
sub issue_ids
{
	my ($node, $ending, %options) = @_;
	my $session = $node->background_psql($options{db} // 'postgres');
	my $layout = $options{layout} // 'twitter';

	enter_new_second($node);
	my @ids = ids_in(
		$session->query_safe(
			"BEGIN; SELECT snowflake_nextval('$layout') FROM generate_series(1, 100);"
			  . ($ending eq 'open' ? '' : "$ending;")));
	return (\@ids, $session);
}

# Ends a session whose server may be gone.
sub hang_up
{
	my ($session) = @_;

	$session->{run}->kill_kill;
	return;
}

# A server that has started since the IDs were made must refuse on a clock far
# behind them, and must not repeat them on a clock that runs through them again.
sub replay_ok
{
	my ($node, $ids, $name, %options) = @_;
	my $layout = delete $options{layout} // 'twitter';
	my $made_at =
	  $node->sql("SELECT extract(epoch FROM snowflake_timestamp($ids->[0], '$layout'))", %options);
	my $generate = "SELECT snowflake_nextval('$layout') FROM generate_series(1, 100)";

	local $Test::Builder::Level = $Test::Builder::Level + 1;
	$node->set_clock_to($made_at - 3600);
	like($node->error_of($generate, %options), qr/^55000: clock moved back/, "$name: refuses");
	$node->set_clock_to($made_at - 0.4);
	return rising_ok([ @$ids, ids_in($node->sql($generate, %options)) ], "$name: waits");
}

1;
