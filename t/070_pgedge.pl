# Follows docs/pgedge.md, and checks that a column's IDs keep rising.
#
# pgEdge's extension cannot be installed beside this one, so none of its code
# runs here.  The test builds the state that it leaves in a database: an
# extension of that name, defaults that call it, and IDs with its bits.
use strict;
use warnings FATAL => 'all';

use SnowflakeTest qw(code_blocks ids_in rising_ok);
use Test::More;

my $page = 'docs/pgedge.md';
my ($list_columns, $release_serial, $release_identity, $drop_extension, $set_default) =
  code_blocks($page, 'pgsql');
my ($new_settings) = code_blocks($page, 'ini');

my $node =
  SnowflakeNode->create('main', worker => undef, extension => 0, conf => ['snowflake.node = 37']);

$node->sql(<<'SQL');
CREATE SCHEMA snowflake;
INSERT INTO pg_extension (oid, extname, extowner, extnamespace, extrelocatable, extversion)
VALUES (pg_nextoid('pg_extension', 'oid', 'pg_extension_oid_index'), 'snowflake',
        'postgres'::regrole, 'snowflake'::regnamespace, false, '2.5');

CREATE FUNCTION old_id(made_at timestamptz, counter bigint) RETURNS bigint
RETURN (floor(extract(epoch FROM made_at - '2023-01-01Z') * 1000)::bigint << 22)
       | (current_setting('snowflake.node')::bigint << 12) | counter;
CREATE FUNCTION snowflake.nextval(regclass) RETURNS bigint
RETURN old_id(clock_timestamp(), pg_catalog.nextval($1));
ALTER EXTENSION snowflake ADD FUNCTION snowflake.nextval;

CREATE TABLE orders (id bigserial PRIMARY KEY, position serial);
INSERT INTO orders DEFAULT VALUES;
ALTER TABLE orders ALTER id SET DEFAULT snowflake.nextval('orders_id_seq');
INSERT INTO orders SELECT FROM generate_series(1, 100);

CREATE TABLE invoices (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY);
UPDATE pg_attribute SET attidentity = '' WHERE attrelid = 'invoices'::regclass;
ALTER TABLE invoices ALTER id SET DEFAULT snowflake.nextval('invoices_id_seq');
SQL

my $file_query = "SELECT pg_relation_filenode('orders')";
my $file_before = $node->sql($file_query);

is( $node->sql($list_columns),
	"public|invoices|id|snowflake.nextval('invoices_id_seq'::regclass)\n"
	  . "public|orders|id|snowflake.nextval('orders_id_seq'::regclass)",
	'the columns are listed');

$node->sql($release_serial);
like(
	$node->error_of($drop_extension),
	qr/^2BP01.*column id of table invoices/s,
	'a forgotten column is named');
like($node->error_of('DROP SEQUENCE invoices_id_seq'),
	qr/^2BP01/, 'the sequence of a former identity column cannot simply be dropped');
$node->sql($release_identity);
$node->sql($drop_extension);
is($node->sql("SELECT relname FROM pg_class WHERE relname LIKE '%\\_id\\_seq'"),
	'', 'no old sequence is left');

$node->adjust_conf('postgresql.conf', 'snowflake.node', undef);
$node->append_conf('postgresql.conf', $new_settings);
$node->restart;

# The highest old ID is ahead of the clock, and the last of its millisecond.
$node->sql(<<'SQL');
SET snowflake.node = 1023;
INSERT INTO orders (id) VALUES (old_id(clock_timestamp() + interval '2 s', 4095));
SQL
$node->sql($set_default);
$node->sql('INSERT INTO orders SELECT FROM generate_series(1, 100)');

my @ids = ids_in($node->sql('SELECT id FROM orders ORDER BY position'));
is(scalar @ids, 201, 'old and new rows are there');
rising_ok(\@ids, 'the IDs rise across the move');
is($node->sql($file_query), $file_before, 'the table was not rewritten');
is(($ids[-1] >> 12) & 1023, 37, 'new IDs have the node number where it was');

is($node->sql("SELECT worker_id, sequence FROM snowflake_decode($ids[99], 'pgedge')"),
	'37|101', 'an old ID decodes to its node and counter');

# pgEdge's documentation gives this ID and its time.
is( $node->sql("SELECT snowflake_timestamp(136169504773242881, 'pgedge')"),
	'2024-01-11 18:08:59.845+00',
	'a published ID decodes to its time');

# Their functions name these symbols in a library of our name, and pass an OID.
for my $symbol (qw(snowflake_nextval snowflake_currval))
{
	like($node->error_of(<<~"SQL"), qr/^42883: could not find function/, "$symbol is not ours");
		CREATE FUNCTION pg_temp.theirs(regclass) RETURNS bigint AS '\$libdir/snowflake', '$symbol' LANGUAGE C;
		SQL
}

done_testing();
