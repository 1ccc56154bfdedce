# What one call costs when the ceiling does not bind, and how that scales.
use strict;
use warnings FATAL => 'all';
use Bench qw(bench_server pgbench interleave median summary ratio table);

my $node = bench_server('call_cost');
my $rows = 1_000_000;
my $wide = "snowflake_nextval('epoch=1288834974657 time=41 worker=5 sequence=17')";
my %calls = (
	'empty scan' => 'n',
	'snowflake_nextval' => $wide,
	'nextval' => "nextval('counter')",
	'snowflake_timestamp' => 'snowflake_timestamp(n)');

$node->sql('CREATE SEQUENCE counter');

sub nanoseconds_a_row
{
	my ($call, $clients) = @_;
	my $sql = "SELECT count($call) FROM (SELECT generate_series(1::bigint, $rows) AS n) g";

	return sub { 1e9 / $rows / pgbench($node, $sql, '-c', $clients, '-j', $clients, '-T', 1) };
}

my $gross = interleave(
	21,
	(map { $_ => nanoseconds_a_row($calls{$_}, 1) } keys %calls),
	'two clients' => nanoseconds_a_row($wide, 2));

sub net
{
	my ($name) = @_;

	return [ map { $gross->{$name}[$_] - $gross->{'empty scan'}[$_] } 0 .. $#{ $gross->{$name} } ];
}

table(
	sprintf('One call, net of an empty scan of %.0f ns a row', median($gross->{'empty scan'})),
	[ 'Function', 'Nanoseconds', 'Share of `nextval`' ],
	map { [ "`$_`", summary(net($_), '%.1f'), summary(ratio(net($_), net('nextval')), '%.2f') ] }
	  qw(nextval snowflake_nextval snowflake_timestamp));
table(
	'Scaling',
	['IDs a second of two clients, over one'],
	[ summary(ratio(@$gross{ 'snowflake_nextval', 'two clients' }), '%.2f') ]);
