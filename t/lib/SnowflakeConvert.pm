# Snapshots of a database, and their comparison: mostly for tests of key conversion.
package SnowflakeConvert;

use strict;
use warnings FATAL => 'all';
use Exporter qw(import);

use Carp qw(croak);
use IPC::Run;
use PostgreSQL::Test::Utils qw(append_to_file);
use Test::More;

our @EXPORT_OK = qw(schema_dump rows_of same_text_ok restores_ok);

sub _dump
{
	my ($node, $db, @options) = @_;
	my ($dump, $errors);

	IPC::Run::run([ 'pg_dump', @options, $node->connstr($db) ], '>', \$dump, '2>', \$errors)
	  or croak "pg_dump: $errors";
	is($errors, '', "pg_dump of $db has no warning");
	return $dump;
}

sub schema_dump
{
	my ($node, $db) = @_;

	return _dump($node, $db, '--schema-only') =~ s/^\\(un)?restrict .*//mgr;
}

sub rows_of
{
	my ($node, $db) = @_;

	return $node->sql('\i test/convert/rows.sql', db => $db);
}

# Like is(), but shows a failure as a diff.
sub same_text_ok
{
	my ($got, $expected, $name) = @_;

	local $Test::Builder::Level = $Test::Builder::Level + 1;
	return 1 if ok($got eq $expected && $got ne '', $name);

	my $dir = PostgreSQL::Test::Utils::tempdir();
	append_to_file("$dir/expected", $expected);
	append_to_file("$dir/got", $got);
	IPC::Run::run([ 'diff', '-U2', "$dir/expected", "$dir/got" ], '>', \my $diff);
	return diag(substr $diff, 0, 5000);
}

# The database's dump loads without an error, and gives the same rows.
sub restores_ok
{
	my ($node, $db) = @_;

	local $Test::Builder::Level = $Test::Builder::Level + 1;
	$node->sql("CREATE DATABASE ${db}_restored");
	is($node->error_of(_dump($node, $db), db => "${db}_restored"), '', "$db: the dump restores");
	return same_text_ok(rows_of($node, "${db}_restored"), rows_of($node, $db),
		"$db: with the same rows");
}

1;
