# Public sample databases convert whole, and go on working.
use strict;
use warnings FATAL => 'all';
use SnowflakeConvert qw(schema_dump rows_of same_text_ok restores_ok);
use SnowflakeTest;
use Test::More;

my $folder = $ENV{SNOWFLAKE_SAMPLE_DATABASES}
  or plan skip_all => 'SNOWFLAKE_SAMPLE_DATABASES names no folder with Pagila and Chinook';
my $node = SnowflakeNode->create('samples', extension => 0);

# Pagila's functions take integer keys, and one of its references is undeclared.
my %samples = (
	pagila => {
		files => [qw(pagila.sql pagila-data.sql)],
		keys => 13,
		tables => 15,
		options => ", also => '{store.manager_staff_id}', force => true"
	},
	map { $_ => { files => ["$_.sql"], keys => 10, tables => 11, options => '' } }
	  qw(chinook_serial chinook_identity));

# A dump's entries, without what a conversion is meant to change: sequences,
# the type and default of integer columns, and with their type the names that
# PostgreSQL 18 gives to partitions' NOT NULL constraints.
sub objects_of
{
	my ($db) = @_;
	my @entries = split /^--\n(?=-- Name: )/m, schema_dump($node, $db);

	@entries = grep { !/; Type: (SEQUENCE|DEFAULT)/ } @entries;
	s/^SET default_table.*\n\n//mg for @entries;
	s/ CONSTRAINT \w+_not_null//g for @entries;
	s/^(    \w+) (?:smallint|integer|bigint)(?: DEFAULT \S+\))?/$1 INTEGER/mg for @entries;
	return join '', sort @entries;
}

for my $db (sort keys %samples)
{
	my $sample = $samples{$db};

	$node->sql("CREATE DATABASE $db");
	$node->sql("\\i $folder/$_", db => $db) for @{ $sample->{files} };
	$node->sql('CREATE EXTENSION snowflake', db => $db);
	my ($objects, $rows) = (objects_of($db), rows_of($node, $db));

	$node->sql("SELECT snowflake_convert_schema('public'$sample->{options})", db => $db);
	same_text_ok(objects_of($db), $objects, "$db: the same objects");
	same_text_ok(rows_of($node, $db), $rows, "$db: the same rows");
	is( $node->sql(
			<<~'SQL', db => $db), "$sample->{keys}|0|0", "$db: every key, no sequence, no narrow reference");
		SELECT count(*) FILTER (WHERE pg_get_expr(adbin, adrelid) = 'snowflake_id()' AND attinhcount = 0),
			(SELECT count(*) FROM pg_sequences WHERE sequencename <> 'snowflake_horizon'),
			count(*) FILTER (WHERE attname ~ '_id$' AND atttypid <> 'bigint'::regtype)
		FROM pg_class c JOIN pg_attribute ON attrelid = c.oid
		LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
		WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'p')
		SQL
	is($node->sql("SELECT * FROM snowflake_convert_schema('public')", db => $db),
		'', "$db: a second run finds nothing to do");
	is($node->sql('\i test/convert/add_rows.sql', db => $db),
		$sample->{tables}, "$db: every table takes a row that holds new IDs");
	restores_ok($node, $db);
}

done_testing();
