/*-------------------------------------------------------------------------
 *
 * shared.c
 *	  Creates the shared segment on first use, and hands out its slots.
 *
 * The segment is an SfShared and then a slot for each possible backend.  It is
 * dynamic shared memory, so the library need not be preloaded.  A crash
 * discards it along with the rest of shared memory.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "miscadmin.h"

#include "compat.h"
#include "shared.h"

#define SLOTS_OFFSET CACHELINEALIGN(sizeof(SfShared))

StaticAssertDecl(sizeof(SfSlot) <= PG_CACHE_LINE_SIZE, "a slot must fit its cache line");

static SfShared *shared = NULL;

/* Drawn beforehand, because the segment's initializer must not fail. */
static uint32 boot_random;

static SfSlot *
slot_in(SfShared *segment, int proc_number)
{
	return &((SfSlotPadded *) ((char *) segment + SLOTS_OFFSET))[proc_number].slot;
}

static size_t
segment_size(void)
{
	return SLOTS_OFFSET + MaxBackends * sizeof(SfSlotPadded);
}

static void
initialize_segment(void *address)
{
	SfShared *segment = address;

	memset(segment, 0, segment_size());
	LWLockInitialize(&segment->lock, LWLockNewTrancheId());
	sf_timeline_start(&segment->timeline, boot_random);
	for (int i = 0; i < MaxBackends; i++)
	{
		pg_atomic_init_u64(&slot_in(segment, i)->last_id, 0);
		pg_atomic_init_u64(&slot_in(segment, i)->ids_issued, 0);
	}
}

/* For boot tags.  A generator seeded from the clock would repeat with it. */
uint32
sf_random(void)
{
	uint32 value;

	if (!pg_strong_random(&value, sizeof(value)))
		ereport(ERROR, errcode(ERRCODE_INTERNAL_ERROR),
				errmsg("could not generate a random boot tag"),
				errhint("Check the operating system's source of random numbers."));
	return value;
}

SfShared *
sf_shared(void)
{
	if (unlikely(shared == NULL))
	{
		bool found;

		boot_random = sf_random();
		shared = GetNamedDSMSegment("snowflake", segment_size(), initialize_segment, &found);
		LWLockRegisterTranche(shared->lock.tranche, "snowflake");
	}
	return shared;
}

SfSlot *
sf_slot(int proc_number)
{
	Assert(proc_number >= 0 && proc_number < MaxBackends);
	return slot_in(sf_shared(), proc_number);
}

SfSlot *
sf_claim_slot(void)
{
	SfSlot *slot = sf_slot(MyProcNumber);
	Oid role = GetAuthenticatedUserId();

	LWLockAcquire(&shared->lock, LW_EXCLUSIVE);
	slot->pid = MyProcPid;
	slot->role = role;
	LWLockRelease(&shared->lock);
	return slot;
}

void
sf_release_slot(SfSlot *slot)
{
	LWLockAcquire(&shared->lock, LW_EXCLUSIVE);
	shared->counters.ids_issued += (int64) pg_atomic_exchange_u64(&slot->ids_issued, 0);
	sf_lease_end(&slot->lease);
	slot->pid = 0;
	LWLockRelease(&shared->lock);
}

uint32
sf_boot_tag(void)
{
	uint32 boot_tag;

	LWLockAcquire(&sf_shared()->lock, LW_SHARED);
	boot_tag = shared->timeline.boot_tag;
	LWLockRelease(&shared->lock);
	return boot_tag;
}
