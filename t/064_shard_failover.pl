# Shards that make their own IDs fail over to their standbys under load.
use strict;
use warnings FATAL => 'all';
use List::Util qw(uniq);
use SnowflakeCluster qw(cluster_node doc_block problems sharded_cluster
  start_writer wait_for_writes stop_writer);
use SnowflakeTest qw(distinct_ok id_time ids_in rising_ok);
use Test::More;

my ($coordinator, $shard1, $shard2) = sharded_cluster();
my %standby_options = (fake_clock => 1, conf => ['snowflake.clock_tolerance = 1min']);
my $own_id = cluster_node('standby1', standby_of => $shard1, worker => 17, %standby_options);
my $same_id = cluster_node('standby2', standby_of => $shard2, worker => 2, %standby_options);

sub write_for
{
	my ($tenant) = @_;

	return start_writer($coordinator, 'invoices (tenant)', $tenant);
}

# Crashes a shard under its writer, and resumes on a standby whose clock is
# behind the last ID.  Returns the IDs from before and from after.
sub fail_over
{
	my ($primary, $standby, $tenant, $writer) = @_;

	$primary->stop('immediate');
	my @before = stop_writer($writer, failed => 1);

	$standby->start if !-f $standby->data_dir . '/postmaster.pid';
	$standby->promote;
	$coordinator->sql(sprintf q{ALTER SERVER %s OPTIONS (SET port '%d')},
		$primary->name, $standby->port);
	$standby->set_clock_to(id_time($before[-1]) - 0.8);
	my @after = stop_writer(write_for($tenant));
	$standby->set_clock(0);
	return (\@before, \@after);
}

sub lost
{
	my ($ids) = @_;
	my %is_stored = map { $_ => 1 } ids_in($coordinator->sql('SELECT id FROM invoices'));

	return scalar grep { !$is_stored{$_} } @$ids;
}

like(
	$coordinator->sql(doc_block('clusters', 'host=standby1', standby1 => $same_id)),
	qr/\A[^\n]*also used by "shard2", so after a failover[^\n]*\z/,
	'the peer check warns of the standby that kept its primary\'s ID');
is_deeply([ problems($coordinator, 'shard1', $own_id) ], [ ('') x 3 ], 'and not of the other');

$shard2->append_conf('postgresql.conf', 'synchronous_standby_names = standby2');
$shard2->reload;
$shard2->wait_until(q{SELECT sync_state = 'sync' FROM pg_stat_replication});
my @writers = map { write_for($_) } 1, 2;

subtest 'a standby with its own ID, which has missed some WAL' => sub {
	$own_id->stop;
	wait_for_writes(@writers);
	my ($before, $after) = fail_over($shard1, $own_id, 1, $writers[0]);

	cmp_ok(lost($before), '>', 0, 'it does not know the latest IDs');
	distinct_ok([ @$before, @$after ], 'yet it repeats none');
	is_deeply([ uniq map { $_ >> 12 & 31 } @$after ], [17], 'because they carry its worker ID');

	$shard1->start;
	is_deeply(
		[ problems($coordinator, 'shard1', $shard1) ],
		[ ('') x 3 ],
		'the old primary may even come back');
};

subtest 'a synchronous standby with the same ID' => sub {
	wait_for_writes($writers[1]);
	my ($before, $after) = fail_over($shard2, $same_id, 2, $writers[1]);

	is(lost([ @$before, @$after ]), 0, 'no acknowledged row is lost');
	rising_ok([ @$before, @$after ], 'IDs rise across the failover');

	$shard2->start;
	like(
		(problems($coordinator, 'shard2', $shard2))[2],
		qr/"shard2", so they can generate the same IDs/,
		'the old primary must not come back');
};

distinct_ok([ ids_in($coordinator->sql('SELECT id FROM invoices')) ], 'the table has no repeat');

done_testing();
