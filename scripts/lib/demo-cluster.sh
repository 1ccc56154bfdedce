# shellcheck shell=bash
# scripts/demo --cluster: replication, sharding and a failover, on servers in the
# sandbox.  It fails if a step does not turn out as it says.

declare -A ports=() writers=()
nodes=()

heading() { printf '\n== %s\n\n' "$*"; }
conninfo() { echo "host=$SANDBOX port=${ports[$1]} dbname=postgres"; }
data_dir() { echo "$SANDBOX/data-${ports[$1]}"; }
value() { psql -XAtq -v ON_ERROR_STOP=1 -d "$(conninfo "$1")" -f - <<<"$2"; }
run() { quietly value "$@"; }
check() { [ "$(value "$1" "$2")" = t ] || die "not true on $1: $2"; }

show() {
	echo "$1=# $2"
	psql -Xq -v ON_ERROR_STOP=1 -P pager=off -P footer=off "${@:3}" -d "$(conninfo "$1")" -c "$2"
}

wait_until() {
	local deadline=$((SECONDS + 120))
	until [ "$(value "$1" "$2")" = t ]; do
		[ "$SECONDS" -lt "$deadline" ] || die "timed out on $1: $2"
		sleep 0.1
	done
}

# control NODE ACTION [OPTION...]
control() { quietly as_server_user pg_ctl "${@:2}" -D "$(data_dir "$1")" -l "$(data_dir "$1").log"; }

