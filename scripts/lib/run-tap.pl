# Runs TAP tests side by side, and writes "passed failed skipped" to a file.
# Usage: run-tap.pl COUNTS_FILE TEST...
use strict;
use warnings FATAL => 'all';
use TAP::Harness;

my ($counts_file, @tests) = @ARGV;

# The tests mostly wait, so more jobs than cores pays off.
my $harness = TAP::Harness->new({ jobs => $ENV{TEST_JOBS} // 4, timer => 1, directives => 1 });
my $results = $harness->runtests(@tests);
my ($passed, $failed, $skipped) = (0, 0, 0);

for my $test ($results->parsers)
{
	$passed += $test->passed - $test->skipped;
	$skipped += $test->skip_all ? 1 : $test->skipped;

	# A script that dies between assertions has failed too.
	$failed += $test->failed || ($test->has_problems ? 1 : 0);
}

open my $counts, '>', $counts_file or die "$counts_file: $!\n";
print {$counts} "$passed $failed $skipped\n";
close $counts or die "$counts_file: $!\n";
