# A PostgreSQL::Test::Cluster with the extension, and if asked a false clock.
package SnowflakeNode;

use strict;
use warnings FATAL => 'all';
use parent 'PostgreSQL::Test::Cluster';

use Carp qw(croak);
use IPC::Run;
use POSIX qw(strftime);
use PostgreSQL::Test::Utils qw(append_to_file);
use Time::HiRes qw(time);

# Creates and starts a server.  Options:
#   worker => N      its worker ID: 7 if left out, unset if undef
#   conf => [...]    more lines for postgresql.conf
#   init => {...}    options for init(), such as allows_streaming => 'logical'
#   fake_clock => 1  makes set_clock() work
#   env => {...}     the server's environment
#   extension => 0   leaves out CREATE EXTENSION
#   standby_of => $primary   a streaming standby instead of a new cluster
#   restore_of => $primary   a copy that replays the primary's archive
#   bindir => DIR    another version's programs
sub create
{
	my ($class, $name, %options) = @_;
	my $primary = $options{standby_of} // $options{restore_of};
	my $self = $class->new($name, $options{bindir} ? (install_path => "$options{bindir}/..") : ());

	$self->{server_env} = { %{ $options{env} // {} } };
	$self->_use_fake_clock if $options{fake_clock};
	$primary ? $self->_init_copy($primary, %options) : $self->_init_new(%options);

	my $worker = exists $options{worker} ? $options{worker} : 7;
	$self->append_conf('postgresql.conf', "snowflake.worker_id = $worker") if defined $worker;
	$self->append_conf('postgresql.conf', join "\n", @{ $options{conf} // [] });
	return $self if $options{restore_of};

	$self->start;
	$self->sql('CREATE EXTENSION snowflake') if !$primary && ($options{extension} // 1);
	return $self;
}

sub _init_new
{
	my ($self, %options) = @_;

	# Not localized: every client of the test must use this role.
	$ENV{PGUSER} = 'postgres';    ## no critic (RequireLocalizedPunctuationVars)
	$self->init(%{ $options{init} // {} },
		extra => [qw(-U postgres -E UTF8 --no-locale --data-checksums)]);
	$self->append_conf(
		'postgresql.conf', join "\n",
		'log_statement = none',
		'max_connections = 50',
		'shared_buffers = 32MB',
		"timezone = 'UTC'");
	return;
}

sub _init_copy
{
	my ($self, $primary, %options) = @_;

	$primary->backup($self->name);
	$self->init_from_backup($primary, $self->name,
		$options{standby_of} ? (has_streaming => 1) : (has_restoring => 1, standby => 0));
	return;
}

sub _use_fake_clock
{
	my ($self) = @_;

	$self->{clock_file} = $self->basedir . '/clock';
	$self->{server_env} = {
		%{ $self->{server_env} },
		LD_PRELOAD => $ENV{SNOWFLAKE_LIBFAKETIME},
		FAKETIME_TIMESTAMP_FILE => $self->{clock_file},
		FAKETIME_NO_CACHE => 1,
		DONT_FAKE_MONOTONIC => 1,
		TZ => 'UTC',
	};
	$self->set_clock(0);
	return;
}

sub start
{
	my ($self, %params) = @_;

	local %ENV = (%ENV, %{ $self->{server_env} // {} });
	return $self->SUPER::start(%params);
}

sub restart
{
	my ($self, $mode) = @_;

	$self->stop($mode // 'fast');
	return $self->start;
}

sub _write_clock
{
	my ($self, $value) = @_;
	my $file = $self->{clock_file} // croak 'the node has no fake clock';

	# By rename, so that the server never reads half a value.
	append_to_file("$file.new", "$value\n");
	rename "$file.new", $file or croak "rename $file: $!";
	return;
}

# Lets the clock run, so many seconds away from the true time.
sub set_clock
{
	my ($self, $offset) = @_;

	return $self->_write_clock(sprintf '%+.3f', $offset);
}

# Lets the clock run on from a Unix time.
sub set_clock_to
{
	my ($self, $time) = @_;

	return $self->set_clock($time - time);
}

# Stops the clock at a Unix time.  Timeouts and pg_sleep() then never end.
sub freeze_clock
{
	my ($self, $time) = @_;

	return $self->_write_clock(
		strftime('%Y-%m-%d %H:%M:%S', gmtime $time) . sprintf('.%06d', ($time - int $time) * 1e6));
}

# Returns the output, and dies on an error.  Options: db, user, and psql()'s.
sub sql
{
	my ($self, $sql, %options) = @_;
	my ($failed, $output, $error) = $self->try_sql($sql, %options);

	croak "$error\nin: $sql" if $failed;
	return $output;
}

# Returns (exit status, output, messages with their SQLSTATEs).
sub try_sql
{
	my ($self, $sql, %options) = @_;
	my $db = delete $options{db} // 'postgres';
	my $user = delete $options{user} // 'postgres';

	return $self->psql(
		$db, $sql,
		timeout => $PostgreSQL::Test::Utils::timeout_default,
		extra_params => [ '-U', $user, '-v', 'VERBOSITY=verbose' ],
		%options);
}

# The error that the SQL raises, as "SQLSTATE: message ...", or '' for none.
sub error_of
{
	my ($self, $sql, %options) = @_;
	my (undef, undef, $messages) = $self->try_sql($sql, %options);

	return $messages =~ /(?:ERROR|FATAL):\s+(.*)/s ? $1 : '';
}

# Runs SQL in a psql of its own.  Call finish on the result for (output, errors).
sub spawn
{
	my ($self, $sql, %options) = @_;
	my $job = bless {}, 'SnowflakeNode::Job';
	my $file = $self->basedir . '/job' . ++$self->{jobs};

	# Through files, so that the client never waits for this process.
	append_to_file("$file.sql", $sql);
	$job->{file} = $file;
	$job->{harness} = IPC::Run::start(
		[
			$self->installed_command('psql'),
			'-XAtq', '-v', 'VERBOSITY=verbose', '-d', $self->connstr($options{db} // 'postgres'),
			'-f', "$file.sql"
		],
		'<',
		'/dev/null',
		'>',
		"$file.out",
		'2>',
		"$file.err");
	return $job;
}

# For big outputs: returns a path to which .out and .err can be added.
sub SnowflakeNode::Job::finish_to_files
{
	my ($job) = @_;

	$job->{harness}->finish;
	return $job->{file};
}

sub SnowflakeNode::Job::finish
{
	my ($job) = @_;
	my $file = $job->finish_to_files;

	return map { PostgreSQL::Test::Utils::slurp_file("$file.$_") =~ s/\n\z//r } qw(out err);
}

# Waits until the query returns true, and dies if it never does.
sub wait_until
{
	my ($self, $query, %options) = @_;

	$self->poll_query_until($options{db} // 'postgres', $query) or croak "timed out: $query";
	return;
}

# Waits for a backend to sleep inside the generator, and returns its PID.
sub waiting_pid
{
	my ($self) = @_;
	my $query = "SELECT pid FROM pg_stat_activity WHERE wait_event_type = 'Extension'";
	my $deadline = time + $PostgreSQL::Test::Utils::timeout_default;

	while (time < $deadline)
	{
		my $pid = $self->sql($query);
		return $pid if $pid ne '';
	}
	croak 'no backend waits in the generator';
}

# Starts clients that each run the SQL.  Client N uses $databases[N % count].
sub spawn_many
{
	my ($self, $count, $sql, @databases) = @_;

	@databases = ('postgres') if !@databases;
	return map { $self->spawn($sql, db => $databases[ $_ % @databases ]) } 1 .. $count;
}

# One column of snowflake_status.
sub status
{
	my ($self, $column, %options) = @_;

	return $self->sql("SELECT $column FROM snowflake_status", %options);
}

# Kills one of this server's backends, and waits for the crash recovery.
sub kill_backend
{
	my ($self, $pid) = @_;
	my $log_size = -s $self->logfile;

	kill 'KILL', $pid or croak "kill $pid: $!";
	$self->wait_for_log(qr/ready to accept connections/, $log_size);
	return;
}

sub major_version
{
	my ($self) = @_;

	return $self->pg_version->major;
}

1;
