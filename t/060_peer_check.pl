# What snowflake_check_peers() finds on peers that answer.
use strict;
use warnings FATAL => 'all';
use SnowflakeCluster qw(cluster_node conninfo doc_block check_peers problems);
use Test::More;

my $home = cluster_node('home', datacenter => 1, worker => 1);
my $away = cluster_node('away', datacenter => 2, worker => 1, fake_clock => 1);
my $standby = cluster_node('standby', datacenter => 1, worker => 1, standby_of => $home);

sub set_node
{
	my ($node, $datacenter, $worker) = @_;

	$node->append_conf('postgresql.conf',
		"snowflake.datacenter_id = $datacenter\nsnowflake.worker_id = $worker");
	$node->reload;
	$node->wait_until(
		"SELECT (datacenter_id, worker_id) = ($datacenter, $worker) FROM snowflake_status");
	return;
}

sub label
{
	my ($node) = @_;

	return quotemeta '"' . conninfo($node) . '"';
}

subtest 'a healthy pair' => sub {
	is_deeply(
		[ map { [ @$_{qw(peer datacenter_id worker_id problem)} ] } check_peers($home, [$away]) ],
		[ [ 'local', 1, 1, '' ], [ conninfo($away), 2, 1, '' ] ],
		'one worker ID in two datacenters is fine');
	is($away->sql('SELECT ids_issued FROM snowflake_status'), 0, 'the check makes no ID');

	$home->sql('CREATE DATABASE second');
	$home->sql('CREATE EXTENSION snowflake', db => 'second');
	my $uri = sprintf 'postgresql:///postgres?host=%s&port=%d', $away->host, $away->port;
	is_deeply(
		[ problems($home, $home, conninfo($home, 'second'), $away, $away, $uri) ],
		[ ('') x 6 ],
		'a server does not collide with itself under any name');
};

subtest 'two writable nodes with one ID' => sub {
	set_node($away, 1, 1);
	my ($local, $remote) = problems($home, $away);
	my $away_label = label($away);
	like(
		$local,
		qr/^datacenter ID 1 with worker ID 1 is also used by $away_label, so they can/,
		'this server names the peer');
	like(
		$remote,
		qr/used by "local", .* Give all but one server an unused worker ID/,
		'the peer names this server');
	set_node($away, 2, 1);
};

subtest 'standbys' => sub {
	my ($local, $remote) = problems($home, $standby);
	is($local, '', 'the primary is not to blame');
	like(
		$remote,
		qr/used by "local", so after a failover .* WAL that it never received/,
		'a standby with its primary\'s ID');
	like((problems($standby, $home))[0], qr/after a failover/, 'the same, seen from the standby');

	set_node($standby, 2, 1);
	like(
		(problems($home, $away, $standby))[2],
		qr/once it is promoted/,
		'a standby with the ID of an unrelated node');

	set_node($standby, 1, 1);
	$standby->sql(doc_block('clusters', 'On the standby'));
	$standby->wait_until('SELECT worker_id = 17 FROM snowflake_status');
	is_deeply([ problems($home, $standby) ], [ '', '' ], 'a standby with its own ID is fine');

	$standby->append_conf('postgresql.auto.conf', 'snowflake.worker_id = 99');
	$standby->restart;
	like((problems($home, $standby))[1], qr/invalid value .*"99"/, 'a standby with a bad ID');

	$standby->append_conf('postgresql.auto.conf', 'snowflake.worker_id = 1');
	$standby->restart;
	$standby->promote;
	my @problems = problems($away, $home, $standby);
	my ($home_label, $clone_label) = map { label($_) } $home, $standby;
	is($problems[0], '', 'a third server is not involved');
	like($problems[1], qr/used by $clone_label, so they can/, 'a promoted clone collides');
	like($problems[2], qr/used by $home_label, so they can/, 'with its former primary');
};

