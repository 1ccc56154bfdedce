# What benchmarks share: a server, interleaved rounds, and tables of results.
package Bench;

use strict;
use warnings FATAL => 'all';
use Exporter qw(import);

use Carp qw(croak);
use File::Spec;
use IPC::Run;
use List::Util qw(max min);
use PostgreSQL::Test::Utils qw(append_to_file);
use SnowflakeNode;
use Test::Builder;
use Time::HiRes qw(clock_gettime CLOCK_MONOTONIC);

our @EXPORT_OK =
  qw(bench_server seconds pgbench interleave percentile median summary ratio report table);

# PostgreSQL::Test::Utils is about to send standard output to a log file.
open my $terminal, '>&', \*STDOUT or croak "dup: $!";    ## no critic (RequireBriefOpen)
$terminal->autoflush(1);

# Background psql sessions chatter through Test::More.
INIT { Test::Builder->new->output(File::Spec->devnull) }

# A server with production's durability.  Takes SnowflakeNode's options.
sub bench_server
{
	my ($name, %options) = @_;
	my @conf = (
		'fsync = on',
		'wal_level = replica',
		'shared_buffers = 2GB',
		'max_wal_size = 16GB',
		'checkpoint_timeout = 1h',
		'jit = off', @{ $options{conf} // [] });

	return SnowflakeNode->create($name, %options, conf => \@conf);
}

sub seconds
{
	my ($work) = @_;
	my $start = clock_gettime(CLOCK_MONOTONIC);

	$work->();
	return clock_gettime(CLOCK_MONOTONIC) - $start;
}

# Transactions a second of one script.  The options are pgbench's own.
sub pgbench
{
	my ($node, $sql, @options) = @_;
	my $script = $node->basedir . '/script.sql';

	unlink $script;
	append_to_file($script, $sql);
	IPC::Run::run([ qw(pgbench -n -M prepared -f), $script, @options, $node->connstr('postgres') ],
		'>&', \my $output)
	  or croak "pgbench failed on: $sql";
	return $output =~ /^tps = ([\d.]+)/m ? $1 : croak $output;
}

# Runs each contender (name => sub) once a round, in an order that rotates, so
# that noise falls on all alike.  Returns { name => [a result for each round] }.
sub interleave
{
	my ($rounds, %contenders) = @_;
	my @names = sort keys %contenders;
	my %results;

	for (1 .. $ENV{BENCH_ROUNDS} // $rounds)
	{
		push @{ $results{$_} }, $contenders{$_}->() for @names;
		push @names, shift @names;
	}
	return \%results;
}

sub percentile
{
	my ($values, $share) = @_;
	my @sorted = sort { $a <=> $b } @$values;

	return $sorted[ int($share * $#sorted + 0.5) ];
}

sub median
{
	my ($values) = @_;

	return percentile($values, 0.5);
}

# "median (lowest to highest)", each in a sprintf format.
sub summary
{
	my ($values, $format) = @_;

	return sprintf "$format ($format to $format)", median($values), min(@$values), max(@$values);
}

# Round by round, which cancels what slowed a whole round.
sub ratio
{
	my ($numerators, $denominators) = @_;

	return [ map { $numerators->[$_] / $denominators->[$_] } 0 .. $#$numerators ];
}

sub report
{
	my (@lines) = @_;

	print {$terminal} map { "$_\n" } @lines;
	return;
}

sub table
{
	my ($title, $header, @rows) = @_;

	return report(
		'', $title, '',
		map { '| ' . join(' | ', @$_) . ' |' } $header,
		[ ('---') x @$header ], @rows);
}

1;
