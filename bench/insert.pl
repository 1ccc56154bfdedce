# INSERT into a table with a primary key, in bulk and row by row, beside other keys.
use strict;
use warnings FATAL => 'all';
use Bench qw(bench_server seconds pgbench interleave percentile summary ratio table);
use PostgreSQL::Test::Utils qw(slurp_file);

my $node = bench_server('insert');
my %keys = ($node);
my @names = sort keys %keys;

sub empty_table
{
	my ($name) = @_;

	return $node->sql(
			"DROP TABLE IF EXISTS t; CREATE TABLE t (id $keys{$name} PRIMARY KEY, n int); "
		  . 'CHECKPOINT');
}

sub bulk
{
	my ($name) = @_;

	empty_table($name);
	return seconds(sub { $node->sql('INSERT INTO t (n) SELECT generate_series(1, 1000000)') });
}

# Returns the median and the 99th percentile of the latencies, in milliseconds.
sub single_rows
{
	my ($name) = @_;
	my $prefix = $node->basedir . '/latency';

	empty_table($name);
	pgbench($node, 'INSERT INTO t (n) VALUES (1)', qw(-c 16 -T 3 -l), "--log-prefix=$prefix");
	my @latencies = map { slurp_file($_) =~ /^\d+ \d+ (\d+)/mg } glob "$prefix.*";
	unlink glob "$prefix.*";
	return [ map { percentile(\@latencies, $_) / 1000 } 0.5, 0.99 ];
}

sub compare
{
	my ($title, $results) = @_;

	return table(
		$title,
		[ 'Key', 'Result', 'Times `bigserial`' ],
		map {
			[
				"`$_`",
				summary($results->{$_}, '%.2f'),
				summary(ratio($results->{$_}, $results->{bigserial}), '%.2f')
			]
		} @names);
}

sub contenders
{
	my ($measure) = @_;
	my %contenders;

	for my $name (@names)
	{
		$contenders{$name} = sub { $measure->($name) };
	}
	return %contenders;
}

compare('INSERT ... SELECT of a million rows, in seconds', interleave(7, contenders(\&bulk)));

my $latencies = interleave(9, contenders(\&single_rows));
for my $figure ([ 0, 'median' ], [ 1, '99th percentile' ])
{
	my ($index, $label) = @$figure;

	compare(
		"Single-row INSERT at 16 clients, $label in ms",
		{
			map {
				$_ => [ map { $_->[$index] } @{ $latencies->{$_} } ]
			} @names
		});
}