subtest 'the extension in any schema, on a peer with other habits' => sub {
	$away->sql("CREATE DATABASE odd ENCODING 'LATIN1' TEMPLATE template0");
	my (undef, $bare) = check_peers($home, [ conninfo($away, 'odd') ]);
	like($bare->{problem}, qr/is missing .* Run CREATE EXTENSION snowflake/, 'no extension yet');

	$away->sql(<<~'SQL', db => 'odd');
		CREATE SCHEMA "Odd; schema";
		CREATE EXTENSION snowflake SCHEMA "Odd; schema";
		CREATE VIEW public.pg_extension AS SELECT 1 AS wrong;
		CREATE FUNCTION public.pg_is_in_recovery() RETURNS integer RETURN 1 / 0;
		ALTER DATABASE odd SET search_path = public, pg_catalog;
		ALTER DATABASE odd SET DateStyle = 'SQL, DMY';
		ALTER DATABASE odd SET TimeZone = 'Asia/Kolkata';
		SQL
	is_deeply(
		[ problems($home, conninfo($away, 'odd'), $away) ],
		[ '', '', '' ],
		'its search_path, DateStyle, zone and encoding do not matter');

	$away->sql(<<~'SQL', db => 'odd');
		CREATE EXTENSION dblink SCHEMA public;
		CREATE FUNCTION public.dblink_connect(varchar, varchar) RETURNS integer RETURN 1 / 0;
		CREATE FUNCTION public.dblink_get_result(text, text) RETURNS integer RETURN 1 / 0;
		SQL
	is( $away->sql(
			'CREATE TEMP TABLE pg_foreign_server (); SELECT count(worker_id), count(problem) '
			  . sprintf(q{FROM "Odd; schema".snowflake_check_peers('%s')}, conninfo($home)),
			db => 'odd'),
		'2|0',
		'nor do they where the check runs');
};

subtest 'clocks' => sub {
	for my $case ([ 30, 'ahead of' ], [ -30, 'behind' ])
	{
		my ($offset, $words) = @$case;

		$away->set_clock($offset);
		$away->restart;
		my (undef, $row) = check_peers($home, [$away]);
		like($row->{problem}, qr/^clock is [\d.]+ seconds $words the local/, "$words is reported");

		# A peer that answers at all does so within 5 s, which is the largest error.
		cmp_ok(abs($row->{clock_offset} - $offset), '<', 2.5, 'with its offset');
	}

	$away->set_clock(0.9);
	is((problems($home, $away))[1], '', 'under a second is fine');

	# The peer reads its clock at the very end of a slow round trip.
	my $holder = $away->spawn(<<~'SQL');
		BEGIN;
		LOCK pg_extension;
		DO $$ BEGIN
		    WHILE NOT EXISTS (SELECT FROM pg_locks WHERE NOT granted) LOOP
		        PERFORM pg_sleep(0.01);
		    END LOOP;
		END $$;
		SELECT pg_sleep(2);
		COMMIT;
		SQL
	$away->wait_until(
		"SELECT count(*) > 0 FROM pg_locks WHERE relation = 'pg_extension'::regclass");
	my (undef, $slow) = check_peers($home, [$away]);
	$holder->finish;
	cmp_ok($slow->{clock_offset}, '>', 1, 'a slow answer inflates the offset');
	is($slow->{problem}, '', 'which is allowed for');
};

subtest 'generators that refuse' => sub {
	$away->set_clock(3600);
	$away->sql('SELECT snowflake_nextval()');
	$away->set_clock(0);
	like((problems($home, $away))[1], qr/^clock moved backwards by \d+ ms\. Correct/, 'on a peer');

	$away->set_clock(60);
	set_node($away, 1, 1);
	like(
		(problems($home, $away))[1],
		qr/also used by .* clock moved backwards .* seconds ahead/,
		'a row holds all its problems');

	$_->adjust_conf('postgresql.conf', 'snowflake.worker_id', undef) for $home, $away;
	$away->set_clock(0);
	$_->restart for $home, $away;
	for my $row (check_peers($home, [$away]))
	{
		is($row->{worker_id}, undef, 'an unset worker ID is null');
		like($row->{problem}, qr/^snowflake worker ID is not set\. Choose/, 'and is no collision');
	}
};

done_testing();
