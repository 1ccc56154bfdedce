# The ways of assigning worker IDs in docs/clusters.md.
use strict;
use warnings FATAL => 'all';
use IPC::Run;
use SnowflakeCluster qw(cluster_node doc_block);
use Test::More;

my $node = cluster_node('pod', worker => undef);
my $node_id = 'SELECT datacenter_id, worker_id FROM snowflake_decode(snowflake_id())';

$node->sql(doc_block('clusters', 'SET snowflake.datacenter_id'));
$node->wait_until('SELECT worker_id IS NOT NULL FROM snowflake_status');
is($node->sql($node_id), '1|2', 'by hand');
$node->stop;

# The node ID, or the error, on a server started under a pod's name.
sub as_pod
{
	my ($name) = @_;

	local @ENV{qw(PGDATA HOSTNAME DATACENTER)} = ($node->data_dir, $name, 3);
	my $server = IPC::Run::start([ 'sh', '-c', doc_block('clusters', 'HOSTNAME') ],
		'<', '/dev/null', '>>', $node->logfile, '2>&1');

	$node->wait_until('SELECT true');
	my (undef, $output, $error) = $node->try_sql($node_id);
	$server->signal('INT');
	$server->finish;
	return $output . $error;
}

is(as_pod('shop-db-0'), '3|0', 'an ordinal outranks the settings that came with the data');
is(as_pod('shop-db-31'), '3|31', 'the last ordinal');
like(as_pod('shop-db-32'), qr/F0000: invalid value .*"32"/, 'one too many refuses');

done_testing();
