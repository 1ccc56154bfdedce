/*-------------------------------------------------------------------------
 *
 * cursor.c
 *	  The cursor rule.  Plain C.
 *
 * IDs are dated by the latest clock reading that anyone has used, so their
 * time never falls and is never one that the clock has not shown.  Within a
 * tick, sequence numbers are leased from one cursor, so no two callers hold
 * the same.
 *
 *-------------------------------------------------------------------------
 */
#include "cursor.h"

#include <string.h>

/* Leases grow with use, so that at most about a sixteenth goes to waste. */
#define DRAWN_PER_LEASED 16
#define MIN_LEASE_LIMIT 32
#define MIN_LEASES_PER_TICK 128

static int64_t
lesser(int64_t a, int64_t b)
{
	return a < b ? a : b;
}

static int64_t
greater(int64_t a, int64_t b)
{
	return a > b ? a : b;
}

static int
cursor_index(const SfLayout *layout)
{
	int tick_length = 0;

	for (int ms = layout->tick_ms; ms > 1; ms /= 10)
		tick_length++;
	return layout->width[SF_SEQUENCE] * SF_TICK_LENGTHS + tick_length;
}

static int64_t
lease_length(int64_t drawn, int64_t capacity)
{
	int64_t limit = greater(MIN_LEASE_LIMIT, capacity / MIN_LEASES_PER_TICK);

	return lesser(greater(drawn / DRAWN_PER_LEASED, 1), limit);
}

/* Forgets every reading and cursor, and takes a different boot tag. */
void
sf_timeline_start(SfTimeline *timeline, uint32_t random)
{
	uint32_t step = 1 + random % SF_BOOT_TAG_MASK;
	uint32_t boot_tag = (timeline->boot_tag + step) & SF_BOOT_TAG_MASK;

	memset(timeline, 0, sizeof(*timeline));
	timeline->boot_tag = boot_tag;
}

bool
sf_can_generate_at(const SfLayout *layout, int64_t time_ms)
{
	int64_t bits;

	return sf_horizon_can_cover(time_ms) && sf_time_bits(layout, time_ms, &bits);
}

/* Whether the clock is fit to date IDs by, in any layout. */
SfVerdict
sf_judge_clock(const SfTimeline *timeline, SfHorizon horizon, int64_t clock_ms, int tolerance_ms)
{
	if (timeline->latest_ms - clock_ms > tolerance_ms)
		return (SfVerdict){SF_REFUSE_BEHIND_LATEST, timeline->latest_ms};

	if (!sf_horizon_forbids(horizon, timeline->boot_tag, greater(clock_ms, timeline->latest_ms)))
		return (SfVerdict){SF_GRANTED, 0};

	/* A horizon leads even a healthy clock by up to a second. */
	if (horizon.until_ms - clock_ms > 1000 + tolerance_ms)
		return (SfVerdict){SF_REFUSE_BEHIND_FLOOR, horizon.until_ms};
	return (SfVerdict){SF_WAIT_FOR_FLOOR, horizon.until_ms};
}

static SfVerdict
lease_in_latest_tick(SfTimeline *timeline, SfLease *lease, const SfLayout *layout)
{
	int index = cursor_index(layout);
	SfCursor *cursor = &timeline->cursors[index];
	int64_t tick = timeline->latest_ms - timeline->latest_ms % layout->tick_ms;
	int64_t capacity = sf_field_max(layout, SF_SEQUENCE) + 1;

	/* Another database may have used the first tick just before a crash. */
	if (cursor->tick < tick)
		*cursor = (SfCursor){tick, tick <= timeline->first_ms ? capacity : 0};

	if (lease->cursor != index || lease->tick != tick)
		*lease = (SfLease){.cursor = index, .tick = tick};

	if (lease->next == lease->end)
	{
		if (cursor->next == capacity)
			return (SfVerdict){SF_WAIT_FOR_TICK, tick + layout->tick_ms};
		lease->next = cursor->next;
		lease->end = lesser(lease->next + lease_length(lease->drawn, capacity), capacity);
		lease->drawn += lease->end - lease->next;
		cursor->next = lease->end;
	}
	return (SfVerdict){SF_GRANTED, 0};
}

/*
 * Makes the lease ready at this reading, or says why not.  A refusal changes
 * nothing.  Before it spends a granted lease, the caller must see to it that a
 * durable horizon covers lease->tick.
 */
SfVerdict
sf_draw(SfTimeline *timeline, SfLease *lease, const SfLayout *layout, SfHorizon horizon,
		int64_t clock_ms, int tolerance_ms)
{
	int64_t reading_ms = greater(clock_ms, timeline->latest_ms);
	SfVerdict verdict;

	if (!sf_can_generate_at(layout, clock_ms))
		return (SfVerdict){SF_REFUSE_RANGE, 0};
	verdict = sf_judge_clock(timeline, horizon, clock_ms, tolerance_ms);
	if (sf_is_refusal(verdict))
		return verdict;
	if (reading_ms != clock_ms && !sf_can_generate_at(layout, reading_ms))
		return (SfVerdict){SF_REFUSE_RANGE, 0};

	/* Only a real reading gets here: one database's floor stops no other. */
	if (timeline->latest_ms == 0)
		timeline->first_ms = reading_ms;
	timeline->latest_ms = reading_ms;

	if (verdict.outcome == SF_GRANTED)
		verdict = lease_in_latest_tick(timeline, lease, layout);
	if (verdict.outcome == SF_GRANTED)
		lease->clock_ms = clock_ms;
	return verdict;
}
