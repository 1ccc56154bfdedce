# shellcheck shell=bash
# Finds the tools that the scripts need, and installs missing Debian packages.

say() { printf '%s\n' "$*" >&2; }

die() {
	say "error: $*"
	exit 1
}

have() { command -v "$1" >/dev/null; }

as_root() {
	if [ "$(id -u)" -eq 0 ]; then
		"$@"
	elif have sudo; then
		sudo "$@"
	else
		return 1
	fi
}

apt_get() {
	local output
	output=$(as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -y "$@" 2>&1 </dev/null) ||
		{ say "$output" && return 1; }
}

update_package_lists() {
	[ -n "${package_lists_updated:-}" ] || apt_get update || return 1
	package_lists_updated=yes
}

# Never upgrades a named package: that could restart someone's server.
install_packages() {
	local package missing=()
	have apt-get || die "please install the equivalent of these Debian packages: $*"
	for package; do
		[ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] ||
			missing+=("$package")
	done
	[ ${#missing[@]} -gt 0 ] || return 0
	say "Installing missing packages: ${missing[*]}"
	{ update_package_lists && apt_get install --no-install-recommends "${missing[@]}"; } ||
		die "could not install them. As root, run: apt-get install ${missing[*]}"
}

# The newest supported version that is installed, else that apt offers.
debian_postgres_version() {
	local version
	for version in 18 17 16 15; do
		[ ! -x "/usr/lib/postgresql/$version/bin/postgres" ] || { echo "$version" && return; }
	done
	update_package_lists || die "could not update the package lists; that needs root or sudo"
	for version in 18 17 16 15; do
		[ -z "$(apt-cache madison "postgresql-$version")" ] || { echo "$version" && return; }
	done
	die "this system has no package of PostgreSQL 15 to 18. Install one, and set PG_CONFIG."
}

has_server_and_headers() {
	[ -x "$("$1" --bindir 2>/dev/null)/postgres" ] && [ -f "$("$1" --includedir-server)/postgres.h" ]
}

# Sets PG_CONFIG to a full path, and PG_MAJOR.
require_postgres() {
	local version
	if [ -n "${PG_CONFIG:-}" ]; then
		have "$PG_CONFIG" || die "PG_CONFIG is \"$PG_CONFIG\", which is not a program"
	elif have pg_config && has_server_and_headers pg_config; then
		PG_CONFIG=pg_config
	elif have apt-get; then
		version=$(debian_postgres_version) || exit 1
		install_packages "postgresql-$version" "postgresql-server-dev-$version"
		PG_CONFIG=/usr/lib/postgresql/$version/bin/pg_config
	else
		die "please install PostgreSQL 15 to 18 with its server headers, make and a C compiler," \
			"and put pg_config on PATH or name it in PG_CONFIG"
	fi

	PG_CONFIG=$("$PG_CONFIG" --bindir)/pg_config
	PG_MAJOR=$("$PG_CONFIG" --version | sed -E 's/^PostgreSQL ([0-9]+).*/\1/')
	[ "$PG_MAJOR" -ge 15 ] || die "$PG_CONFIG is version $PG_MAJOR. Set PG_CONFIG to 15 or later."
	if is_debian_postgres; then
		install_packages "postgresql-$PG_MAJOR" "postgresql-server-dev-$PG_MAJOR" gcc libc6-dev make
	fi
	has_server_and_headers "$PG_CONFIG" || die "$PG_CONFIG lacks the server or its headers"
	have make || install_packages make
}

is_debian_postgres() { [[ $PG_CONFIG == /usr/lib/postgresql/* ]] && have apt-get; }

first_existing() {
	local path
	for path; do
		[ ! -e "$path" ] || { echo "$path" && return; }
	done
	return 1
}

# Any version's TAP modules can drive any of the servers.
find_tap_modules() {
	local own
	own=$(dirname "$("$PG_CONFIG" --pgxs)")/../test/perl
	first_existing "$own/PostgreSQL" /usr/lib/postgresql/1[5-9]/lib/pgxs/src/test/perl/PostgreSQL
}

find_libfaketime() {
	first_existing "${SNOWFLAKE_LIBFAKETIME:-}" \
		/usr/{lib/*,lib,lib64,local/lib}/{,lib}faketime/libfaketime.so.1
}

# Sets TAP_MODULES and SNOWFLAKE_LIBFAKETIME.
require_tap() {
	local version
	perl -MIPC::Run -MTest::More -e1 2>/dev/null || install_packages perl libipc-run-perl
	have cc || install_packages gcc libc6-dev
	find_libfaketime >/dev/null || install_packages libfaketime
	if ! find_tap_modules >/dev/null; then
		have apt-get || die "please install PostgreSQL's TAP modules (PostgreSQL::Test::Cluster)"
		version=$(debian_postgres_version) || exit 1
		install_packages "postgresql-server-dev-$version"
	fi
	TAP_MODULES=$(dirname "$(find_tap_modules)")
	SNOWFLAKE_LIBFAKETIME=$(find_libfaketime)
	export TAP_MODULES SNOWFLAKE_LIBFAKETIME
}
