# The manual's SQL runs, page by page, and its links lead somewhere.
use strict;
use warnings FATAL => 'all';
use File::Basename qw(basename dirname);
use PostgreSQL::Test::Utils qw(slurp_file);
use SnowflakeTest qw(code_blocks);
use Test::More;

my $node = SnowflakeNode->create('docs', extension => 0);

sub anchors_of
{
	my ($page) = @_;

	return map { lc(s/[^\w -]//gr) =~ tr/ /-/r } slurp_file($page) =~ /^#+ (.*)/mg;
}

sub is_broken
{
	my ($page, $link) = @_;
	my ($path, $anchor) = split /#/, $link;
	my $target = $path eq '' ? $page : dirname($page) . "/$path";

	return !-e $target || (defined $anchor && !grep { $_ eq $anchor } anchors_of($target));
}

for my $page (glob '*.md docs/*.md')
{
	my @links = grep { !/^https?:/ } slurp_file($page) =~ /\]\(([^)]+)\)/g;
	my $sql = join "\n", code_blocks($page, 'sql');
	my $db = lc basename($page, '.md');

	is_deeply([ grep { is_broken($page, $_) } @links ], [], "the links of $page") if @links;
	next if $sql eq '';

	$node->sql("CREATE DATABASE $db");
	$node->sql('CREATE EXTENSION snowflake', db => $db) if $sql !~ /^CREATE EXTENSION snowflake/m;
	is($node->error_of($sql, db => $db), '', "the examples of $page");
}

done_testing();
