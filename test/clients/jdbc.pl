# JDBC's getGeneratedKeys, after one insert and after a batch.
use strict;
use warnings FATAL => 'all';
use lib 'test/clients/lib';

use ClientTest qw(create_server run_client example_on_both_schemas_ok);
use Test::More;

my $node = create_server();

# The driver cannot use a Unix socket.  Keep the superuser off TCP all the same.
unlink $node->data_dir . '/pg_hba.conf';
$node->append_conf('pg_hba.conf', "local all all trust\nhost all app 127.0.0.1/32 trust");
$node->append_conf('postgresql.conf', "listen_addresses = '127.0.0.1'");
$node->restart;

sub run_example
{
	my ($db) = @_;
	my $url = sprintf 'jdbc:postgresql://127.0.0.1:%d/%s?user=app', $node->port, $db;

	return run_client($node, 'jdbc',
		[ qw(java -cp /usr/share/java/postgresql.jar Example.java), $url ]);
}

example_on_both_schemas_ok($node, \&run_example);

done_testing();
