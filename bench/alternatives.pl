# Snowflake IDs beside stepped sequences, UUIDs and a ticket server, on the same
# nodes.  Prints the tables of docs/alternatives.md.
use strict;
use warnings FATAL => 'all';
use Bench qw(bench_server interleave median ratio summary table);
use Carp qw(croak);
use IPC::Run;
use List::Util qw(sum);
use PostgreSQL::Test::Utils qw(append_to_file);
use SnowflakeCluster qw(conninfo);

my $seconds = 3;
my $block = 1000;
my $attempts = 2 * $block;

# Commits do not wait for the disk, which would hide the cost of the key.
my @conf = ('shared_buffers = 256MB', 'synchronous_commit = off');
my @writers = map { bench_server("node$_", worker => $_, conf => \@conf) } 1 .. 3;
my $newcomer = bench_server('node4', worker => 4, conf => \@conf);
my $tickets = bench_server('tickets', extension => 0, conf => ['shared_buffers = 32MB']);

# Each is a table of its own.  make_room is what old nodes run before a new one joins.
my @schemes = (
	{ name => 'snowflake', title => 'Snowflake', key => 'bigint DEFAULT snowflake_id()' },
	{
		name => 'stepped',
		title => 'Sequences that step by 3',
		key => q{bigint DEFAULT nextval('steps')},
		make_room => \&step_by_four
	},
	{ name => 'uuid4', title => 'UUID v4', key => 'uuid DEFAULT gen_random_uuid()' },
	$tickets->major_version >= 18
	? { name => 'uuid7', title => 'UUID v7', key => 'uuid DEFAULT uuidv7()' }
	: (),
	{ name => 'ticket', title => 'Ticket server, per ID', key => 'bigint DEFAULT ticket()' },
	{
		name => 'blocks',
		title => 'Ticket server, blocks of ' . commas($block),
		key => 'bigint DEFAULT ticket_from_block()'
	});

sub commas
{
	my ($text) = @_;

	return $text =~ s/(?<=\d)(?=(?:\d{3})+\b)/,/gr;
}

# A ticket costs one round trip on a connection that stays open.
sub set_up
{
	my ($node, $number) = @_;
	my $ticket_server = conninfo($tickets);

	$node->sql(<<~"SQL");
		CREATE EXTENSION dblink;
		CREATE SEQUENCE steps START $number INCREMENT 3;
		CREATE FUNCTION remote(query text) RETURNS bigint LANGUAGE plpgsql AS \$\$
		BEGIN
		    IF dblink_get_connections() IS NULL THEN
		        PERFORM dblink_connect('tickets', '$ticket_server');
		    END IF;
		    RETURN (SELECT id FROM dblink('tickets', query) AS (id bigint));
		END \$\$;
		CREATE FUNCTION ticket() RETURNS bigint RETURN remote('SELECT nextval(''single'')');
		CREATE FUNCTION ticket_from_block() RETURNS bigint LANGUAGE plpgsql AS \$\$
		DECLARE
		    id bigint := nullif(current_setting('ticket.last', true), '')::bigint + 1;
		BEGIN
		    IF id IS NULL OR id % $block = 0 THEN
		        id := remote('SELECT nextval(''block'')') * $block;
		    END IF;
		    RETURN set_config('ticket.last', id::text, false);
		END \$\$;
		SQL
	$node->sql(
		"CREATE TABLE $_->{name} (id $_->{key} PRIMARY KEY, at timestamptz DEFAULT clock_timestamp())"
	) for @schemes;
	return;
}

sub step_by_four
{
	my @nodes = (@writers, $newcomer);
	my $start = sum map { $_->sql('SELECT last_value FROM steps') } @nodes;

	$nodes[$_]->sql('ALTER SEQUENCE steps INCREMENT 4 RESTART ' . ($start + $_)) for 0 .. $#nodes;
	return scalar @writers;
}

# Inserts a second with one client on each node, into empty tables.
sub insert_rate
{
	my ($scheme, $nodes, @limit) = @_;
	my $script = $writers[0]->basedir . "/$scheme->{name}.sql";
	my @outputs = ('') x @$nodes;

	append_to_file($script, "INSERT INTO $scheme->{name} DEFAULT VALUES") if !-f $script;
	$_->sql("TRUNCATE $scheme->{name}") for @$nodes;
	my @clients = map {
		IPC::Run::start([ qw(pgbench -n -M prepared -f), $script, @limit, conninfo($nodes->[$_]) ],
			'>&', \$outputs[$_])
	} 0 .. $#$nodes;

	$_->finish or croak "pgbench failed: @outputs" for @clients;
	return sum map { /^tps = ([\d.]+)/m } @outputs;
}