# create_node NAME DATACENTER WORKER
create_node() {
	ports[$1]=$((PGPORT + ${#ports[@]}))
	start_server "${ports[$1]}" "snowflake.datacenter_id = $2" "snowflake.worker_id = $3" \
		"wal_level = logical" "wal_retrieve_retry_interval = 200ms" "fsync = off"
	run "$1" "CREATE EXTENSION snowflake; CREATE EXTENSION dblink"
}

# start_writer NAME NODE STATEMENT: 300 a second, until stopped or the node fails.
start_writer() {
	pgbench -n -R 300 -T 600 -f - "$(conninfo "$2")" <<<"$3" >/dev/null 2>&1 &
	writers[$1]=$!
}

stop_writers() {
	local name
	for name; do
		kill "${writers[$name]}" 2>/dev/null || true
		wait "${writers[$name]}" 2>/dev/null || true
	done
}

take_orders() {
	local node
	for node; do
		start_writer "$node" "$node" "INSERT INTO orders (node) VALUES ('$node')"
	done
	for node; do
		wait_for_rows "$node" "orders WHERE node = '$node'"
	done
}

# wait_for_rows NODE FROM_CLAUSE: until it has 100 more.
wait_for_rows() {
	wait_until "$1" "SELECT count(*) > 100 + $(value "$1" "SELECT count(*) FROM $2") FROM $2"
}

# Before version 16 rows would travel in circles, so only east1 gathers them.
subscribes() { [ "$1" != "$2" ] && { [ "$PG_MAJOR" -ge 16 ] || [ "$1" = east1 ]; }; }

# subscribe SUBSCRIBER PUBLISHER [COPY_DATA]
subscribe() {
	local options="copy_data = ${3:-false}"
	subscribes "$1" "$2" || return 0
	[ "$PG_MAJOR" -lt 16 ] || options+=", origin = none"
	run "$1" "CREATE SUBSCRIPTION $1_from_$2 CONNECTION '$(conninfo "$2")' PUBLICATION shop
	          WITH ($options)"
	wait_until "$1" "SELECT count(*) = 0 FROM pg_subscription_rel WHERE srsubstate <> 'r'"
}

# on_links NODE COMMAND: the command has a %s for each subscription to or from the node.
on_links() {
	local other
	for other in "${nodes[@]}"; do
		! subscribes "$1" "$other" || run "$1" "${2/\%s/$1_from_$other}"
		! subscribes "$other" "$1" || run "$other" "${2/\%s/${other}_from_$1}"
	done
}

wait_for_replication() {
	local node
	for node; do
		wait_until "$node" "SELECT count(*) = 0 FROM pg_stat_activity WHERE application_name = 'pgbench'"
		wait_until "$node" "SELECT count(*) = 0 FROM pg_replication_slots
		                    WHERE confirmed_flush_lsn < '$(value "$node" "SELECT pg_current_wal_lsn()")'"
	done
}

create_shop() {
	create_node "$@"
	run "$1" "CREATE TABLE orders (id bigint PRIMARY KEY DEFAULT snowflake_id(), node text);
	          CREATE PUBLICATION shop FOR ALL TABLES"
	nodes+=("$1")
}

start_replication() {
	local node other
	heading "Three nodes in two datacenters write to one table"
	[ "$PG_MAJOR" -ge 16 ] || echo "PostgreSQL 15 replicates one way, so east1 gathers all rows."
	create_shop east1 1 1
	create_shop east2 1 2
	create_shop west1 2 1
	for node in "${nodes[@]}"; do
		for other in "${nodes[@]}"; do
			subscribe "$node" "$other"
		done
	done
	take_orders "${nodes[@]}"
	show east1 "SELECT * FROM snowflake_check_peers();"
	check east1 "SELECT count(*) = 3 AND count(problem) = 0 FROM snowflake_check_peers()"
}

change_the_cluster() {
	local node
	heading "The cluster changes while east1 writes on"
	on_links west1 "ALTER SUBSCRIPTION %s DISABLE"
	wait_for_rows west1 "orders WHERE node = 'west1'"
	on_links west1 "ALTER SUBSCRIPTION %s ENABLE"
	echo "west1 was cut off, and went on writing."

	create_shop west2 2 2
	stop_writers east2 west1
	wait_for_replication east2 west1
	subscribe west2 east2
	subscribe west2 west1
	subscribe west2 east1 true
	for node in "${nodes[@]}"; do
		subscribe "$node" west2
	done
	take_orders east2 west1 west2
	echo "west2 joined."

	stop_writers east2
	wait_for_replication east2
	on_links east2 "DROP SUBSCRIPTION %s"
	control east2 stop
	nodes=(east1 west1 west2)
	echo "east2 left."

	control west1 stop -m immediate
	stop_writers west1
	control west1 start
	take_orders west1
	echo "west1 crashed and came back."
}

show_merged_rows() {
	local node rows="SELECT md5(string_agg(id || node, '' ORDER BY id)) FROM orders"
	heading "The rows converge, and sort by time"
	stop_writers "${nodes[@]}"
	wait_for_replication "${nodes[@]}"
	for node in west1 west2; do
		! subscribes "$node" east1 || check "$node" "SELECT ($rows) = '$(value east1 "$rows")'"
		check east1 "SELECT count(*) = $(value "$node" "SELECT count(*) FROM orders WHERE node = '$node'")
		             FROM orders WHERE node = '$node'"
	done
	show east1 "SELECT node, count(*) FROM orders GROUP BY node ORDER BY node;"
	show east1 "SELECT *, (snowflake_decode(id)).* FROM orders ORDER BY id DESC LIMIT 8;"
}

show_collision() {
	local log node
	log=$(data_dir east1).log
	heading "The mistake: west2 is given west1's worker ID"
	! grep -q 'duplicate key' "$log" || die "keys collided before any ID was shared"
	run west2 "LOAD 'snowflake'; ALTER SYSTEM SET snowflake.worker_id = 1; SELECT pg_reload_conf()"
	wait_until west2 "SELECT worker_id = 1 FROM snowflake_status"
	show east1 "SELECT peer, problem FROM snowflake_check_peers() WHERE problem IS NOT NULL;" -x
	check east1 "SELECT count(problem) = 2 FROM snowflake_check_peers()"

	# A writer that met the other's row first would fail, and spare east1.
	run west1 "DROP SUBSCRIPTION IF EXISTS west1_from_west2"
	run west2 "DROP SUBSCRIPTION IF EXISTS west2_from_west1"
	take_orders west1 west2
	wait_until east1 "SELECT pg_read_file('$log') ~ 'duplicate key value|conflict=insert_exists'"
	stop_writers west1 west2
	echo "Replication to east1 stops:"
	grep -m1 -A1 -E 'duplicate key value|conflict=insert_exists' "$log" | sed -E 's/^[^]]*] /  /'
	for node in "${nodes[@]}"; do
		control "$node" stop -m immediate
	done
}

# add_shard NUMBER
add_shard() {
	create_node "shard$1" 3 "$1"
	run "shard$1" "
		CREATE TABLE events (id bigint PRIMARY KEY);
		CREATE TABLE invoices (id bigint PRIMARY KEY, tenant integer);
		CREATE FUNCTION fill_id() RETURNS trigger LANGUAGE plpgsql
		    AS 'BEGIN NEW.id := coalesce(NEW.id, public.snowflake_id()); RETURN NEW; END';
		CREATE TRIGGER fill_id BEFORE INSERT ON invoices FOR EACH ROW EXECUTE FUNCTION fill_id()"
	run hub "
		CREATE SERVER shard$1 FOREIGN DATA WRAPPER postgres_fdw
		    OPTIONS (host '$SANDBOX', port '${ports[shard$1]}');
		CREATE USER MAPPING FOR postgres SERVER shard$1;
		CREATE FOREIGN TABLE events_$1 PARTITION OF events
		    FOR VALUES WITH (MODULUS 2, REMAINDER $(($1 - 1)))
		    SERVER shard$1 OPTIONS (table_name 'events');
		CREATE FOREIGN TABLE invoices_$1 PARTITION OF invoices FOR VALUES IN ($1)
		    SERVER shard$1 OPTIONS (table_name 'invoices')"
}

show_sharding() {
	heading "Sharding by IDs that the coordinator makes"
	create_node hub 3 0
	run hub "
		CREATE EXTENSION postgres_fdw;
		CREATE TABLE events (id bigint DEFAULT snowflake_id()) PARTITION BY HASH (id);
		CREATE TABLE invoices (id bigint, tenant integer) PARTITION BY LIST (tenant)"
	add_shard 1
	add_shard 2
	run hub "INSERT INTO events SELECT FROM generate_series(1, 1000)"
	show hub "SELECT tableoid::regclass, count(*) FROM events GROUP BY 1 ORDER BY 1;"
	show hub "EXPLAIN (VERBOSE, COSTS OFF) SELECT * FROM events
      WHERE snowflake_between(id, '2025-01-01 00:00+00', '2025-02-01 00:00+00');"

	heading "Sharding by tenant, where each shard makes its own"
	show hub "INSERT INTO invoices (tenant) VALUES (1), (2) RETURNING *, (snowflake_decode(id)).*;"
}

show_failover() {
	local invoice="INSERT INTO invoices (tenant) VALUES"
	heading "shard1 crashes under load, and its standby takes over as worker 17"
	ports[standby]=$((PGPORT + ${#ports[@]}))
	quietly as_server_user pg_basebackup -d "$(conninfo shard1)" -D "$(data_dir standby)" -R -N -c fast
	control standby start -o "-p ${ports[standby]} -c snowflake.worker_id=17"
	start_writer tenant1 hub "$invoice (1)"
	start_writer tenant2 hub "$invoice (2)"
	wait_for_rows standby invoices

	control shard1 stop -m immediate
	stop_writers tenant1
	control standby promote
	run hub "ALTER SERVER shard1 OPTIONS (SET port '${ports[standby]}')"
	start_writer tenant1 hub "$invoice (1)"
	wait_for_rows standby invoices
	stop_writers tenant1 tenant2

	show hub "SELECT tenant, worker_id, count(*), min(created_at), max(created_at)
      FROM invoices, snowflake_decode(id) GROUP BY 1, 2 ORDER BY 1, 2;"
	show hub "SELECT * FROM snowflake_check_peers();"
	check hub "SELECT count(DISTINCT id) = count(*) FROM invoices"
	check hub "SELECT count(problem) = 0 FROM snowflake_check_peers()"
	echo "No ID was made twice."
}

start_replication
change_the_cluster
show_merged_rows
show_collision
show_sharding
show_failover
