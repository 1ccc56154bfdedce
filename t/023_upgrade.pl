# pg_upgrade keeps IDs, stored layouts and the horizon.
use strict;
use warnings FATAL => 'all';
use PostgreSQL::Test::Utils qw(command_ok slurp_file);
use SnowflakeFaults qw(@ENDINGS issue_ids hang_up replay_ok);
use File::Basename qw(dirname);
use IPC::Cmd qw(can_run);
use Test::More;

my $new_bindir = dirname(can_run('pg_upgrade'));
my $old_bindir = $ENV{SNOWFLAKE_OLD_BINDIR} // $new_bindir;
my $old = SnowflakeNode->create('old', fake_clock => 1, bindir => $ENV{SNOWFLAKE_OLD_BINDIR});
my $new = SnowflakeNode->create('new', fake_clock => 1, extension => 0);

$old->sql(<<'SQL');
CREATE TABLE orders (
	id bigint PRIMARY KEY DEFAULT snowflake_nextval('epoch=2020-02-02 tick=10ms'),
	layout snowflake_layout DEFAULT 'epoch=2020-02-02 tick=10ms');
INSERT INTO orders DEFAULT VALUES;
INSERT INTO orders VALUES (465233541865341384, 'sonyflake');
SQL

# Recent minor releases stamp every column with the option pg_attver, and no
# table at all can be upgraded from one of those to an earlier minor release.
my $stamps = 'CREATE TEMP TABLE t (a int); SELECT count(attoptions) FROM pg_attribute';
$old->sql('UPDATE pg_attribute SET attoptions = NULL WHERE attoptions::text ~ $$pg_attver$$')
  if $new->sql($stamps) == 0;

my $contents = 'SELECT *, snowflake_decode(id, layout) FROM orders ORDER BY id';
my $expected = $old->sql($contents);

# A database for each ending, as each has a horizon of its own.
my (%ids, @sessions);
$old->sql(qq{CREATE DATABASE "$_" TEMPLATE postgres}, db => 'template1') for @ENDINGS;
($ids{$_}, $sessions[@sessions]) = issue_ids($old, $_, db => $_) for @ENDINGS;
$_->stop for $old, $new;
hang_up($_) for @sessions;

chdir $new->basedir or die "chdir: $!\n";
command_ok(
	[
		'pg_upgrade', '--no-sync', '-b', $old_bindir, '-B', $new_bindir,
		'-d', $old->data_dir, '-D', $new->data_dir, '-p', $old->port,
		'-P', $new->port, '-s', $new->host
	],
	'pg_upgrade from ' . $old->major_version . ' to ' . $new->major_version)
  or diag map { slurp_file($_) =~ /(pg_restore: error.*)/s }
  glob $new->data_dir . '/pg_upgrade_output.d/*/log/*dump*.log';
chdir $ENV{TESTDIR} or die "chdir: $!\n";

$new->start;
is($new->sql($contents), $expected, 'IDs and layouts read the same');
replay_ok($new, $ids{$_}, "upgrade, $_", db => $_) for @ENDINGS;
is( $new->sql(
			'INSERT INTO orders DEFAULT VALUES RETURNING id > (SELECT max(id) FROM orders '
		  . "WHERE layout::text <> 'sonyflake')"),
	't',
	'the default goes on in its layout');

done_testing();
