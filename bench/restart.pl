# How long the first ID takes after a restart that directly follows an ID.
use strict;
use warnings FATAL => 'all';
use Bench qw(bench_server seconds interleave summary table);
use Time::HiRes qw(sleep);

my $node = bench_server('restart');
my $generate = sub { $node->sql('SELECT snowflake_nextval()') };

sub first_id
{
	# The wait depends on where in its second the last ID fell.
	sleep rand 1;
	$generate->();
	$node->restart;
	return seconds($generate);
}

table(
	'After a restart',
	['Seconds to the first ID'],
	[ summary(interleave(15, restart => \&first_id)->{restart}, '%.2f') ]);
