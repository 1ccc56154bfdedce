# What TAP tests need: SnowflakeNode, and checks on lists of IDs.
package SnowflakeTest;

use strict;
use warnings FATAL => 'all';
use Exporter qw(import);

use PostgreSQL::Test::Utils qw(slurp_file);
use SnowflakeNode;
use Test::More;

our @EXPORT_OK = qw(ids_in id_time count_repeats rising_ok distinct_ok code_blocks);

sub ids_in
{
	my ($output) = @_;

	return $output =~ /^(\d{10,})$/mg;
}

# The Unix time of an ID in the default layout.
sub id_time
{
	my ($id) = @_;

	return (($id >> 22) + 1_288_834_974_657) / 1000;
}

sub count_repeats
{
	my ($ids) = @_;
	my %seen;

	return scalar grep { $seen{$_}++ } @$ids;
}

# Rising IDs are distinct too.  Fewer than two prove nothing, and fail.
sub rising_ok
{
	my ($ids, $name) = @_;
	my ($fall) = grep { $ids->[$_] <= $ids->[ $_ - 1 ] } 1 .. $#$ids;

	local $Test::Builder::Level = $Test::Builder::Level + 1;
	return ok(@$ids >= 2 && !defined $fall, $name)
	  || diag(defined $fall ? "$ids->[$fall] follows $ids->[$fall - 1]" : 'too few IDs');
}

sub distinct_ok
{
	my ($ids, $name) = @_;

	local $Test::Builder::Level = $Test::Builder::Level + 1;
	return is(@$ids >= 2 ? count_repeats($ids) : 'too few IDs', 0, $name);
}

# The fenced blocks of one language in a Markdown file.
sub code_blocks
{
	my ($file, $language) = @_;

	return slurp_file($file) =~ /^```\Q$language\E\n(.*?)^```$/msg;
}

1;
