# Nodes that all write to one replicated table while the cluster changes.
use strict;
use warnings FATAL => 'all';
use SnowflakeCluster qw(cluster_node doc_block check_peers problems subscribe
  wait_for_replication start_writer wait_for_writes stop_writer);
use SnowflakeTest qw(distinct_ok rising_ok);
use Test::More;

sub shop_node
{
	my ($name, $datacenter, $worker) = @_;
	my $node = cluster_node($name, datacenter => $datacenter, worker => $worker);

	$node->sql(doc_block('clusters', 'CREATE PUBLICATION'));

	# The true time, read before and after the ID is made.
	$node->sql(<<~'SQL');
		ALTER TABLE orders ADD before timestamptz, ADD after timestamptz DEFAULT clock_timestamp();
		SQL
	return $node;
}

my @nodes = my ($east1, $east2, $west1) =
  (shop_node('east1', 1, 1), shop_node('east2', 1, 2), shop_node('west1', 2, 1));
my $is_mesh = $east1->major_version >= 16;
my (%writers, %acknowledged);

# Before version 16 rows would travel in circles, so only one node gathers them.
sub readers
{
	return $is_mesh ? @nodes : $east1;
}

sub others
{
	my ($node, @among) = @_;

	return grep { $_ != $node } @among;
}

# The [subscriber, publisher] pairs that a node is part of.
sub links_of
{
	my ($node) = @_;

	return ((map { [ $_, $node ] } others($node, readers())),
		$is_mesh ? (map { [ $node, $_ ] } others($node, @nodes)) : ());
}

sub resume
{
	my (@paused) = @_;

	$writers{ $_->name } =
	  start_writer($_, 'orders (item, before)', "'@{[ $_->name ]}', clock_timestamp()")
	  for @paused;
	return;
}

sub pause
{
	my ($node, %options) = @_;

	push @{ $acknowledged{ $node->name } }, stop_writer(delete $writers{ $node->name }, %options);
	return;
}

sub set_links
{
	my ($node, $login) = @_;

	for my $link (links_of($node))
	{
		my $role = $link->[0]->name;

		$link->[1]->sql(<<~"SQL");
			ALTER ROLE $role $login;
			SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE usename = '$role';
			SQL
	}
	return;
}

for my $reader (readers())
{
	subscribe($reader, $_) for others($reader, @nodes);
}
resume(@nodes);
is_deeply(
	[
		map { "$_->{peer} $_->{datacenter_id}/$_->{worker_id}$_->{problem}" }
		  check_peers($east1, [])
	],
	[ 'local 1/1', 'east1_from_east2 1/2', 'east1_from_west1 2/1' ],
	'the peer check follows the subscriptions');

# One is cut off.
set_links($west1, 'NOLOGIN');
my $since_cut = sprintf q{SELECT count(*) FROM orders WHERE item = 'west1' AND after > '%s'},
  $west1->sql('SELECT now()');
wait_for_writes(values %writers);
cmp_ok($west1->sql($since_cut), '>', 0, 'a node that is cut off goes on writing');
is($east1->sql($since_cut), 0, 'while none of its rows arrive');
like((problems($east1))[2], qr/not permitted to log in/, 'the peer check sees the cut');
set_links($west1, 'LOGIN');

# One joins, by the steps in docs/clusters.md.  east1 writes throughout.
my $west2 = shop_node('west2', 2, 2);
pause($_) for $east2, $west1;
wait_for_replication($east2, $west1);
if ($is_mesh)
{
	subscribe($west2, $_) for $east2, $west1;
	subscribe($west2, $east1, copy_data => 1);
}
subscribe($_, $west2) for readers();
push @nodes, $west2;
is_deeply([ problems($east1) ], [ ('') x 4 ], 'the new node passes the check');
resume($east2, $west1, $west2);

# One leaves.
pause($east2);
wait_for_replication($east2);
$_->[0]->sql(sprintf 'DROP SUBSCRIPTION %s_from_%s', map { $_->name } @$_) for links_of($east2);
is( $east2->sql(
			'SELECT max(snowflake_timestamp(id)) < (SELECT reserved_until FROM snowflake_status)'
		  . q{FROM orders WHERE item = 'east2'}),
	't',
	'reserved_until says when its worker ID may be reused');
$east2->stop;
@nodes = others($east2, @nodes);

# One crashes.
$west1->stop('immediate');
pause($west1, failed => 1);
wait_for_writes(values %writers);
$west1->start;
resume($west1);

pause($_) for @nodes;
wait_for_replication(@nodes);

my @merged = split /\n/, $east1->sql('SELECT id FROM orders ORDER BY id');
my %is_merged = map { $_ => 1 } @merged;
my @all = map { @$_ } values %acknowledged;

rising_ok($acknowledged{$_}, "$_ made rising IDs") for sort keys %acknowledged;
distinct_ok(\@all, 'no two nodes made the same ID');
is(scalar(grep { !$is_merged{$_} } @all), 0, 'every acknowledged row has arrived');
for my $node (readers())
{
	is( $node->sql('SELECT id FROM orders ORDER BY id'),
		join("\n", @merged),
		$node->name . ' has converged');
	unlike(
		PostgreSQL::Test::Utils::slurp_file($node->logfile),
		qr/duplicate key|conflict detected/,
		'with no conflict');
}
is($east1->sql(<<~'SQL'), "east1|1|1\neast2|1|2\nwest1|2|1\nwest2|2|2", 'each ID names its node');
	SELECT DISTINCT item, datacenter_id, worker_id FROM orders, snowflake_decode(id) ORDER BY 1
	SQL
is($east1->sql(<<~'SQL'), '0|t', 'in ID order the nodes take turns, and time never goes back');
	SELECT count(*) FILTER (WHERE after < latest), count(*) FILTER (WHERE item <> previous) > 20
	FROM (SELECT *, lag(item) OVER by_id AS previous,
	             max(date_trunc('milliseconds', before)) OVER by_id AS latest
	      FROM orders WINDOW by_id AS (ORDER BY id)) AS sorted
	SQL

# The control: two nodes with one ID.
$west2->append_conf('postgresql.conf', 'snowflake.worker_id = 1');
$west2->reload;
$west2->wait_until('SELECT worker_id = 1 FROM snowflake_status');
is_deeply(
	[ map { /worker ID 1 is also used by "(\w+)"/ ? $1 : $_ } problems($east1) ],
	[ '', 'east1_from_west2', 'east1_from_west1' ],
	'the peer check reports two nodes with one ID');

# A writer that met the other's row first would fail, and spare east1.
$west1->sql('DROP SUBSCRIPTION IF EXISTS west1_from_west2');
$west2->sql('DROP SUBSCRIPTION IF EXISTS west2_from_west1');
resume($west1, $west2);
ok($east1->wait_for_log(qr/duplicate key value|conflict=insert_exists/), 'and their keys collide');
pause($_) for $west1, $west2;

done_testing();
