/*-------------------------------------------------------------------------
 *
 * reset.c
 *	  snowflake_reset_clock(), the way out after a clock that ran ahead has
 *	  been put right.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/xact.h"
#include "fmgr.h"
#include "miscadmin.h"
#include "utils/acl.h"

#include "clock.h"
#include "horizon.h"
#include "lease.h"
#include "node.h"
#include "shared.h"

static void
check_caller(void)
{
	if (pg_parameter_aclcheck(SF_WORKER_ID_SETTING, GetUserId(), ACL_SET) != ACLCHECK_OK)
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("permission denied to reset the snowflake clock"),
				errhint("Run it as a superuser, or as a role with the SET privilege on \"%s\".",
						SF_WORKER_ID_SETTING));
	if (XactReadOnly)
		ereport(ERROR, errcode(ERRCODE_READ_ONLY_SQL_TRANSACTION),
				errmsg("cannot reset the snowflake clock in a read-only transaction"),
				errhint("Run it on the primary, in a read-write transaction."));
}

PG_FUNCTION_INFO_V1(snowflake_reset_clock);

Datum
snowflake_reset_clock(PG_FUNCTION_ARGS)
{
	SfShared *shared = sf_shared();
	uint32 random = sf_random();
	SfRefusal *refusal;
	Relation sequence;
	SfHorizon horizon;
	SfVerdict verdict;
	int64 clock_ms;
	int64 forgotten_ms;
	bool must_reset;

	check_caller();
	refusal = sf_horizon_lock(&sequence);
	if (refusal != NULL)
		sf_raise(refusal);

	/* Judge and act under one lock: a needless reset would make duplicates. */
	LWLockAcquire(&shared->lock, LW_EXCLUSIVE);
	clock_ms = sf_clock_ms();
	verdict = sf_judge_clock(&shared->timeline, sf_cached_horizon, clock_ms, sf_clock_tolerance);
	must_reset = sf_is_refusal(verdict) && sf_horizon_can_cover(clock_ms);

	/* If only this database's horizon is ahead, others are using the cursors. */
	if (must_reset && verdict.outcome == SF_REFUSE_BEHIND_LATEST)
		sf_timeline_start(&shared->timeline, random);
	horizon =
		sf_horizon_after(Max(clock_ms, shared->timeline.latest_ms), shared->timeline.boot_tag);
	LWLockRelease(&shared->lock);

	forgotten_ms = Max(verdict.needed_ms, sf_cached_horizon.until_ms);
	if (must_reset)
		sf_horizon_write(sequence, horizon);
	sf_horizon_unlock(sequence);

	if (must_reset)
		ereport(WARNING, errcode(ERRCODE_WARNING),
				errmsg("snowflake IDs dated from %s to %s could be issued again",
					   sf_ms_to_cstring(clock_ms), sf_ms_to_cstring(forgotten_ms)),
				errhint("To rule that out, give this server a worker ID that no server has used "
						"in that span."));
	PG_RETURN_VOID();
}
