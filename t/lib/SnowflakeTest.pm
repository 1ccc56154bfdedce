# What TAP tests need: SnowflakeNode, and checks on lists of IDs.
package SnowflakeTest;

use strict;
use warnings FATAL => 'all';
use Exporter qw(import);

use PostgreSQL::Test::Utils qw(slurp_file);
use SnowflakeNode;
use Test::More;

our @EXPORT_OK =
  qw(ids_in id_time count_repeats rising_ok distinct_ok clients_ok under_load_ok code_blocks);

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

# Finishes spawned clients: none got an error, each one's IDs rose, and no ID
# came twice.  Returns all the IDs.
sub clients_ok
{
	my ($clients, $name) = @_;
	my @all;

	local $Test::Builder::Level = $Test::Builder::Level + 1;
	subtest $name => sub {
		for my $client (@$clients)
		{
			my ($output, $errors) = $client->finish;
			my @ids = ids_in($output);

			is($errors, '', 'no error');
			rising_ok(\@ids, 'rising');
			push @all, @ids;
		}
		distinct_ok(\@all, 'distinct');
	};
	return @all;
}

# A psql script that generates IDs, singly and in bulk, until the table "stop"
# exists.  It pauses in the client: pg_sleep() would sleep through a step back.
sub load_script
{
	return <<~'SQL' x 10_000;
		SELECT snowflake_nextval();
		SELECT snowflake_nextval() FROM generate_series(1, 100);
		SELECT to_regclass('stop') IS NOT NULL AS is_over \gset
		\if :is_over \quit \endif
		\! sleep 0.05
		SQL
}

# Runs the code while so many clients generate IDs, then checks them.
sub under_load_ok
{
	my ($node, $count, $name, $code) = @_;
	my @clients = $node->spawn_many($count, load_script());

	$node->wait_until("SELECT count(*) >= $count FROM snowflake_backends WHERE ids_issued > 100");
	$code->();

	# Every client must also get IDs after the code has run.
	my $latest = $node->sql('SELECT max(last_id) FROM snowflake_backends');
	$node->wait_until("SELECT count(*) >= $count FROM snowflake_backends WHERE last_id > $latest");
	$node->sql('CREATE TABLE stop ()');

	local $Test::Builder::Level = $Test::Builder::Level + 1;
	my @ids = clients_ok(\@clients, $name);
	$node->sql('DROP TABLE stop');
	return @ids;
}

# The fenced blocks of one language in a Markdown file.
sub code_blocks
{
	my ($file, $language) = @_;

	return slurp_file($file) =~ /^```\Q$language\E\n(.*?)^```$/msg;
}

1;
