# node-postgres, which gives a bigint as a string.
use strict;
use warnings FATAL => 'all';
use lib 'test/clients/lib';

use ClientTest qw(create_server run_client example_on_both_schemas_ok);
use Test::More;

my $node = create_server();

example_on_both_schemas_ok($node,
	sub { run_client($node, 'node', [qw(node example.js)], PGDATABASE => shift) });

done_testing();
