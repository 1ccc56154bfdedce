# What key conversion costs: planning against pg_dump, and converting against
# the DDL that one would write by hand.
use strict;
use warnings FATAL => 'all';
use Bench qw(bench_server seconds interleave summary ratio table);
use Carp qw(croak);

my $rows = 10_000_000;
my @sizes = (50, 150, 500);
my $node =
  bench_server('convert', conf => [ 'max_locks_per_transaction = 1024', 'autovacuum = off' ]);

sub planning_row
{
	my ($tables) = @_;
	my $db = "tables_$tables";
	my $plan = "SELECT count(*) FROM snowflake_convert_schema('many', dry_run => true)";
	my @dump = (qw(pg_dump --schema-only -f /dev/null --no-sync), $node->connstr($db));

	$node->sql(<<~"SQL");
		CREATE DATABASE $db;
		\\connect $db
		SET synchronous_commit = off;
		CREATE EXTENSION snowflake;
		\\set schema many
		\\set tables $tables
		\\i test/convert/many_tables.sql
		VACUUM ANALYZE;
		SQL
	my $times = interleave(
		5,
		plan => sub {
			seconds(sub { $node->sql($plan, db => $db) > $tables or croak 'no plan' });
		},
		dump => sub {
			seconds(sub { system(@dump) == 0 or croak 'pg_dump failed' });
		});

	return [
		$tables,
		2 * $tables,
		summary($times->{plan}, '%.2f'),
		summary([ map { 1000 * $_ / $tables } @{ $times->{plan} } ], '%.1f'),
		summary($times->{dump}, '%.2f'),
		summary(ratio($times->{plan}, $times->{dump}), '%.2f')
	];
}

# Rolled back, so that every contender starts from the same table.
sub time_on_big_table
{
	my ($sql) = @_;

	$node->sql('CHECKPOINT');
	return seconds(sub { $node->sql("BEGIN; $sql; ROLLBACK", timeout => 3600) });
}

table(
	'Planning a conversion (target: under 5 times pg_dump at 500 tables, and linear)',
	[ 'Tables', 'Foreign keys', 'Dry run, s', 'ms a table', 'pg_dump --schema-only, s', 'Ratio' ],
	map { planning_row($_) } @sizes);

$node->sql(<<"SQL", timeout => 3600);
CREATE TABLE big (id serial, amount integer, note text);
INSERT INTO big SELECT n, n % 1000, 'row ' || n FROM generate_series(1, $rows) n;
ALTER TABLE big ADD PRIMARY KEY (id);
VACUUM (FREEZE, ANALYZE) big;
SQL
my $by_hand =
  'ALTER TABLE big ALTER id TYPE bigint, ALTER id SET DEFAULT snowflake_id(); ANALYZE big';
my $times = interleave(
	3,
	convert => sub { time_on_big_table("SELECT snowflake_convert('big')") },
	by_hand => sub { time_on_big_table($by_hand) });

table(
	'Converting one table (target: within 1.2 times the hand-written DDL)',
	[ 'Rows', 'snowflake_convert, s', 'ALTER TABLE and ANALYZE, s', 'Ratio' ],
	[
		$rows,
		summary($times->{convert}, '%.1f'),
		summary($times->{by_hand}, '%.1f'),
		summary(ratio($times->{convert}, $times->{by_hand}), '%.2f')
	]);
