# shellcheck shell=bash
# A temporary folder with a private copy of PostgreSQL, the extension built and
# installed in that copy, and servers that go away with it.
#
#   $SANDBOX/source   a copy of this tree, where the build and the tests run
#   $SANDBOX_BIN      the private PostgreSQL's programs

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# shellcheck source=scripts/lib/packages.sh
. "$ROOT/scripts/lib/packages.sh"

# Servers refuse to run as root.
as_server_user() {
	if [ "$(id -u)" -eq 0 ]; then
		HOME=$SANDBOX USER=nobody LOGNAME=nobody \
			setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups "$@"
	else
		"$@"
	fi
}

give_to_server_user() {
	[ "$(id -u)" -ne 0 ] || chown -hR nobody "$@"
}

# Shows the command's output only if it fails.
quietly() {
	local output
	output=$("$@" 2>&1) || { say "$output" && die "failed: $*"; }
}

remove_sandbox() {
	local pid_file
	while IFS= read -r pid_file; do
		as_server_user "$SANDBOX_BIN/pg_ctl" stop -D "$(dirname "$pid_file")" -m immediate \
			>/dev/null 2>&1 || true
	done < <(find "$SANDBOX" -name postmaster.pid)
	rm -rf "$SANDBOX"
}

is_relocated() { [[ $("$1/pg_config" --sharedir) == "$SANDBOX"/* ]]; }

# conda's programs hold their folders as absolute paths, padded with zero bytes
# so that an installer can rewrite them.  Point the copies at the copied folders.
relocate_conda_programs() {
	local pg_config=$1 prefix=$2
	SHARE=$("$pg_config" --sharedir) LIB=$("$pg_config" --pkglibdir) PREFIX=$prefix \
		perl -0777 -pi -e 'my $room = length $ENV{PREFIX};
			s/(\Q$ENV{SHARE}\E|\Q$ENV{LIB}\E)([^\0]*\0)\0{$room}/$ENV{PREFIX}$1$2/g' \
		"$prefix$("$pg_config" --bindir)"/{postgres,initdb,pg_config}
}

# Copies the installation that a pg_config describes, builds the extension for
# it, installs it in the copy, and prints the copy's bin folder.  PostgreSQL
# finds its files by their place relative to its programs.
stage_postgres() {
	local pg_config=$1 prefix=$SANDBOX/postgres option dir bindir make_options
	for option in --bindir --pkglibdir --sharedir; do
		dir=$("$pg_config" $option)
		mkdir -p "$prefix$dir"
		cp -RP "$dir/." "$prefix$dir"
	done

	bindir=$("$pg_config" --bindir)
	is_relocated "$prefix$bindir" || relocate_conda_programs "$pg_config" "$prefix"
	is_relocated "$prefix$bindir" || die "a copy of $bindir does not find its own files"

	# Some distributions keep their compiler beside the server, or ship none.
	make_options=(-C "$SANDBOX/source" "PG_CONFIG=$pg_config" with_llvm=no)
	PATH=$bindir:$PATH have "$("$pg_config" --cc | cut -d' ' -f1)" || make_options+=(CC=cc)
	quietly make "${make_options[@]}" clean
	PATH=$bindir:$PATH quietly make "${make_options[@]}" -j4 install "DESTDIR=$prefix"
	give_to_server_user "$SANDBOX"
	echo "$prefix$bindir"
}

create_sandbox() {
	local name
	require_postgres
	say "Building for $("$PG_CONFIG" --version)"

	# Under /tmp, because socket paths are short and the server's user needs access.
	SANDBOX=$(cd "$(mktemp -d /tmp/snowflake.XXXXXX)" && pwd -P)
	SANDBOX_BIN=$("$PG_CONFIG" --bindir)
	trap remove_sandbox EXIT
	trap 'exit 130' INT TERM HUP

	mkdir "$SANDBOX/source"
	tar -C "$ROOT" -cf - --exclude=.git --exclude=./tmp_check --exclude=./results . |
		tar -C "$SANDBOX/source" -xf -
	SANDBOX_BIN=$(stage_postgres "$PG_CONFIG") || exit 1
	cd "$SANDBOX/source" || exit 1

	# Nothing in the caller's environment may point at one of their own servers.
	for name in "${!PG@}" PSQLRC; do
		[[ $name == PG_* ]] || unset "$name"
	done
	PG_CONFIG=$SANDBOX_BIN/pg_config
	export PATH=$SANDBOX_BIN:$PATH PGHOST=$SANDBOX PGPORT=5432 PGUSER=postgres PGDATABASE=postgres
}

# start_server PORT [SETTING...]: a new server on a socket in the sandbox.
start_server() {
	local port=$1 data=$SANDBOX/data-$1
	shift
	quietly as_server_user initdb -D "$data" -U postgres -A trust -N -E UTF8 --no-locale
	printf '%s\n' "port = $port" "listen_addresses = ''" "unix_socket_directories = '$SANDBOX'" \
		"$@" >>"$data/postgresql.conf"
	quietly as_server_user pg_ctl start -D "$data" -l "$data.log"
}

# Runs a command where PostgreSQL::Test::Cluster and t/lib work.
with_tap_modules() {
	local scratch=$SANDBOX/source/tmp_check
	as_server_user env "PERL5LIB=$TAP_MODULES:$PWD/t/lib:$PWD/bench/lib" "TESTDIR=$PWD" \
		"TESTDATADIR=$scratch" "TESTLOGDIR=$scratch/log" "TMPDIR=$SANDBOX" \
		"PG_REGRESS=$(dirname "$(pg_config --pgxs)")/../test/regress/pg_regress" "$@"
}
