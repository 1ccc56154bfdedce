# The sharded tables of docs/clusters.md, over postgres_fdw.
use strict;
use warnings FATAL => 'all';
use SnowflakeCluster qw(doc_block problems sharded_cluster start_writer stop_writer);
use SnowflakeTest qw(distinct_ok ids_in);
use Test::More;

my ($coordinator, @shards) = sharded_cluster();

sub ids_on
{
	my ($table, @nodes) = @_;

	return [ sort map { ids_in($_->sql("SELECT id FROM $table")) } @nodes ];
}

# The conditions that a query sends to the shards.
sub remote_conditions
{
	my ($query) = @_;

	return [ $coordinator->sql("EXPLAIN (VERBOSE) $query") =~ /Remote SQL: .*\.events ?(.*)/g ];
}

is_deeply([ problems($coordinator) ], [ '', '', '' ], 'the peer check finds the shards');

subtest 'by ID' => sub {
	my @ids = ids_in(
		$coordinator->sql(
			"INSERT INTO events (payload) SELECT 'new' FROM pg_sleep(0.001) RETURNING id;\n" x 300)
	);

	is_deeply(ids_on('events', @shards), \@ids, 'each row is on one shard');
	is(scalar(grep { $_ % 2 } @ids), 0, 'id % 2 would have sent them all to one');
	cmp_ok(scalar @{ ids_on('events', $_) }, '>', 90, 'the hash spreads them') for @shards;
	is($coordinator->sql('SELECT DISTINCT worker_id FROM events, snowflake_decode(id)'),
		0, 'the coordinator made the IDs');
	is(scalar @{ remote_conditions("SELECT * FROM events WHERE id = $ids[0]") },
		1, 'a lookup goes to one shard');
};

subtest 'by tenant' => sub {
	my @writers = (
		start_writer($coordinator, 'invoices (tenant)', '1 + floor(random() * 4)'),
		map { start_writer($shards[ $_ - 1 ], 'invoices (tenant)', $_) } 1, 2);
	my @returned = map { stop_writer($_) } @writers;
	my %is_stored = map { $_ => 1 } @{ ids_on('invoices', @shards) };

	distinct_ok(ids_on('invoices', $coordinator), 'IDs are unique across the shards');
	is(scalar(grep { !$is_stored{$_} } @returned), 0, 'RETURNING gives the stored ID');
	is($coordinator->sql(<<~'SQL'), "invoices_1|1\ninvoices_2|2", 'each shard made its own');
		SELECT DISTINCT tableoid::regclass::text, (snowflake_decode(id)).worker_id
		FROM invoices ORDER BY 1
		SQL

	my $before = ids_on('invoices', $coordinator);
	$coordinator->sql(<<~'SQL');
		WITH moved AS (DELETE FROM invoices WHERE tenant = 1 RETURNING id)
		INSERT INTO invoices SELECT id, 2 FROM moved
		SQL
	is_deeply(ids_on('invoices', @shards), $before, 'rows change shards with their keys');
};

subtest 'time ranges' => sub {
	my $constant = doc_block('clusters', 'WHERE snowflake_between');
	my $recent = doc_block('clusters', '(SELECT snowflake_lower_bound');
	my ($low, $high) =
	  map { $coordinator->sql("SELECT snowflake_lower_bound('2025-$_-01 00:00+00')") } '01', '02';

	$coordinator->sql(<<~"SQL");
		INSERT INTO events VALUES ($low - 1, 'before'), ($low, 'first'), ($high - 1, 'last'), ($high, 'after')
		SQL
	is_deeply(
		[ map { s/::bigint//gr } @{ remote_conditions($constant) } ],
		[ ("WHERE ((id >= $low)) AND ((id < $high))") x 2 ],
		'constant bounds reach the shards as a range');
	is_deeply([ sort $coordinator->sql($constant) =~ /\|(\w+)/g ], [qw(first last)], 'its rows');

	is_deeply(
		remote_conditions(
			q{SELECT * FROM events WHERE snowflake_between(id, now() - interval '1 hour', now())}),
		[ '', '' ],
		'bounds from now() do not');
	is_deeply(
		remote_conditions($recent),
		[ ('WHERE ((id >= $1::bigint))') x 2 ],
		'unless they are in a subquery');
	is_deeply([ $coordinator->sql($recent) =~ /\|(\w+)/g ], [ ('new') x 300 ], 'its rows');
};

done_testing();
