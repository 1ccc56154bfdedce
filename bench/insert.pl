# INSERT into a table with a primary key, in bulk and row by row, beside other keys.
use strict;
use warnings FATAL => 'all';
use Bench qw(bench_server seconds pgbench interleave percentile summary ratio table);
use PostgreSQL::Test::Utils qw(slurp_file);

my $node = bench_server('insert');
my %keys = (
	snowflake => 'bigint DEFAULT snowflake_nextval()',
	bigserial => 'bigserial',
	uuid_v4 => 'uuid DEFAULT gen_random_uuid()');
$keys{uuid_v7} = 'uuid DEFAULT uuidv7()' if $node->major_version >= 18;

sub empty_table
{
	my ($key) = @_;

	return $node->sql(
		"DROP TABLE IF EXISTS t; CREATE TABLE t (id $key PRIMARY KEY, n int); CHECKPOINT");
}

sub bulk_seconds
{
	my ($key) = @_;

	return sub {
		empty_table($key);
		return seconds(sub { $node->sql('INSERT INTO t (n) SELECT generate_series(1, 1000000)') });
	};
}

sub single_row_latencies
{
	my ($key) = @_;
	my $prefix = $node->basedir . '/latency';

	return sub {
		unlink glob "$prefix.*";
		empty_table($key);
		pgbench($node, 'INSERT INTO t (n) VALUES (1)', qw(-c 16 -T 2 -l), "--log-prefix=$prefix");
		return [ map { slurp_file($_) =~ /^\d+ \d+ (\d+)/mg } glob "$prefix.*" ];
	};
}

my $times = interleave(7, map { $_ => bulk_seconds($keys{$_}) } keys %keys);
table(
	'INSERT ... SELECT of a million rows',
	[ 'Key', 'Seconds', 'Times `bigserial`' ],
	map {
		[
			"`$_`",
			summary($times->{$_}, '%.2f'),
			summary(ratio(@$times{ $_, 'bigserial' }), '%.2f')
		]
	} sort keys %keys);

# One round's tail is mostly the disk's mood, so the rounds are pooled.  The
# second bigserial shows how much noise is left.
my $rounds = interleave(
	21,
	'`bigserial`' => single_row_latencies($keys{bigserial}),
	'`bigserial` again' => single_row_latencies($keys{bigserial}),
	'`snowflake`' => single_row_latencies($keys{snowflake}));
my %pooled = map {
	$_ => [ map { @$_ } @{ $rounds->{$_} } ]
} keys %$rounds;

sub latency_cells
{
	my ($name, $share) = @_;
	my ($own, $baseline) = map { percentile($pooled{$_}, $share) } $name, '`bigserial`';

	return map { sprintf '%.2f', $_ } $own / 1000, $own / $baseline;
}

table(
	'Single-row INSERT at 16 clients',
	[ 'Key', 'Median, ms', 'Ratio', '99th percentile, ms', 'Ratio' ],
	map { [ $_, latency_cells($_, 0.5), latency_cells($_, 0.99) ] } sort keys %pooled);
