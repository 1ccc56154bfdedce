# What a database's owner who is no superuser can and cannot do.
use strict;
use warnings FATAL => 'all';
use PostgreSQL::Test::Utils qw(command_ok);
use SnowflakeConvert qw(schema_dump);
use SnowflakeTest qw(ids_in rising_ok);
use Test::More;

my $node = SnowflakeNode->create('owner', extension => 0);
my %owner = (db => 'shop', user => 'owner');
my $dir = $node->basedir;

$node->sql(<<'SQL');
CREATE ROLE owner LOGIN CREATEDB;
CREATE ROLE app LOGIN;
CREATE DATABASE shop OWNER owner;
\connect shop
ALTER DEFAULT PRIVILEGES GRANT ALL ON SEQUENCES TO owner;
ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO PUBLIC;
ALTER DEFAULT PRIVILEGES REVOKE ALL ON FUNCTIONS FROM PUBLIC;
SQL

$node->sql(<<'SQL', %owner);
CREATE SCHEMA "Odd Schema";
CREATE EXTENSION snowflake SCHEMA "Odd Schema";
SET search_path = "Odd Schema";
CREATE TABLE public.orders (
	id bigint DEFAULT snowflake_nextval('epoch=2020-01-01T00:00+02 tick=10ms'),
	layout snowflake_layout DEFAULT 'epoch=2020-01-01T00:00+02 tick=10ms',
	created_at timestamptz
		GENERATED ALWAYS AS (snowflake_timestamp(id, 'epoch=2020-01-01T00:00+02 tick=10ms')) STORED)
	PARTITION BY RANGE (id);
CREATE TABLE public.recent PARTITION OF public.orders
	FOR VALUES FROM (snowflake_lower_bound('2021-01-01 00:00+00', 'epoch=2020-01-01T00:00+02 tick=10ms'))
	TO (MAXVALUE);
CREATE INDEX ON public.recent (snowflake_timestamp(id, 'sonyflake'));
CREATE VIEW public.today AS SELECT * FROM public.orders
	WHERE snowflake_between(id, now() - interval '1 day', 'infinity', layout);
INSERT INTO public.orders DEFAULT VALUES;
SQL
is($node->sql('SELECT count(*) FROM today', %owner), 1, 'the owner installs and uses it');

$node->sql(<<'SQL', db => 'shop');
ALTER DEFAULT PRIVILEGES REVOKE ALL ON SEQUENCES FROM owner;
ALTER DEFAULT PRIVILEGES REVOKE ALL ON TABLES FROM PUBLIC;
ALTER DEFAULT PRIVILEGES GRANT ALL ON FUNCTIONS TO PUBLIC;
SQL

for my $kind (qw(TABLES SEQUENCES FUNCTIONS))
{
	is($node->error_of(qq{GRANT ALL ON ALL $kind IN SCHEMA "Odd Schema" TO app}, %owner),
		'', "GRANT ON ALL $kind");
}

for my $command (
	"SELECT setval('snowflake_horizon', 0)",
	"SELECT nextval('snowflake_horizon')",
	'ALTER SEQUENCE snowflake_horizon RESTART',
	'ALTER SEQUENCE snowflake_horizon RENAME TO other',
	'SELECT snowflake_reset_clock()',
	'ALTER DATABASE shop SET snowflake.worker_id = 1',
	'ALTER ROLE owner SET snowflake.datacenter_id = 1',
	'DELETE FROM snowflake_horizon')
{
	like($node->error_of(qq{SET search_path = "Odd Schema"; $command}, %owner),
		qr/^42501/, "denied: $command");
}

my $contents = 'SET search_path = "Odd Schema"; SELECT * FROM public.today ORDER BY id';
my $expected = $node->sql($contents, %owner);

my $schema = schema_dump($node, 'shop');
command_ok([ qw(pg_dump -U owner -Fc -f), "$dir/dump", $node->connstr('shop') ], 'the owner dumps');
$node->sql('CREATE DATABASE copy', user => 'owner');

for my $options ([], ['--clean'], [qw(--clean --if-exists --single-transaction)])
{
	local $ENV{PGTZ} = 'Asia/Kathmandu';
	local $ENV{PGDATESTYLE} = 'German';
	my @restore = (qw(pg_restore -U owner -e -d), $node->connstr('copy'), "$dir/dump");

	command_ok([ @restore, @$options ], "the owner restores with (@$options)");
}
is($node->sql($contents, %owner, db => 'copy'), $expected, 'the rows are back');
is(schema_dump($node, 'copy'), $schema, 'and so is the schema');

my $insert = 'INSERT INTO orders DEFAULT VALUES RETURNING id';
rising_ok([ map { ids_in($node->sql($insert, %owner, db => $_)) } qw(shop copy shop) ],
	'both go on generating');

is($node->sql(<<~"SQL", db => 'shop'), 2 * 3, 'layouts survive binary COPY');
	COPY recent TO '$dir/rows' (FORMAT binary);
	CREATE TABLE received (id bigint, layout "Odd Schema".snowflake_layout);
	COPY received FROM '$dir/rows' (FORMAT binary);
	COPY received FROM '$dir/rows' (FORMAT binary);
	SELECT count(*) FROM received JOIN recent USING (id)
	WHERE received.layout::text = recent.layout::text;
	SQL

for my $bytes ('', '\002twitter', '\001twiter', '\001twitter\000', '\001\377')
{
	like($node->error_of(<<~"SQL", db => 'shop'), qr/^22P02/, "binary input '$bytes' is refused");
		COPY (SELECT 1::bigint, '$bytes'::bytea) TO '$dir/bad' (FORMAT binary);
		COPY received FROM '$dir/bad' (FORMAT binary);
		SQL
}

done_testing();
