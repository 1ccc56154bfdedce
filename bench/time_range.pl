# One day out of 10 million rows, by the key alone and by an indexed created_at.
use strict;
use warnings FATAL => 'all';
use Bench qw(bench_server pgbench interleave summary table);

my $node = bench_server('time_range', conf => ['max_parallel_workers_per_gather = 0']);
my ($since, $until) = ("'2025-02-15 00:00+00'", "'2025-02-16 00:00+00'");

# The key that a row made at created_at would have had.
my %keys = (
	snowflake => 'snowflake_encode(created_at, 0, 7, 0)',
	bigserial => 'n::bigint',
	uuid_v4 => 'gen_random_uuid()');
$keys{uuid_v7} = 'uuidv7(created_at - clock_timestamp())' if $node->major_version >= 18;

my %queries;
for my $name (sort keys %keys)
{
	my $has_column = $name ne 'snowflake';
	my $column = $has_column ? ', created_at' : '';

	# 100,000 rows a day for 100 days.  The indexes are built afterwards, so each
	# is as small as it can be.
	$node->sql(<<~"SQL" . ($has_column ? "CREATE INDEX ON $name (created_at);" : ''));
		CREATE TABLE $name AS SELECT $keys{$name} AS id, n $column
		FROM (SELECT n, '2025-01-01 00:00+00'::timestamptz + n * interval '864 ms' AS created_at
			  FROM (SELECT generate_series(0, 9999999) AS n) AS numbers) AS rows;
		ALTER TABLE $name ADD PRIMARY KEY (id);
		VACUUM ANALYZE $name;
		SQL

	my $query = "SELECT count(*), sum(n) FROM $name WHERE "
	  . (
		$has_column
		? "created_at >= $since AND created_at < $until"
		: "snowflake_between(id, $since, $until)");
	$node->sql($query) eq '100000|454999950000' or die "$name finds other rows\n";
	$queries{$name} = sub { 1000 / pgbench($node, $query, qw(-t 50)) };
}
$node->sql('CHECKPOINT');

my $times = interleave(7, %queries);
table(
	'One day (100,000 rows) out of 10 million',
	[ 'Key', 'Query, ms', 'Indexes, MB', 'Table, MB' ],
	map {
		[
			"`$_`" . ($_ eq 'snowflake' ? ' alone' : ' and `created_at`'),
			summary($times->{$_}, '%.1f'),
			split /\|/,
			$node->sql("SELECT pg_indexes_size('$_') >> 20, pg_table_size('$_') >> 20")
		]
	} sort keys %keys);
