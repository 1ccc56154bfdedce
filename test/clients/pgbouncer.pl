# PgBouncer in transaction mode, where a client's transactions run on different
# backends and a backend serves different clients.
use strict;
use warnings FATAL => 'all';
use lib 'test/clients/lib';

use ClientTest qw(create_server app_sql run_client example_on_both_schemas_ok);
use IPC::Run;
use PostgreSQL::Test::Utils qw(append_to_file);
use SnowflakeTest qw(code_blocks);
use Test::More;

my $node = create_server();
my ($dir, $host, $port) = ($node->basedir, $node->host, $node->port);
my $pooler_port = PostgreSQL::Test::Cluster::get_free_port();

append_to_file("$dir/users", qq{"app" ""\n});
append_to_file("$dir/pgbouncer.ini", <<"INI");
[databases]
one_backend = host=$host port=$port dbname=new pool_size=1
* = host=$host port=$port

[pgbouncer]
unix_socket_dir = $host
listen_port = $pooler_port
auth_type = trust
auth_file = $dir/users
pool_mode = transaction
default_pool_size = 3
server_round_robin = 1
log_connections = 0
log_disconnections = 0
INI

my $log = '';
my $pooler = IPC::Run::start([ '/usr/sbin/pgbouncer', "$dir/pgbouncer.ini" ],
	\undef, '>&', \$log, IPC::Run::timeout($PostgreSQL::Test::Utils::timeout_default));
END { local $? = 0; $pooler->kill_kill if $pooler; }
$pooler->pump until $log =~ /process up/;

sub pooled
{
	my ($db, @command) = @_;

	return run_client($node, 'node', \@command, PGPORT => $pooler_port, PGDATABASE => $db);
}

example_on_both_schemas_ok($node, sub { pooled(shift, qw(node example.js)) });

app_sql($node, 'new', <<'SQL');
CREATE TABLE draws (
    id bigint PRIMARY KEY DEFAULT snowflake_id(), client int, turn int,
    backend int DEFAULT pg_backend_pid())
SQL
append_to_file("$dir/draw.sql", <<'SQL');
\set turn :turn + 1
INSERT INTO draws (client, turn) SELECT :client_id, :turn FROM generate_series(1, 100);
SQL
pooled(qw(new pgbench -n -c 8 -t 100 -D turn=0 -f), "$dir/draw.sql");

my ($turns, $moves, $falls) = split /\|/, app_sql($node, 'new', <<'SQL');
SELECT count(*), count(*) FILTER (WHERE moved), count(*) FILTER (WHERE fell)
FROM (SELECT backend <> lag(backend) OVER turns AS moved, min(id) <= lag(max(id)) OVER turns AS fell
      FROM draws GROUP BY client, turn, backend
      WINDOW turns AS (PARTITION BY client ORDER BY turn)) AS steps
SQL
is($turns, 800, 'eight clients insert side by side');
cmp_ok($moves, '>', 0, 'they move between backends');
is($falls, 0, "and each client's IDs rise all the same");

my ($transaction) = grep { /snowflake_currval/ } code_blocks('docs/clients.md', 'sql');
my @psql = qw(psql -XAtq -v ON_ERROR_STOP=1 -c);
is( pooled('one_backend', @psql, $transaction),
	pooled('one_backend', @psql, 'SELECT max(id) FROM orders'),
	"inside a transaction, snowflake_currval() is the client's own ID");

my $id = pooled('one_backend', @psql, 'SELECT snowflake_id()');
is(pooled('one_backend', @psql, 'SELECT snowflake_currval()'),
	$id, "outside one it can be another client's, as the docs warn");

done_testing();
