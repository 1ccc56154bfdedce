/*-------------------------------------------------------------------------
 *
 * layout.h
 *	  Where the fields of an ID lie, and the arithmetic on them.  Plain C.
 *
 * Twitter's layout, the default:
 *
 *	 63  62                     22 21        17 16    12 11       0
 *	+---+-------------------------+------------+--------+----------+
 *	| 0 | ticks since the epoch   | datacenter | worker | sequence |
 *	+---+-------------------------+------------+--------+----------+
 *
 * Other layouts change the epoch, the length of a tick, the widths, and the
 * order of the fields below the time.  All times here are Unix milliseconds.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SNOWFLAKE_LAYOUT_H
#define SNOWFLAKE_LAYOUT_H

#include <stdbool.h>
#include <stdint.h>

#define SF_LAYOUT_VERSION 1
#define SF_ID_BITS 63

/* SQL sees every field but the time as an integer. */
#define SF_MAX_FIELD_BITS 31

/* The last millisecond that a timestamptz can hold. */
#define SF_LAST_TIME_MS INT64_C(9224318015999999)

/* A node is datacenter_id * SF_IDS_PER_SETTING + worker_id. */
#define SF_IDS_PER_SETTING 32

typedef enum SfField
{
	SF_TIME,
	SF_DATACENTER,
	SF_WORKER,
	SF_SEQUENCE
} SfField;

#define SF_FIELD_COUNT 4

/*
 * This is the stored form of the SQL type snowflake_layout: changing it takes
 * a new version.  Equal layouts have equal bytes.
 */
typedef struct SfLayout
{
	uint16_t version;
	uint16_t tick_ms; /* 1, 10, 100 or 1000 */
	uint8_t width[SF_FIELD_COUNT];
	uint8_t shift[SF_FIELD_COUNT]; /* 0 for a missing field */
	uint32_t reserved;
	int64_t epoch_ms; /* a multiple of tick_ms */
} SfLayout;

extern const SfLayout sf_twitter_layout;
extern const char *const sf_field_names[SF_FIELD_COUNT];

static inline int64_t
sf_field_max(const SfLayout *layout, SfField field)
{
	return (int64_t) ((UINT64_C(1) << layout->width[field]) - 1);
}

static inline int64_t
sf_field_get(const SfLayout *layout, SfField field, int64_t id)
{
	return (id >> layout->shift[field]) & sf_field_max(layout, field);
}

/* The value must be between 0 and sf_field_max(). */
static inline int64_t
sf_field_bits(const SfLayout *layout, SfField field, int64_t value)
{
	return value << layout->shift[field];
}

static inline int
sf_layout_bits(const SfLayout *layout)
{
	return layout->shift[SF_TIME] + layout->width[SF_TIME];
}

/* False if the ID is negative, too wide, or dated past SF_LAST_TIME_MS. */
static inline bool
sf_id_time(const SfLayout *layout, int64_t id, int64_t *time_ms)
{
	uint64_t ticks = (uint64_t) id >> layout->shift[SF_TIME];
	uint64_t elapsed_ms = ticks * layout->tick_ms;

	/* 2^54 ticks are past any timestamp, and fewer do not overflow. */
	if ((ticks >> layout->width[SF_TIME]) != 0 || (ticks >> 54) != 0 ||
		elapsed_ms > (uint64_t) (SF_LAST_TIME_MS - layout->epoch_ms))
		return false;
	*time_ms = layout->epoch_ms + (int64_t) elapsed_ms;
	return true;
}

/* Division that rounds down for negative dividends too. */
static inline int64_t
sf_floor_div(int64_t dividend, int64_t divisor)
{
	return dividend / divisor - (dividend % divisor < 0 ? 1 : 0);
}

extern bool sf_time_bits(const SfLayout *layout, int64_t time_ms, int64_t *bits);
extern bool sf_node_bits(const SfLayout *layout, int node, int64_t *bits);
extern int64_t sf_lower_bound(const SfLayout *layout, int64_t time_ms);

#endif /* SNOWFLAKE_LAYOUT_H */
