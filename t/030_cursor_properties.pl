# Seeded histories against the cursor rule, under AddressSanitizer and UBSan.
use strict;
use warnings FATAL => 'all';
use IPC::Run;
use PostgreSQL::Test::Utils qw(system_or_bail);
use Test::More;

my $program = PostgreSQL::Test::Utils::tempdir() . '/cursor_properties';

# -no-pie: older sanitizer runtimes crash on newer kernels' address randomization.
system_or_bail(
	qw(cc -g -O1 -Isrc -fno-sanitize-recover=all -no-pie),
	'-fsanitize=address,undefined',
	'-o',
	$program,
	'test/cursor_properties.c',
	map { "src/$_.c" } qw(cursor layout layout_text epoch_text));

my $seeds = $ENV{PROPERTY_SEEDS} // 150;
my $holds = IPC::Run::run([ $program, 1, $seeds ], '>&', \my $output);
ok($holds, "the promise holds for $seeds seeds") or diag $output;

my %seen = $output =~ /(\w+)=(\d+)/g;
cmp_ok($seen{$_} // 0, '>', 1000, "the histories had $_")
  for qw(ids long_leases tick_waits floor_waits rollback_refusals floor_refusals);

done_testing();
