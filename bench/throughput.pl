# IDs a second beside other generators, and the chart of that.
use strict;
use warnings FATAL => 'all';
use Bench qw(bench_server pgbench interleave median summary ratio table);
use Chart qw(bar_chart);
use PostgreSQL::Test::Utils qw(append_to_file);

my $ceiling = 4.096;
my $node = bench_server('throughput');
my @calls = ('snowflake_nextval()', "nextval('counter')", 'gen_random_uuid()');
my (@rows, @groups);

push @calls, 'uuidv7()' if $node->major_version >= 18;
$node->sql('CREATE SEQUENCE counter');

sub millions_a_second
{
	my ($call, $clients) = @_;
	my $sql = "SELECT count($call) FROM (SELECT generate_series(1,50000)) g";

	return sub { pgbench($node, $sql, '-c', $clients, '-T', 2) * 50_000 / 1e6 };
}

for my $clients (1, 2, 16)
{
	my $rates = interleave(5, map { $_ => millions_a_second($_, $clients) } @calls);
	my ($ours, $sequence) = @$rates{@calls};

	push @rows,
	  [
		$clients,
		(map { summary($rates->{$_}, '%.2f') } @calls),
		sprintf('%.1f%%', 100 * median($ours) / $ceiling),
		sprintf('%.2f', median(ratio($ours, $sequence)))
	  ];
	push @groups,
	  [
		$clients == 1 ? '1 client' : "$clients clients",
		map { [ s/'counter'//r, median($rates->{$_}) ] } @calls
	  ];
}

table('Millions of IDs a second',
	[ 'Clients', (map { "`$_`" } @calls), 'Of the ceiling', 'Times `nextval`' ], @rows);
append_to_file('tmp_check/throughput.svg',
	bar_chart('Millions of IDs a second', [ "the format's ceiling", $ceiling ], @groups));
