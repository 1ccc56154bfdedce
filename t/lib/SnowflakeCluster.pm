# Several SnowflakeNodes together: links between them, load, and the peer check.
package SnowflakeCluster;

use strict;
use warnings FATAL => 'all';
use Exporter qw(import);

use Carp qw(croak);
use JSON::PP qw(decode_json);
use PostgreSQL::Test::Utils qw(slurp_file);
use SnowflakeTest qw(code_blocks);
use Time::HiRes qw(usleep);

our @EXPORT_OK = qw(cluster_node conninfo doc_block peers_call check_peers problems
  subscribe wait_for_replication sharded_cluster start_writer wait_for_writes stop_writer);

# A node that can publish, subscribe and check peers.  Takes SnowflakeNode's
# options, and datacenter => N.
sub cluster_node
{
	my ($name, %options) = @_;
	my @conf = (
		'snowflake.datacenter_id = ' . ($options{datacenter} // 0),
		'max_logical_replication_workers = 6',
		'wal_retrieve_retry_interval = 200ms',
		@{ $options{conf} // [] });
	my $node = SnowflakeNode->create(
		$name, %options,
		init => { allows_streaming => 'logical' },
		conf => \@conf);

	$node->sql('CREATE EXTENSION dblink') if !$options{standby_of};
	return $node;
}

# Free of quotes, so that it fits in an SQL literal.
sub conninfo
{
	my ($node, $db) = @_;

	return $node->connstr . ' dbname=' . ($db // 'postgres');
}

# The one block of docs/PAGE.md that holds some text, with each host that it
# names replaced by one of the given nodes (host name => node).
sub doc_block
{
	my ($page, $text, %nodes) = @_;
	my @blocks = grep { index($_, $text) >= 0 }
	  map { code_blocks("docs/$page.md", $_) } qw(sql pgsql sh);
	my $node = sub { $nodes{ $_[0] } // croak "no node for host $_[0]" };

	croak scalar(@blocks) . " blocks of $page.md hold: $text" if @blocks != 1;
	return $blocks[0] =~ s{host=(\S+)(?: dbname=shop)?}{conninfo($node->($1))}ger =~
	  s{host '(.*?)'(?:, dbname 'shop')?}
	   {sprintf "host '%s', port '%d', dbname 'postgres'", $node->($1)->host, $node->($1)->port}ger;
}

# A peer is a node or a string.
sub peers_call
{
	my (@peers) = @_;

	return
	  'snowflake_check_peers('
	  . join(', ', map { '$peer$' . (ref $_ ? conninfo($_) : $_) . '$peer$' } @peers) . ')';
}

# The rows as hashes, with clock_offset in seconds and '' for no problem.
sub check_peers
{
	my ($node, $peers, %options) = @_;
	my $call = peers_call(@$peers);
	my $rows = $node->sql(<<~"SQL", %options);
		SELECT json_agg(checked)
		FROM (SELECT peer, datacenter_id, worker_id, coalesce(problem, '') AS problem,
		             extract(epoch FROM clock_offset) AS clock_offset
		      FROM $call) AS checked
		SQL

	return @{ decode_json($rows) };
}

sub problems
{
	my ($node, @peers) = @_;

	return map { $_->{problem} } check_peers($node, \@peers);
}

# Subscribes as docs/clusters.md does, to the publication that it creates.  The
# subscriber logs in under its own name, so that one link can be cut.
sub subscribe
{
	my ($subscriber, $publisher, %options) = @_;
	my ($to, $from) = ($subscriber->name, $publisher->name);
	my $sql = doc_block('clusters', 'copy_data = false', west1 => $publisher);

	$sql =~ s/east1_from_west1/${to}_from_$from/;
	$sql =~ s/user=replicator/user=$to/;
	$sql =~ s/copy_data = false/copy_data = true/ if $options{copy_data};
	$sql =~ s/origin = none, // if $subscriber->major_version < 16;
	$publisher->sql("CREATE ROLE $to LOGIN REPLICATION IN ROLE pg_read_all_data");
	$subscriber->sql($sql);
	$subscriber->wait_for_subscription_sync;
	return;
}

# Waits until all that these nodes have written has reached their subscribers.
sub wait_for_replication
{
	my (@publishers) = @_;

	for my $node (@publishers)
	{
		my $slots = $node->sql('SELECT slot_name FROM pg_replication_slots');

		$node->wait_for_catchup($_) for grep { /_from_/ } split /\n/, $slots;
	}
	return;
}

# The coordinator and the two shards of docs/clusters.md, with their tables.
sub sharded_cluster
{
	my ($coordinator, @shards) = map { cluster_node($_ ? "shard$_" : 'hub', worker => $_) } 0 .. 2;

	$coordinator->sql(
		doc_block('clusters', 'CREATE SERVER', shard1 => $shards[0], shard2 => $shards[1]));
	$coordinator->sql(doc_block('clusters', $_)) for 'BY HASH', 'BY LIST';
	for my $shard (@shards)
	{
		$shard->sql(doc_block('clusters', $_)) for 'events (id bigint PRIMARY KEY', 'fill_id';
	}
	return ($coordinator, @shards);
}

# Inserts a row every few milliseconds, at random, until stopped or an error.
sub start_writer
{
	my ($node, $into, $values) = @_;
	my $name = 'writer' . ++$node->{writers};
	my $job = $node->spawn(<<~"SQL");
		SET application_name = $name;
		INSERT INTO $into SELECT $values FROM pg_sleep(random() / 50) RETURNING id \\watch 0.001
		SQL
	my $writer = { node => $node, name => $name, job => $job };

	wait_for_writes($writer);
	return $writer;
}

sub _keys_written
{
	my ($writer) = @_;
	my @keys = slurp_file("$writer->{job}{file}.out") =~ /^([\da-f-]+)$/mg;

	return @keys;
}

# Waits until each writer has committed 25 more rows.
sub wait_for_writes
{
	my (@writers) = @_;
	my %goal = map { $_ => _keys_written($_) + 25 } @writers;
	my $deadline = time + $PostgreSQL::Test::Utils::timeout_default;

	while (my ($slow) = grep { _keys_written($_) < $goal{$_} } @writers)
	{
		my $errors = slurp_file("$slow->{job}{file}.err");

		croak "a writer has stopped: $errors" if $errors ne '' || time > $deadline;
		usleep(50_000);
	}
	return;
}

# Returns the keys whose commit the writer saw.  Unless failed => 1, it must
# still be running.
sub stop_writer
{
	my ($writer, %options) = @_;
	my $stop = 'SELECT pg_terminate_backend(pid) FROM pg_stat_activity '
	  . "WHERE application_name = '$writer->{name}'";
	my $has_failed = $options{failed} || $writer->{node}->sql($stop) ne 't';
	my (undef, $errors) = $writer->{job}->finish;

	croak "the writer failed: $errors" if $has_failed && !$options{failed};
	return _keys_written($writer);
}

1;
