# snowflake_check_peers() on peers that do not answer, and what it must not reveal or allow.
use strict;
use warnings FATAL => 'all';
use IO::Socket::UNIX;
use PostgreSQL::Test::Utils;
use SnowflakeCluster qw(cluster_node conninfo peers_call check_peers problems);
use Test::More;

my $home = cluster_node('home', worker => 1);
my $away = cluster_node('away', worker => 2);
my $away_string = conninfo($away);

$away->sql(q{CREATE ROLE guarded LOGIN PASSWORD 'hunter2'; CREATE ROLE trusted LOGIN});
unlink $away->data_dir . '/pg_hba.conf';
$away->append_conf('pg_hba.conf', "local all guarded scram-sha-256\nlocal all all trust");
$away->restart;

# Port 1 has a socket that never answers, and port 2 has none.
my $sockets = PostgreSQL::Test::Utils::tempdir_short();
my $listener = IO::Socket::UNIX->new(Local => "$sockets/.s.PGSQL.1", Listen => 20)
  or die "listen: $!\n";
my ($silent, $down) = map { "host=$sockets port=$_" } 1, 2;

# Logins work in these databases, but the status view is locked.
my $lock_waits = q{SELECT count(*) FROM pg_locks WHERE NOT granted};
$away->sql('CREATE DATABASE stuck');
$away->sql('CREATE EXTENSION snowflake', db => 'stuck');
my $holder = $away->spawn('BEGIN; DROP EXTENSION snowflake; SELECT pg_sleep(600)', db => 'stuck');
$away->wait_until(q{SELECT count(*) = 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'});
my $stuck = conninfo($away, 'stuck');

$home->sql(<<~"SQL");
	CREATE SERVER silent FOREIGN DATA WRAPPER dblink_fdw OPTIONS (host '$sockets', port '1');
	CREATE USER MAPPING FOR postgres SERVER silent;
	SQL

# Starts a check, which then looks for a healthy peer and for leftovers.
sub start_check
{
	my ($peer, $before) = @_;
	my ($call, $next_call) = (peers_call($peer, $away), peers_call($away));

	return $home->spawn(($before // '') . <<~"SQL");
		SELECT worker_id, problem FROM $call OFFSET 1;
		RESET statement_timeout;
		SELECT dblink_get_connections() IS NULL, count(problem) FROM $next_call;
		SQL
}

subtest 'peers that hang' => sub {
	my %jobs = (
		'a silent socket' => start_check($silent),
		'a silent foreign server' => start_check('silent'),
		'a query that blocks' => start_check($stuck));

	for my $name (sort keys %jobs)
	{
		my ($output, $errors) = $jobs{$name}->finish;

		like($output, qr/^\|.*timeout expired\. Check .*\n2\|\nt\|0$/, "$name is a row");
		is($errors, '', 'and no more');
	}
	$away->wait_until("SELECT ($lock_waits) = 0");
};

subtest 'the user can still cancel' => sub {
	my %jobs = map { $_ => start_check($_, 'SET statement_timeout = 1000;') } $silent, $stuck;
	my $canceled = start_check($silent, 'SET application_name = impatient;');

	$home->wait_until(<<~'SQL');
		SELECT pg_cancel_backend(pid) FROM pg_stat_activity
		WHERE application_name = 'impatient' AND state = 'active' AND query LIKE '%OFFSET%'
		  AND query_start < now() - interval '0.3 s'
		SQL
	like(join('|', $canceled->finish), qr/^t\|0\|.*57014: .* user request/, 'by request');
	like(join('|', $_->finish), qr/^t\|0\|.*57014: .* statement timeout/, 'by statement_timeout')
	  for values %jobs;
	$away->sql('SELECT pg_terminate_backend(pid, 60000) FROM pg_locks WHERE NOT granted');
};

subtest 'a peer that gives up in mid-query' => sub {
	for my $action (qw(cancel terminate))
	{
		my $job = start_check($stuck);

		$away->wait_until("SELECT pg_${action}_backend(pid) FROM pg_locks WHERE NOT granted");
		like(
			join('|', $job->finish),
			qr/^\|could not read this peer's status: .*\n2\|\nt\|0\|$/,
			"a $action there is a row here");
	}
};
$away->sql(q{SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = 'stuck'});
$holder->finish;

subtest 'peers that refuse' => sub {
	my @problems = problems(
		$home, $down,
		"$away_string user=guarded password=wrong",
		conninfo($away, 'absent'),
		"$away_string user=guarded password=hunter2");

	like($problems[1], qr/No such file or directory\. Check that this peer is running/, 'down');
	like($problems[2], qr/password authentication failed for user "guarded"/, 'wrong password');
	like($problems[3], qr/database "absent" does not exist/, 'wrong database');
	is($problems[4], '', 'the next peer is still checked');
};

subtest 'no password shows' => sub {
	my $options = sprintf 'host=%s&port=%d', $away->host, $away->port;
	my @strings = (
		"$away_string user=guarded password=hunter2",
		"$away_string user=guarded password=hunter3",
		"$down password=hunter2",
		"$away_string password=my hunter2",
		"$away_string password=my hunter2=x",
		"$away_string password='hunter2",
		"$away_string user= password=hunter2",
		"$away_string options= password=hunter2",
		"$away_string sslmode= password=hunter2",
		"$away_string dbname=postgresql://guarded:hunter2\@",
		"$away_string password=hunter2 application_name=" . 'x' x 100,
		"postgresql://guarded:hunter2\@/postgres?$options",
		"postgresql://guarded:hunter2%zz\@/postgres?$options",
		"postgresql://guarded:my\@hunter2\@/postgres?$options",
		"postgresql://guarded:my/hunter2\@/postgres?$options",
		"postgresql://guarded:hunter2\@[/postgres?$options",
		"postgresql:///postgres?$options&user=guarded&password=hunter2=");
	my $call = peers_call(@strings);
	my (undef, $rows, $messages) =
	  $home->try_sql("SET client_min_messages = debug1; SELECT * FROM $call");

	is(scalar(split /\n/, $rows), @strings + 1, 'each string has its row');
	unlike("$rows$messages", qr/hunter/, 'in no row or message');
	like($rows, qr/^peer 4\|+could not connect/m, 'a malformed string is known by its place');
};

subtest 'the caller\'s rights' => sub {
	my ($host, $port) = ($away->host, $away->port);
	my @servers = qw(allowed forbidden unmapped);

	$home->sql('CREATE EXTENSION postgres_fdw; CREATE ROLE monitor LOGIN');
	$home->sql(<<~"SQL") for @servers;
		CREATE SERVER $_ FOREIGN DATA WRAPPER postgres_fdw
		    OPTIONS (host '$host', port '$port', dbname 'postgres', fetch_size '10');
		CREATE USER MAPPING FOR monitor SERVER $_ OPTIONS (user 'guarded', password 'hunter2');
		SQL
	$home->sql(<<~"SQL");
		GRANT USAGE ON FOREIGN SERVER allowed, unmapped TO monitor;
		DROP USER MAPPING FOR monitor SERVER unmapped;
		CREATE SUBSCRIPTION feed CONNECTION '$away_string user=guarded password=hunter2'
		    PUBLICATION anything WITH (connect = false);
		CREATE DATABASE elsewhere;
		SQL
	$home->sql(
		"CREATE SUBSCRIPTION unrelated CONNECTION '$down' PUBLICATION p WITH (connect = off)",
		db => 'elsewhere');

	my @rows = check_peers($home, [], user => 'monitor');
	is_deeply([ map { $_->{peer} } @rows ], [ 'local', @servers, 'feed' ], 'peers are found');
	is("$rows[1]{worker_id}$rows[1]{problem}", 2, 'a server with a password is checked');
	like($rows[2]{problem}, qr/permission denied for foreign server/, 'one without USAGE is not');
	like($rows[3]{problem}, qr/user mapping not found/, 'nor one without a mapping');
	like($rows[4]{problem}, qr/permission denied to read this subscription/, 'nor a subscription');
	is((check_peers($home, []))[4]{worker_id}, 2, 'which a superuser can check');

	@rows = check_peers(
		$home,
		[ map { "$away_string $_" } 'user=trusted', 'user=trusted password=unused' ],
		user => 'monitor');
	like($_->{problem}, qr/password .*required/, 'a login without a password is refused')
	  for @rows[ 1, 2 ];

	$home->sql('REVOKE EXECUTE ON FUNCTION dblink_connect(text, text) FROM PUBLIC');
	like(
		(check_peers($home, ['allowed'], user => 'monitor'))[1]{problem},
		qr/permission denied for function dblink_connect/,
		'a role that may not use dblink cannot use it this way');
};

is($home->sql(<<~"SQL"), "OK\nOK\n0\n1\n2", 'the caller\'s own dblink connections are left alone');
	SELECT dblink_connect('$away_string');
	SELECT dblink_connect('mine', '$away_string');
	SELECT count(problem) FROM snowflake_check_peers('$away_string');
	SELECT * FROM dblink('SELECT 1') AS (n integer);
	SELECT * FROM dblink('mine', 'SELECT 2') AS (n integer);
	SQL

done_testing();
