# How often the generator syncs the WAL, and what a slow disk does to it.
use strict;
use warnings FATAL => 'all';
use List::Util qw(uniq);
use PostgreSQL::Test::Utils qw(append_to_file slurp_file system_or_bail);
use SnowflakeTest qw(ids_in id_time clients_ok);
use Test::More;

my $dir = PostgreSQL::Test::Utils::tempdir();
system_or_bail(qw(cc -shared -fPIC -o), "$dir/watch_sync.so", 'test/watch_sync.c');

my $node = SnowflakeNode->create(
	'sync',
	conf => [ 'fsync = on', 'wal_sync_method = fdatasync', 'autovacuum = off' ],
	env => { LD_PRELOAD => "$dir/watch_sync.so", SYNC_LOG => "$dir/log", SYNC_SLOW => "$dir/slow" }
);
my $one = 'SELECT snowflake_nextval();';

my $output = $node->sql(<<'SQL');
BEGIN;
SELECT 'pid', pg_backend_pid();
SELECT snowflake_nextval() FROM generate_series(1, 250) AS n WHERE pg_sleep(0.01 + 0 * n) IS NOT NULL;
SELECT 'horizon', last_value FROM snowflake_horizon;
SELECT pg_sleep(1.1);
SELECT 'horizon', last_value FROM snowflake_horizon;
ROLLBACK;
SQL
my ($pid) = $output =~ /^pid\|(\d+)/m;
my $syncs = grep { $_ == $pid } split /\n/, slurp_file("$dir/log");
my $seconds = uniq map { int id_time($_) } ids_in($output);
ok($syncs >= 1 && $syncs <= $seconds, "$syncs syncs for IDs in $seconds different seconds");
is(scalar(uniq $output =~ /^horizon\|(\d+)/mg), 1, 'an idle generator leaves the horizon alone');

# A second database moves the shared cursor on while the first one syncs.
$node->sql('CREATE DATABASE other TEMPLATE postgres', db => 'template1');
append_to_file("$dir/slow", '');
my @ids = clients_ok([ $node->spawn_many(4, "BEGIN; $one $one ROLLBACK;", qw(postgres other)) ],
	'every call returns when a sync takes 1.1 s');
is(scalar @ids, 8, 'with its ID');
unlink "$dir/slow" or die "unlink: $!\n";

done_testing();
