/*-------------------------------------------------------------------------
 *
 * layout.c
 *	  Turns times and nodes into the bits of an ID.  Plain C.
 *
 *-------------------------------------------------------------------------
 */
#include "layout.h"

const SfLayout sf_twitter_layout = {
	.version = SF_LAYOUT_VERSION,
	.tick_ms = 1,
	.width = {41, 5, 5, 12},
	.shift = {22, 17, 12, 0},
	.epoch_ms = INT64_C(1288834974657),
};

const char *const sf_field_names[SF_FIELD_COUNT] = {"time", "datacenter", "worker", "sequence"};

/* Rounds down to the tick.  False if the time is outside the layout's life. */
bool
sf_time_bits(const SfLayout *layout, int64_t time_ms, int64_t *bits)
{
	int64_t ticks = sf_floor_div(time_ms - layout->epoch_ms, layout->tick_ms);

	if (ticks < 0 || ticks > sf_field_max(layout, SF_TIME))
		return false;
	*bits = sf_field_bits(layout, SF_TIME, ticks);
	return true;
}

/*
 * False if the node does not fit.  Without a datacenter field the whole node
 * goes in the worker field, so that two nodes never get the same bits.
 */
bool
sf_node_bits(const SfLayout *layout, int node, int64_t *bits)
{
	bool has_datacenter = layout->width[SF_DATACENTER] > 0;
	int datacenter = has_datacenter ? node / SF_IDS_PER_SETTING : 0;
	int worker = has_datacenter ? node % SF_IDS_PER_SETTING : node;

	if (datacenter > sf_field_max(layout, SF_DATACENTER) ||
		worker > sf_field_max(layout, SF_WORKER))
		return false;
	*bits =
		sf_field_bits(layout, SF_DATACENTER, datacenter) | sf_field_bits(layout, SF_WORKER, worker);
	return true;
}

/* The smallest ID dated at or after time_ms, or INT64_MAX if there is none. */
int64_t
sf_lower_bound(const SfLayout *layout, int64_t time_ms)
{
	int64_t bits;

	if (time_ms <= layout->epoch_ms)
		return 0;
	return sf_time_bits(layout, time_ms + layout->tick_ms - 1, &bits) ? bits : INT64_MAX;
}
