/*-------------------------------------------------------------------------
 *
 * shared.h
 *	  The generator's shared memory.
 *
 * One LWLock guards it all, except that a backend alone touches its slot's
 * lease, and writes its slot's atomics without the lock.  Nobody sleeps,
 * raises an error, reads a catalog or does I/O while holding the lock.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SNOWFLAKE_SHARED_H
#define SNOWFLAKE_SHARED_H

#include "port/atomics.h"
#include "storage/lwlock.h"

#include "cursor.h"

typedef struct SfSlot
{
	SfLease lease;
	pg_atomic_uint64 last_id;
	pg_atomic_uint64 ids_issued;
	int pid; /* 0 if the slot is free */
	Oid role;
} SfSlot;

/* Every ID writes to its slot, so each has a cache line to itself. */
typedef union SfSlotPadded
{
	SfSlot slot;
	char pad[PG_CACHE_LINE_SIZE];
} SfSlotPadded;

typedef struct SfCounters
{
	int64 ids_issued; /* by backends that have left; the rest are in slots */
	int64 sequence_waits;
	int64 clock_rollbacks;
	int64 refusals;
} SfCounters;

typedef struct SfShared
{
	SfTimeline timeline;
	LWLock lock;
	bool clock_is_behind;		/* a rollback counts once until it is over */
	double next_rollback_log_s; /* on the monotonic clock */
	SfCounters counters;
} SfShared;

extern SfShared *sf_shared(void);
extern SfSlot *sf_slot(int proc_number);
extern SfSlot *sf_claim_slot(void);
extern void sf_release_slot(SfSlot *slot);
extern uint32 sf_boot_tag(void);
extern uint32 sf_random(void);

#endif /* SNOWFLAKE_SHARED_H */
