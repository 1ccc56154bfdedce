# Many connections at once: unique, rising, and ordered between statements.
use strict;
use warnings FATAL => 'all';
use SnowflakeFaults qw(enter_new_second);
use SnowflakeTest qw(ids_in rising_ok clients_ok);
use Test::More;

my $writer = <<'SQL' x 20;
INSERT INTO orders DEFAULT VALUES RETURNING id;
INSERT INTO orders (n) SELECT generate_series(1, 200) RETURNING id;
SELECT snowflake_nextval() FROM generate_series(1, 1000);
SQL

for my $libraries ('', 'snowflake')
{
	my $node = SnowflakeNode->create("preload_$libraries",
		conf => [ "shared_preload_libraries = '$libraries'", 'max_connections = 25' ]);

	$node->sql('CREATE TABLE orders (id bigint PRIMARY KEY DEFAULT snowflake_nextval(), n int)');
	$node->sql('CREATE DATABASE other TEMPLATE postgres', db => 'template1');
	my @ids = clients_ok(
		[ $node->spawn_many(16, $writer, qw(postgres other)) ],
		"16 writers in two databases, preloading '$libraries'");
	is(scalar @ids, 16 * 20 * 1201, 'every ID arrived');

	rising_ok(
		[ ids_in($node->sql("SELECT snowflake_nextval();\n\\connect\n" x 200)) ],
		'eight times as many connections as the server allows at once');
	$node->wait_until('SELECT count(*) = 0 FROM snowflake_backends');
	is($node->status('ids_issued'), @ids + 200, 'departed backends are still counted');
	$node->stop;
}

my $node = SnowflakeNode->create('frozen', fake_clock => 1);
my ($bulk, $single) = map { $node->background_psql('postgres') } 1 .. 2;
my $one = 'SELECT snowflake_nextval();';

# 700 IDs leave part of a lease unspent.  A frozen clock keeps all that follows
# in that millisecond.
my $many = 'SELECT snowflake_nextval() FROM generate_series(1, 700);';
$node->sql($one);

for my $begin ('', 'BEGIN;')
{
	$node->freeze_clock(enter_new_second($node));
	my @ids = map { ids_in($_) } $bulk->query_safe("$begin $many"), $single->query_safe($one),
	  $bulk->query_safe($one), $single->query_safe($many), $bulk->query_safe($one);

	is($ids[0] >> 22, $ids[-1] >> 22, 'all in one millisecond');
	is($ids[0] & 4095, 0, 'whose sequence starts at 0');
	cmp_ok($ids[700], '>', $ids[699] + 1, 'the bulk statement had a lease');
	rising_ok(\@ids, "each statement's IDs exceed all earlier ones, after '$begin'");
}
$bulk->query_safe('COMMIT');

$node->freeze_clock(enter_new_second($node));
is($node->sql(<<~'SQL'), 't', 'a lease ends with its transaction, within one statement too');
	CREATE PROCEDURE gap(INOUT has_gap boolean) AS $$
	DECLARE
		last_id bigint := max(snowflake_nextval()) FROM generate_series(1, 700);
	BEGIN
		COMMIT;
		has_gap := snowflake_nextval() > last_id + 1;
	END $$ LANGUAGE plpgsql;
	CALL gap(NULL);
	SQL

# Other roles' rows show only a PID, as in pg_stat_activity.
$node->sql('CREATE ROLE alice LOGIN; CREATE ROLE monitor LOGIN IN ROLE pg_read_all_stats');
my $pids = join ',', map { $_->query_safe('SELECT pg_backend_pid()') } $bulk, $single;
my $visible =
	"SELECT snowflake_nextval() AS id \\gset\n"
  . 'SELECT count(pid), count(last_id), count(ids_issued) FROM snowflake_backends '
  . "WHERE pid IN ($pids, pg_backend_pid())";
is($node->sql($visible, user => 'alice'), '3|1|1', 'a role sees only its own figures');
is($node->sql($visible, user => 'monitor'), '3|3|3', 'pg_read_all_stats sees all');
is($node->sql('SELECT count(*) FROM snowflake_backends WHERE pid = pg_backend_pid()'),
	0, 'a backend that made no ID has no row');

$node->set_clock(0);
$_->quit for $bulk, $single;

$node = SnowflakeNode->create('crowded', conf => ['max_connections = 2000']);
like($node->sql($one), qr/^\d{19}$/, 'slots for 2,000 connections need no preloading');

done_testing();
