/*-------------------------------------------------------------------------
 *
 * cursor.h
 *	  The rule that decides which tick and sequence numbers a caller gets.
 *	  Plain C: the caller brings the clock reading, the lock and the storage.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SNOWFLAKE_CURSOR_H
#define SNOWFLAKE_CURSOR_H

#include "layout.h"

#define SF_TICK_LENGTHS 4
#define SF_CURSOR_COUNT (SF_TICK_LENGTHS * (SF_MAX_FIELD_BITS + 1))

/* A stored horizon is second << SF_BOOT_TAG_BITS | boot_tag. */
#define SF_BOOT_TAG_BITS 29
#define SF_BOOT_TAG_MASK ((UINT32_C(1) << SF_BOOT_TAG_BITS) - 1)
#define SF_MAX_HORIZON_MS ((INT64_MAX >> SF_BOOT_TAG_BITS) * 1000)

/* The next unleased number.  A tick is named by the time at which it starts. */
typedef struct SfCursor
{
	int64_t tick;
	int64_t next;
} SfCursor;

/* What all of a server's backends share, from one boot or reset to the next. */
typedef struct SfTimeline
{
	int64_t latest_ms; /* latest reading used; 0 before the first */
	int64_t first_ms;  /* no ID is made in the tick of the first reading */
	uint32_t boot_tag;

	/*
	 * One for each tick length and sequence width.  Layouts that can spell
	 * the same bits agree in both, so they share a cursor.
	 */
	SfCursor cursors[SF_CURSOR_COUNT];
} SfTimeline;

/* Sequence numbers that one backend may spend without the lock. */
typedef struct SfLease
{
	int64_t tick;
	int64_t next;
	int64_t end;
	int64_t drawn;	  /* how many its statement has leased in this tick */
	int64_t clock_ms; /* the reading at which it was last checked */
	int cursor;
} SfLease;

/* No ID issued in a database is dated at or after its horizon. */
typedef struct SfHorizon
{
	int64_t until_ms; /* a whole second */
	uint32_t boot_tag;
} SfHorizon;

typedef enum SfOutcome
{
	SF_GRANTED,
	SF_WAIT_FOR_TICK,
	SF_WAIT_FOR_FLOOR,
	SF_REFUSE_RANGE,
	SF_REFUSE_BEHIND_LATEST,
	SF_REFUSE_BEHIND_FLOOR
} SfOutcome;

typedef struct SfVerdict
{
	SfOutcome outcome;
	int64_t needed_ms; /* the time that the clock has yet to reach */
} SfVerdict;

static inline bool
sf_is_refusal(SfVerdict verdict)
{
	return verdict.outcome >= SF_REFUSE_RANGE;
}

static inline void
sf_lease_end(SfLease *lease)
{
	*lease = (SfLease){0};
}

/* At any other reading, the lease must go through sf_draw() first. */
static inline bool
sf_lease_is_ready(const SfLease *lease, int64_t clock_ms)
{
	return lease->next < lease->end && lease->clock_ms == clock_ms;
}

static inline bool
sf_horizon_covers(SfHorizon horizon, uint32_t boot_tag, int64_t time_ms)
{
	return horizon.boot_tag == boot_tag && time_ms < horizon.until_ms;
}

/* Another boot may have issued any ID below its horizon. */
static inline bool
sf_horizon_forbids(SfHorizon horizon, uint32_t boot_tag, int64_t time_ms)
{
	return horizon.boot_tag != boot_tag && time_ms < horizon.until_ms;
}

static inline SfHorizon
sf_horizon_after(int64_t time_ms, uint32_t boot_tag)
{
	return (SfHorizon){(time_ms / 1000 + 1) * 1000, boot_tag};
}

static inline bool
sf_horizon_can_cover(int64_t time_ms)
{
	return time_ms > 0 && time_ms < SF_MAX_HORIZON_MS;
}

extern void sf_timeline_start(SfTimeline *timeline, uint32_t random);
extern bool sf_can_generate_at(const SfLayout *layout, int64_t time_ms);
extern SfVerdict sf_judge_clock(const SfTimeline *timeline, SfHorizon horizon, int64_t clock_ms,
								int tolerance_ms);
extern SfVerdict sf_draw(SfTimeline *timeline, SfLease *lease, const SfLayout *layout,
						 SfHorizon horizon, int64_t clock_ms, int tolerance_ms);

#endif /* SNOWFLAKE_CURSOR_H */
