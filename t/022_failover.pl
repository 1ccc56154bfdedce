# The horizon reaches standbys and restored backups.
use strict;
use warnings FATAL => 'all';
use SnowflakeFaults qw(@ENDINGS issue_ids hang_up replay_ok);
use SnowflakeTest qw(ids_in id_time distinct_ok);
use Test::More;

my $primary = SnowflakeNode->create(
	'first',
	fake_clock => 1,
	init => { allows_streaming => 1 },
	conf => ['wal_writer_delay = 10s']);
my $one = 'SELECT snowflake_nextval()';

# Each promoted standby is the next round's primary.
for my $ending (@ENDINGS)
{
	my $standby = SnowflakeNode->create($ending, standby_of => $primary, fake_clock => 1);
	my ($ids, $session) = issue_ids($primary, $ending);

	$primary->wait_for_catchup($standby, 'replay', $primary->lsn('flush'));
	like($standby->error_of($one), qr/^25006: .*^HINT: /ms, 'a standby refuses');
	is($standby->status("reserved_until > snowflake_timestamp($ids->[-1]), problem ~ 'standby'"),
		't|t', 'and shows the horizon and its problem');

	$primary->stop('immediate');
	hang_up($session);
	$standby->promote;
	replay_ok($standby, $ids, "promotion, $ending");
	$primary = $standby;
}

my $lagging =
  SnowflakeNode->create('lagging', standby_of => $primary, fake_clock => 1, worker => 8);
$lagging->stop;
my ($missed, $session) = issue_ids($primary, 'commit');
$primary->stop('immediate');
hang_up($session);
$lagging->start;
$lagging->promote;

$lagging->set_clock_to(id_time($missed->[0]) - 10);
$lagging->sql($one);
$lagging->freeze_clock(id_time($missed->[-1]) + 0.0005);
my @again = ids_in($lagging->sql("$one FROM generate_series(1, 4096)"));
is($again[0] >> 22, $missed->[-1] >> 22, 'a standby that missed WAL reuses the very millisecond');
distinct_ok([ @$missed, @again ], 'and its own worker ID keeps the IDs apart');
$lagging->stop('immediate');

for my $ending (@ENDINGS)
{
	my $source = SnowflakeNode->create(
		"source_$ending",
		fake_clock => 1,
		init => { allows_streaming => 1, has_archiving => 1 });
	my $restored =
	  SnowflakeNode->create("restored_$ending", restore_of => $source, fake_clock => 1);
	my ($ids, $open) = issue_ids($source, $ending);
	my $segment = $source->sql('SELECT pg_walfile_name(pg_switch_wal())');

	$source->wait_until("SELECT last_archived_wal >= '$segment' FROM pg_stat_archiver");
	$source->stop('immediate');
	hang_up($open);
	$restored->start;
	$restored->wait_until('SELECT NOT pg_is_in_recovery()');
	replay_ok($restored, $ids, "restore, $ending");
	$restored->stop('immediate');
}

done_testing();
