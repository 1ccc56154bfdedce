# A backend's size over 100 million calls, and the size of the shared segment.
use strict;
use warnings FATAL => 'all';
use Bench qw(bench_server table);
use List::Util qw(min);
use PostgreSQL::Test::Utils qw(slurp_file);

my $wide = "snowflake_nextval('epoch=1288834974657 time=41 worker=5 sequence=17')";

sub segment_sizes
{
	my ($pid) = @_;
	my %sizes;

	for (split /\n/, slurp_file("/proc/$pid/maps"))
	{
		$sizes{$1} = -s $1 if m{(/dev/shm/PostgreSQL\.\d+)};
	}
	return %sizes;
}

my (@shared, @private);
for my $connections (100, 1000)
{
	my $node = bench_server("memory_$connections", conf => ["max_connections = $connections"]);
	my $session = $node->background_psql('postgres');
	my $pid = $session->query_safe('SELECT pg_backend_pid()');
	my %before = segment_sizes($pid);

	$session->query_safe("SELECT $wide");
	my %after = segment_sizes($pid);

	# From version 17 the server's own, larger, registry of segments is new too.
	push @shared, [ $connections, min(map { $after{$_} } grep { !$before{$_} } keys %after) ];

	for my $calls ($connections == 100 ? (1_000_000, 100_000_000) : ())
	{
		$session->query_safe("SELECT count($wide) FROM (SELECT generate_series(1, $calls)) g");
		my %kb = slurp_file("/proc/$pid/status") =~ /^(\w+):\s*(\d+) kB/mg;
		push @private, [ $calls, $kb{VmHWM} - $kb{RssShmem} - $kb{RssFile} ];
	}
	$session->quit;
	$node->stop;
}

table('Shared memory', [ '`max_connections`', 'Bytes' ], @shared);
table('Backend memory', [ 'After one statement of so many calls', 'Peak private kB' ], @private);
