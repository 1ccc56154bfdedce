/*-------------------------------------------------------------------------
 *
 * generator.c
 *	  One backend's generator: spends its lease without a lock, and ends it in
 *	  time.
 *
 * A lease ends with its statement or its transaction.  Otherwise a later
 * statement could spend a number below one that another backend has returned.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/xact.h"
#include "storage/ipc.h"
#include "tcop/utility.h"
#include "utils/memutils.h"

#include "clock.h"
#include "generator.h"
#include "horizon.h"
#include "lease.h"
#include "node.h"
#include "shared.h"

static SfSlot *my_slot = NULL;

/* The bits that all IDs of the current lease share, and what they came from. */
static struct
{
	int64 bits;
	SfLayout layout;
	int datacenter_id;
	int worker_id;
} prefix;

static bool has_current_id = false;
static bool is_watching_statement = false;
static ProcessUtility_hook_type next_utility_hook = NULL;

static void
end_lease(void)
{
	if (my_slot != NULL)
		sf_lease_end(&my_slot->lease);
}

static void
at_transaction_event(XactEvent event, void *arg)
{
	end_lease();
}

static void
at_statement_end(void *arg)
{
	is_watching_statement = false;
	end_lease();
}

/*
 * MessageContext is reset after each client command.  Unlike a change in
 * statement_timestamp(), that holds whatever the clock does.  Background
 * workers have neither clients nor that context.
 */
static void
watch_statement(void)
{
	static MemoryContextCallback callback = {.func = at_statement_end};

	if (is_watching_statement || MessageContext == NULL)
		return;
	MemoryContextRegisterResetCallback(MessageContext, &callback);
	is_watching_statement = true;
}

static void
at_backend_exit(int code, Datum arg)
{
	sf_release_slot(my_slot);
	my_slot = NULL;
	has_current_id = false;
}

static pg_noinline void
renew_lease(const SfLayout *layout, int64 clock_ms)
{
	int64_t time_bits = 0;
	int64_t node_bits = 0;

	if (my_slot == NULL)
	{
		my_slot = sf_claim_slot();
		before_shmem_exit(at_backend_exit, (Datum) 0);
	}
	watch_statement();

	/* It refuses unless both the time and the node fit the layout. */
	my_slot->lease = sf_acquire_lease(my_slot->lease, layout, clock_ms);
	(void) sf_time_bits(layout, my_slot->lease.tick, &time_bits);
	(void) sf_node_bits(layout, sf_node(), &node_bits);

	prefix.bits = time_bits | node_bits;
	prefix.layout = *layout;
	prefix.datacenter_id = sf_datacenter_id;
	prefix.worker_id = sf_worker_id;
	has_current_id = true;
}

static inline bool
can_spend_lease(const SfLayout *layout, int64 clock_ms)
{
	return my_slot != NULL && sf_lease_is_ready(&my_slot->lease, clock_ms) &&
		my_slot->lease.tick < sf_cached_horizon.until_ms && !XactReadOnly &&
		prefix.worker_id == sf_worker_id && prefix.datacenter_id == sf_datacenter_id &&
		memcmp(&prefix.layout, layout, sizeof(SfLayout)) == 0;
}

/* The hot path. */
int64
sf_next_id(const SfLayout *layout)
{
	int64 clock_ms = sf_clock_ms();
	int64 id;

	if (unlikely(!can_spend_lease(layout, clock_ms)))
		renew_lease(layout, clock_ms);

	id = prefix.bits | sf_field_bits(layout, SF_SEQUENCE, my_slot->lease.next++);
	pg_atomic_write_u64(&my_slot->last_id, (uint64) id);
	pg_atomic_write_u64(&my_slot->ids_issued, pg_atomic_read_u64(&my_slot->ids_issued) + 1);
	return id;
}

/* False if this connection has made no ID since it began or was discarded. */
bool
sf_current_id(int64 *id)
{
	if (has_current_id)
		*id = (int64) pg_atomic_read_u64(&my_slot->last_id);
	return has_current_id;
}

/* A pooler's DISCARD must keep one client from seeing another's last ID. */
static void
process_utility(PlannedStmt *plan, const char *query, bool read_only_tree,
				ProcessUtilityContext context, ParamListInfo params, QueryEnvironment *environment,
				DestReceiver *destination, QueryCompletion *completion)
{
	const Node *statement = plan->utilityStmt;
	bool discards_sequences = IsA(statement, DiscardStmt) &&
		(((const DiscardStmt *) statement)->target == DISCARD_ALL ||
		 ((const DiscardStmt *) statement)->target == DISCARD_SEQUENCES);

	(next_utility_hook != NULL ? next_utility_hook : standard_ProcessUtility)(
		plan, query, read_only_tree, context, params, environment, destination, completion);

	if (discards_sequences)
	{
		has_current_id = false;
		end_lease();
	}
}

void
sf_generator_init(void)
{
	RegisterXactCallback(at_transaction_event, NULL);
	next_utility_hook = ProcessUtility_hook;
	ProcessUtility_hook = process_utility;
}