# The table "merged" on the first node: all rows, as a replica would receive them.
sub merge
{
	my ($scheme, @nodes) = @_;
	my $name = $scheme->{name};
	my $rows = join ' UNION ALL ', map {
		sprintf q{SELECT (part).* FROM dblink('%s', 'SELECT t FROM %s t') AS (part %s)},
		  conninfo($_), $name, $name
	} @nodes;

	$writers[0]->sql(<<~"SQL");
		DROP TABLE IF EXISTS merged;
		CREATE UNLOGGED TABLE merged (LIKE $name);
		CREATE INDEX merged_key ON merged (id);
		INSERT INTO merged $rows ORDER BY at;
		SQL
	return;
}

sub duplicates
{
	return $writers[0]->sql('SELECT count(*) - count(DISTINCT id) FROM merged');
}

# A row is out of order if one that was written before it has a greater key.
sub size_and_order
{
	my ($scheme) = @_;

	merge($scheme, @writers);
	croak "$scheme->{name} made duplicates" if duplicates() > 0;
	return split /\|/, $writers[0]->sql(<<~'SQL');
		SELECT max(pg_column_size(id)), round(pg_relation_size('merged_key') / count(*)::numeric, 1),
		       round(100 * avg((rank < before IS TRUE)::int), 1) || '%',
		       round(100 * avg((rank < long_before IS TRUE)::int), 1) || '%'
		FROM (SELECT id, rank,
		             max(rank) OVER (ORDER BY at RANGE BETWEEN UNBOUNDED PRECEDING AND '1 us' PRECEDING)
		                 AS before,
		             max(rank) OVER (ORDER BY at RANGE BETWEEN UNBOUNDED PRECEDING AND '10 ms' PRECEDING)
		                 AS long_before
		      FROM (SELECT *, rank() OVER (ORDER BY id) FROM merged) AS ranked) AS compared
		SQL
}

# How many old nodes must change before a fourth can write without duplicates.
sub nodes_to_change
{
	my ($scheme) = @_;
	my @nodes = (@writers, $newcomer);
	my $collides = sub {
		insert_rate($scheme, \@nodes, '-t', $attempts);
		merge($scheme, @nodes);
		return duplicates() > 0;
	};

	# As on a new cluster, where the nodes' counters are level.
	$_->sql('ALTER SEQUENCE steps RESTART') for @nodes;
	return 0 if !$collides->();
	my $changed = $scheme->{make_room}->();
	croak "$scheme->{name} still collides" if $collides->();
	return $changed;
}

# For each scheme, the inserts that succeed on a connection to the first node
# that was in use when another server crashed.
sub inserts_without
{
	my ($victim) = @_;
	my $node = $writers[0];
	my @clients = map {
		$node->spawn(
			<<~"SQL" . "INSERT INTO $_->{name} DEFAULT VALUES RETURNING 'done';\n" x $attempts)
			INSERT INTO $_->{name} DEFAULT VALUES;
			DO \$\$ BEGIN
			    WHILE to_regclass('crashed') IS NULL LOOP PERFORM pg_sleep(0.05); COMMIT; END LOOP;
			END \$\$;
			SQL
	} @schemes;

	$node->wait_until(
		"SELECT count(*) = ${\ scalar @clients} FROM pg_stat_activity WHERE query LIKE 'DO %'");
	$victim->stop('immediate');
	$node->sql('CREATE TABLE crashed ()');
	my @counts = map { scalar(() = ($_->finish)[0] =~ /done/g) } @clients;
	$node->sql('DROP TABLE crashed');
	$victim->start;
	return @counts;
}

$tickets->sql('CREATE SEQUENCE single; CREATE SEQUENCE block');
set_up((@writers, $newcomer)[$_], $_ + 1) for 0 .. 3;

my %contenders;
for my $scheme (@schemes)
{
	$contenders{ $scheme->{name} } = sub { insert_rate($scheme, \@writers, '-T', $seconds) };
}
my $rates = interleave(5, %contenders);

table(
	'Speed, size and order',
	[
		'Scheme',
		'Inserts a second',
		'Against Snowflake',
		'Key bytes',
		'Index bytes a row',
		'Out of order',
		'By over 10 ms'
	],
	map {
		[
			$_->{title},
			commas(sprintf '%.0f', median($rates->{ $_->{name} })),
			summary(ratio($rates->{ $_->{name} }, $rates->{snowflake}), '%.2f'),
			size_and_order($_)
		]
	} @schemes);

my @changes = map { nodes_to_change($_) } @schemes;
my @without_node = inserts_without($writers[1]);
my @without_tickets = inserts_without($tickets);

table(
	'Growth and failure',
	[
		'Scheme', 'Nodes to change for a fourth',
		commas("Inserts of $attempts with a node down"), 'With the ticket server down'
	],
	map {
		[
			$schemes[$_]{title}, $changes[$_],
			map { commas($_) } $without_node[$_], $without_tickets[$_]
		]
	} 0 .. $#schemes);
