/*-------------------------------------------------------------------------
 *
 * status.c
 *	  Looks at the generator without moving it: the functions behind the views
 *	  snowflake_status and snowflake_backends, and the converter's preview.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/xlog.h"
#include "catalog/pg_authid.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/builtins.h"

#include "clock.h"
#include "horizon.h"
#include "layout_type.h"
#include "lease.h"
#include "node.h"
#include "shared.h"

enum StatusColumn
{
	DATACENTER_ID,
	WORKER_ID,
	WORKER_ID_SOURCE,
	PROBLEM,
	SERVER_TIME,
	RESERVED_UNTIL,
	IDS_ISSUED,
	SEQUENCE_WAITS,
	CLOCK_ROLLBACKS,
	REFUSALS,
	STATUS_COLUMNS
};

typedef struct Observation
{
	TimestampTz now;
	SfHorizon horizon;
	SfRefusal *horizon_refusal;
	SfVerdict verdict;
	SfCounters counters;
} Observation;

typedef struct BackendRow
{
	int pid;
	Oid role;
	int64 last_id;
	int64 ids_issued;
} BackendRow;

static Observation
observe(void)
{
	SfShared *shared = sf_shared();
	Observation seen = {0};

	seen.horizon_refusal = sf_horizon_peek(&seen.horizon);

	LWLockAcquire(&shared->lock, LW_SHARED);
	seen.now = GetCurrentTimestamp();
	seen.verdict = sf_judge_clock(&shared->timeline, seen.horizon, sf_timestamp_to_ms(seen.now),
								  sf_clock_tolerance);
	seen.counters = shared->counters;
	for (int i = 0; i < MaxBackends; i++)
		seen.counters.ids_issued += (int64) pg_atomic_read_u64(&sf_slot(i)->ids_issued);
	LWLockRelease(&shared->lock);
	return seen;
}

/*
 * What a call with the default layout would meet.  A read-only transaction is
 * left out: that is the monitor's own state, not the server's.
 */
static SfRefusal *
current_refusal(const Observation *seen)
{
	int64 clock_ms = sf_timestamp_to_ms(seen->now);
	SfRefusal *node_refusal = sf_node_refusal(&sf_twitter_layout);

	if (node_refusal != NULL)
		return node_refusal;
	if (RecoveryInProgress())
		return sf_read_only_refusal();
	if (seen->horizon_refusal != NULL)
		return seen->horizon_refusal;
	if (!sf_can_generate_at(&sf_twitter_layout, clock_ms))
		return sf_range_refusal(&sf_twitter_layout, clock_ms);
	return sf_is_refusal(seen->verdict) ? sf_rollback_refusal(seen->verdict, clock_ms) : NULL;
}

PG_FUNCTION_INFO_V1(snowflake_internal_status);

Datum
snowflake_internal_status(PG_FUNCTION_ARGS)
{
	Observation seen = observe();
	SfRefusal *refusal = current_refusal(&seen);
	TupleDesc columns;
	Datum values[STATUS_COLUMNS] = {
		[DATACENTER_ID] = Int32GetDatum(sf_datacenter_id),
		[WORKER_ID] = Int32GetDatum(sf_worker_id),
		[WORKER_ID_SOURCE] = CStringGetTextDatum(sf_worker_id_source()),
		[SERVER_TIME] = TimestampTzGetDatum(seen.now),
		[RESERVED_UNTIL] = TimestampTzGetDatum(sf_ms_to_timestamp(seen.horizon.until_ms)),
		[IDS_ISSUED] = Int64GetDatum(seen.counters.ids_issued),
		[SEQUENCE_WAITS] = Int64GetDatum(seen.counters.sequence_waits),
		[CLOCK_ROLLBACKS] = Int64GetDatum(seen.counters.clock_rollbacks),
		[REFUSALS] = Int64GetDatum(seen.counters.refusals),
	};
	bool nulls[STATUS_COLUMNS] = {
		[DATACENTER_ID] = sf_datacenter_id == SF_NO_ID,
		[WORKER_ID] = sf_worker_id == SF_NO_ID,
		[PROBLEM] = refusal == NULL,
		[RESERVED_UNTIL] = seen.horizon.until_ms == 0,
	};

	if (refusal != NULL)
		values[PROBLEM] = CStringGetTextDatum(psprintf("%s. %s", refusal->message, refusal->hint));
	if (get_call_result_type(fcinfo, NULL, &columns) != TYPEFUNC_COMPOSITE)
		elog(ERROR, "return type must be a row type");
	PG_RETURN_DATUM(HeapTupleGetDatum(heap_form_tuple(columns, values, nulls)));
}

/* Copies the slots, so that privileges are checked without the lock. */
static BackendRow *
copy_backends(void)
{
	SfShared *shared = sf_shared();
	BackendRow *rows = palloc(MaxBackends * sizeof(BackendRow));

	LWLockAcquire(&shared->lock, LW_SHARED);
	for (int i = 0; i < MaxBackends; i++)
	{
		SfSlot *slot = sf_slot(i);

		rows[i] = (BackendRow){slot->pid, slot->role, (int64) pg_atomic_read_u64(&slot->last_id),
							   (int64) pg_atomic_read_u64(&slot->ids_issued)};
	}
	LWLockRelease(&shared->lock);
	return rows;
}

PG_FUNCTION_INFO_V1(snowflake_internal_backends);

Datum
snowflake_internal_backends(PG_FUNCTION_ARGS)
{
	ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;
	BackendRow *rows = copy_backends();
	bool sees_all = has_privs_of_role(GetUserId(), ROLE_PG_READ_ALL_STATS);

	InitMaterializedSRF(fcinfo, 0);
	for (const BackendRow *row = rows; row < rows + MaxBackends; row++)
	{
		Datum values[] = {Int32GetDatum(row->pid), Int64GetDatum(row->last_id),
						  Int64GetDatum(row->ids_issued)};
		bool nulls[lengthof(values)] = {false};

		if (row->ids_issued == 0)
			continue;
		nulls[1] = nulls[2] = !sees_all && !has_privs_of_role(GetUserId(), row->role);
		tuplestore_putvalues(result->setResult, result->setDesc, values, nulls);
	}
	return (Datum) 0;
}

PG_FUNCTION_INFO_V1(snowflake_internal_peek);

/* The lowest ID that this node could generate now. */
Datum
snowflake_internal_peek(PG_FUNCTION_ARGS)
{
	const SfLayout *layout = PG_GETARG_SF_LAYOUT(0);
	SfRefusal *refusal = sf_node_refusal(layout);
	int64 clock_ms = sf_clock_ms();
	int64_t time_bits = 0;
	int64_t node_bits = 0;

	if (refusal != NULL)
		sf_raise(refusal);
	if (!sf_time_bits(layout, clock_ms, &time_bits))
		sf_raise(sf_range_refusal(layout, clock_ms));
	(void) sf_node_bits(layout, sf_node(), &node_bits);
	PG_RETURN_INT64(time_bits | node_bits);
}
