/*-------------------------------------------------------------------------
 *
 * lease.c
 *	  Gets a lease that is safe to spend: runs the cursor rule under the lock,
 *	  waits or refuses as it says, and moves the horizon past the result.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/xact.h"
#include "miscadmin.h"
#include "portability/instr_time.h"
#include "storage/latch.h"
#include "tcop/utility.h"

#include "clock.h"
#include "horizon.h"
#include "lease.h"
#include "node.h"
#include "shared.h"

#define ROLLBACK_LOG_INTERVAL_S 10

/* The clock may step during a wait, so look at it this often. */
#define LONGEST_NAP_MS 20

/* One call's progress towards a lease. */
typedef struct Attempt
{
	const SfLayout *layout;
	SfLease lease;
	int64 clock_ms;
	uint32 boot_tag; /* under which the lease was drawn */
	bool has_waited_for_tick;
	TimestampTz last_nap;
} Attempt;

int sf_clock_tolerance;

/* Counts and raises the refusal, if there is one. */
static void
refuse_if(const SfRefusal *refusal)
{
	SfShared *shared = sf_shared();

	if (refusal == NULL)
		return;
	LWLockAcquire(&shared->lock, LW_EXCLUSIVE);
	shared->counters.refusals++;
	LWLockRelease(&shared->lock);
	sf_raise(refusal);
}

/* Counts a rollback as it begins; true if it is due a log line.  Lock held. */
static bool
note_rollback(SfShared *shared, bool is_behind)
{
	bool begins = is_behind && !shared->clock_is_behind;
	instr_time now;

	shared->clock_is_behind = is_behind;
	if (!begins)
		return false;
	shared->counters.clock_rollbacks++;

	INSTR_TIME_SET_CURRENT(now);
	if (INSTR_TIME_GET_DOUBLE(now) < shared->next_rollback_log_s)
		return false;
	shared->next_rollback_log_s = INSTR_TIME_GET_DOUBLE(now) + ROLLBACK_LOG_INTERVAL_S;
	return true;
}

static SfVerdict
draw(Attempt *attempt)
{
	SfShared *shared = sf_shared();
	SfVerdict verdict;
	int64 behind_ms;
	bool should_log;

	LWLockAcquire(&shared->lock, LW_EXCLUSIVE);

	/* The reading may only be old: others went ahead while we queued. */
	if (attempt->clock_ms < shared->timeline.latest_ms)
		attempt->clock_ms = sf_clock_ms();
	behind_ms = shared->timeline.latest_ms - attempt->clock_ms;
	should_log = note_rollback(shared, behind_ms > 0);

	verdict = sf_draw(&shared->timeline, &attempt->lease, attempt->layout, sf_cached_horizon,
					  attempt->clock_ms, sf_clock_tolerance);
	attempt->boot_tag = shared->timeline.boot_tag;

	/* A server's first tick is closed, not full. */
	if (verdict.outcome == SF_WAIT_FOR_TICK && !attempt->has_waited_for_tick &&
		attempt->lease.tick > shared->timeline.first_ms)
	{
		shared->counters.sequence_waits++;
		attempt->has_waited_for_tick = true;
	}
	LWLockRelease(&shared->lock);

	if (should_log)
		ereport(LOG, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("snowflake: clock moved backwards by %lld ms", (long long) behind_ms),
				errhint("Have the time service slew the clock instead of stepping it."),
				errhidestmt(true));
	return verdict;
}

/*
 * Makes the horizon cover the lease; false if a reset has voided the lease.
 * Drawing first and covering after means that one flush is always enough,
 * however far the clock moves meanwhile.
 */
static bool
cover(const Attempt *attempt)
{
	int64 tick = attempt->lease.tick;
	Relation sequence;
	bool is_valid;

	if (sf_horizon_covers(sf_cached_horizon, attempt->boot_tag, tick))
		return true;

	refuse_if(sf_horizon_lock(&sequence));
	is_valid = sf_boot_tag() == attempt->boot_tag &&
		!sf_horizon_forbids(sf_cached_horizon, attempt->boot_tag, tick);
	if (is_valid && !sf_horizon_covers(sf_cached_horizon, attempt->boot_tag, tick))
		sf_horizon_write(sequence, sf_horizon_after(tick, attempt->boot_tag));
	sf_horizon_unlock(sequence);
	return is_valid;
}

static uint32
wait_event_for(SfOutcome outcome)
{
	static uint32 tick_event = 0;
	static uint32 horizon_event = 0;

	if (horizon_event == 0)
	{
		tick_event = WaitEventExtensionNew("SnowflakeTick");
		horizon_event = WaitEventExtensionNew("SnowflakeHorizon");
	}
	return outcome == SF_WAIT_FOR_TICK ? tick_event : horizon_event;
}

static void
nap(Attempt *attempt, SfVerdict verdict)
{
	uint32 wait_event = wait_event_for(verdict.outcome);
	TimestampTz now = GetCurrentTimestamp();
	int64 remaining_us = sf_ms_to_timestamp(verdict.needed_ms) - now;
	bool is_stalled = now == attempt->last_nap;

	attempt->last_nap = now;
	if (is_stalled || remaining_us > 1000)
	{
		(void) WaitLatch(MyLatch, WL_LATCH_SET | WL_TIMEOUT | WL_EXIT_ON_PM_DEATH,
						 is_stalled ? LONGEST_NAP_MS : Min(remaining_us / 1000, LONGEST_NAP_MS),
						 wait_event);
		ResetLatch(MyLatch);
	}
	else if (remaining_us > 0)
	{
		/* A latch counts in milliseconds, and would sleep through ticks. */
		pgstat_report_wait_start(wait_event);
		pg_usleep(remaining_us);
		pgstat_report_wait_end();
	}
	CHECK_FOR_INTERRUPTS();
}

/*
 * Another boot's horizon is read afresh each time, since a reset may lower it.
 * The unlocked look at the tag is only a shortcut: cover() has the last word.
 */
static void
refresh_horizon(Attempt *attempt)
{
	Relation sequence;

	if (sf_cached_horizon.until_ms != 0 &&
		sf_cached_horizon.boot_tag == sf_shared()->timeline.boot_tag)
		return;
	refuse_if(sf_horizon_lock(&sequence));
	sf_horizon_unlock(sequence);
	attempt->clock_ms = sf_clock_ms();
}

/*
 * Returns a lease with a number to spend: what is left of the given one, or
 * its successor.  It is passed by value so that an error half-way cannot leave
 * the caller with a lease that no horizon covers.
 */
SfLease
sf_acquire_lease(SfLease lease, const SfLayout *layout, int64 clock_ms)
{
	Attempt attempt = {.layout = layout, .lease = lease, .clock_ms = clock_ms};

	if (XactReadOnly)
		refuse_if(sf_read_only_refusal());
	PreventCommandIfParallelMode("snowflake_nextval()");
	refuse_if(sf_node_refusal(layout));

	for (;; attempt.clock_ms = sf_clock_ms())
	{
		SfVerdict verdict;

		refresh_horizon(&attempt);
		verdict = draw(&attempt);

		if (verdict.outcome == SF_REFUSE_RANGE)
			refuse_if(sf_range_refusal(layout, attempt.clock_ms));
		else if (sf_is_refusal(verdict))
			refuse_if(sf_rollback_refusal(verdict, attempt.clock_ms));
		else if (verdict.outcome != SF_GRANTED)
			nap(&attempt, verdict);
		else if (cover(&attempt))
			return attempt.lease;
		else
			sf_lease_end(&attempt.lease);
	}
}
