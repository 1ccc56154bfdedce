# A conversion among other connections, and on a server that is not ready for it.
use strict;
use warnings FATAL => 'all';
use SnowflakeConvert qw(schema_dump same_text_ok);
use SnowflakeTest;
use Test::More;

my $node = SnowflakeNode->create(
	'locks',
	worker => undef,
	conf => [ 'max_connections = 20', 'max_locks_per_transaction = 32' ]);
my $waiting = "SELECT relation::regclass FROM pg_locks WHERE NOT granted AND locktype = 'relation'";

$node->sql(<<'SQL');
CREATE TABLE parent (id serial PRIMARY KEY);
CREATE TABLE child (parent_id int REFERENCES parent);
CREATE VIEW inner_view AS TABLE child;
CREATE VIEW outer_view AS TABLE inner_view;
CREATE TABLE latecomer (up int);
SQL

like(
	$node->error_of("SELECT snowflake_convert('parent', force => true)"),
	qr/^55000.*blocker: snowflake_id: No ID can be generated: .*snowflake\.worker_id/s,
	'an unset worker ID blocks');
$node->sql('ALTER DATABASE postgres SET snowflake.worker_id = 7');

# Opens a transaction that runs the SQL, and returns the code that ends it.
sub hold
{
	my ($sql) = @_;
	my ($input, $output) = ("BEGIN; $sql;\n\\echo held\n", '');
	my $timer = IPC::Run::timeout($PostgreSQL::Test::Utils::timeout_default);
	my $psql = IPC::Run::start([ qw(psql -Xq -v ON_ERROR_STOP=1), $node->connstr('postgres') ],
		\$input, \$output, $timer);

	$psql->pump until $output =~ /held/;
	return sub {
		$input .= "@_; COMMIT;\n";
		return $psql->finish;
	};
}

my $before = schema_dump($node, 'postgres');
my $release = hold('LOCK child IN ROW EXCLUSIVE MODE');

is($node->sql(<<~'SQL'), 0, 'a dry run waits for no writer, and keeps no lock');
	BEGIN;
	SELECT count(*) FROM snowflake_convert('parent', dry_run => true) \gset
	SELECT count(*) FROM pg_locks
	WHERE pid = pg_backend_pid() AND relation::regclass::text ~ 'parent|child|_view';
	SQL
like($node->error_of("SET lock_timeout = '50ms'; SELECT snowflake_convert('parent')"),
	qr/^55P03/, 'lock_timeout ends the wait');
same_text_ok(schema_dump($node, 'postgres'), $before, 'with nothing changed');
$release->();

$release = hold('CREATE TEMPORARY VIEW theirs AS TABLE parent; COMMIT; BEGIN');
like(
	$node->error_of("SELECT snowflake_convert('parent')"),
	qr/theirs: .* is temporary, in another connection/,
	"another connection's view blocks");
$release->('DROP VIEW theirs');

# While the conversion waits for its first table, that table's holder adds a
# reference, which the plan made before the wait knows nothing of.
$release = hold('LOCK parent IN SHARE ROW EXCLUSIVE MODE');
my $conversion = $node->spawn("SELECT count(*) > 0 FROM snowflake_convert('parent')");
$node->wait_until("SELECT ($waiting) = 'parent'::regclass");
is($node->sql(<<~'SQL'), 'inner_view outer_view', 'views are locked first, then tables in order');
	SELECT string_agg(relation::regclass::text, ' ' ORDER BY relation) FROM pg_locks
	WHERE granted AND mode = 'AccessExclusiveLock' AND locktype = 'relation'
	SQL
my $rival = $node->spawn("SELECT count(*) FROM snowflake_convert('parent')");
my $reader = $node->spawn('SELECT count(*) FROM outer_view');
$node->wait_until("SELECT count(*) = 3 FROM ($waiting) w");
ok($release->('ALTER TABLE latecomer ADD FOREIGN KEY (up) REFERENCES parent'),
	'a reference is added');

is_deeply(
	[ map { s/^.*NOTICE: +00000: //mgr =~ s/\nLOCATION.*//gr } $conversion->finish ],
	[
		't',
		join "\n",
		'converting table public.child (1 of 3)',
		'converting table public.latecomer (2 of 3)',
		'converting table public.parent (3 of 3)'
	],
	'the conversion takes it in, and reports each table');
is_deeply([ $rival->finish ], [ 0, '' ], 'a second conversion that waited finds nothing to do');
is_deeply([ $reader->finish ], [ 0, '' ], 'a reader that waited is served');

$node->sql("\\set schema many\n\\set tables 40\n\\i test/convert/many_tables.sql");
my ($estimate, $advice) = $node->error_of("SELECT snowflake_convert_schema('many')") =~
  /max_locks_per_transaction: The conversion takes about (\d+) locks.* to (\d+) /;
ok($estimate, 'a small lock table is warned of');

$node->append_conf('postgresql.conf', "max_locks_per_transaction = $advice");
$node->restart;
my $held = $node->sql(<<~'SQL');
	BEGIN;
	SELECT count(*) FROM snowflake_convert_schema('many') \gset
	SELECT count(DISTINCT (relation, classid, objid)) FROM pg_locks WHERE pid = pg_backend_pid();
	SQL
cmp_ok(abs($estimate / $held - 1),
	'<', 0.25, "the advice works, and $estimate locks is near the $held that were held");

done_testing();
