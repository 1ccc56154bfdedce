# The recipes of docs/recipes.md do what they say.
use strict;
use warnings FATAL => 'all';
use SnowflakeTest qw(code_blocks);
use Test::More;

my $node = SnowflakeNode->create('recipes', conf => ["timezone = 'Pacific/Auckland'"]);
my $output = $node->sql(join "\n", code_blocks('docs/recipes.md', 'sql'));

is( $node->sql(
		"SELECT now() - snowflake_timestamp(id, 'epoch=2025-01-01') BETWEEN '0' AND '1 hour' FROM posts"
	),
	't',
	'a custom epoch');

is($node->sql(<<'SQL'), '0|1', "now() misses the transaction's own row, and infinity does not");
BEGIN;
SELECT pg_sleep(0.002) \gset
INSERT INTO orders (item) VALUES ('mine');
SELECT count(*) FILTER (WHERE snowflake_between(id, now() - interval '1 day', now())),
	   count(*) FILTER (WHERE snowflake_between(id, now() - interval '1 day', 'infinity'))
FROM orders WHERE item = 'mine';
SQL

is( $node->sql('SELECT note FROM audit ORDER BY id'),
	"from the serial column\nrecent",
	'retention by DELETE spares serial keys');

is( $node->sql(
		<<'SQL'), "events_serial|f\ntoday|t\nt", 'partitions: UTC days, and serial keys kept');
INSERT INTO events VALUES (42), (DEFAULT);
CALL maintain_events();
SET TimeZone = 'UTC';
SELECT replace(tableoid::regclass::text, to_char(snowflake_timestamp(id), '"events_"YYYYMMDD'), 'today'),
	   id > 42
FROM events ORDER BY id;
SELECT to_regclass('events_20250101') IS NULL;
SQL

is($node->sql(<<'SQL'), '10000|t|4096|00:00:00.002', 'the backfill is distinct, in order and near');
SELECT count(DISTINCT id), array_agg(number ORDER BY id) = array_agg(number ORDER BY number),
	   count(*) FILTER (WHERE snowflake_timestamp(id) = created_at),
	   max(snowflake_timestamp(id) - created_at)
FROM invoices;
SQL

like($output, qr/"id" : "\d{19}"/, 'JSON has the ID as a string');

SKIP:
{
	my $version =
	  $node->sql("SELECT default_version FROM pg_available_extensions WHERE name = 'pg_partman'");
	skip 'pg_partman is not installed for this server', 2 if $version eq '';

	my ($recipe) = code_blocks('docs/recipes.md', 'pgsql');
	$recipe =~ s/^.*leave this line out.*\n//m if $version !~ /^4\./;
	$node->sql($recipe);

	is($node->sql(<<~'SQL'), '3', 'pg_partman makes a partition a day');
		INSERT INTO clicks VALUES (42), (DEFAULT), (snowflake_lower_bound(now() + interval '25 hours'));
		SELECT count(DISTINCT tableoid) FROM clicks;
		SQL
	is($node->sql(<<~'SQL'), '42|2', 'and its retention drops old days but no serial key');
		UPDATE partman.part_config SET premake = 40;
		SELECT partman.run_maintenance() \gset
		INSERT INTO clicks VALUES (snowflake_lower_bound(now() + interval '35 days'));
		SELECT partman.run_maintenance() \gset
		SELECT min(id), count(*) FROM clicks;
		SQL
}

done_testing();
