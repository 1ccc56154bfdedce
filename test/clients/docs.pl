# Every client snippet in docs/clients.md is a piece of a file that is tested.
use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Utils qw(slurp_file);
use SnowflakeTest qw(code_blocks);
use Test::More;

my $page = 'docs/clients.md';
my %sources = (
	ruby => 'rails/db/migrate/*.rb',
	python => '{sqlalchemy,django,django/shop/migrations}/*.py',
	java => 'jdbc/*.java',
	js => 'node/example.js');

sub unindented
{
	my ($code) = @_;

	return "\n$code" =~ s/^ +//mgr;
}

my %languages = map { $_ => 1 } slurp_file($page) =~ /^```(\w+)$/mg;
delete $languages{sql};
is_deeply([ sort keys %languages ], [ sort keys %sources ], 'the page has just these languages');

for my $language (sort keys %sources)
{
	my @files = map { unindented(slurp_file($_)) } glob "test/clients/$sources{$language}";

	for my $snippet (code_blocks($page, $language))
	{
		my $found = grep { index($_, unindented($snippet)) >= 0 } @files;
		ok($found, "$language: " . $snippet =~ s/\n.*//sr);
	}
}

done_testing();
