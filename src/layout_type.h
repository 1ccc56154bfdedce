/*-------------------------------------------------------------------------
 *
 * layout_type.h
 *	  Layouts and IDs as SQL values.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SNOWFLAKE_LAYOUT_TYPE_H
#define SNOWFLAKE_LAYOUT_TYPE_H

#include "fmgr.h"

#include "clock.h"
#include "compat.h"

pg_noreturn extern void sf_reject_stored_layout(const SfLayout *layout);
pg_noreturn extern void sf_reject_id(const SfLayout *layout, int64 id);
extern char *sf_layout_to_cstring(const SfLayout *layout);

static inline const SfLayout *
DatumGetSfLayout(Datum datum)
{
	const SfLayout *layout = (const SfLayout *) DatumGetPointer(datum);

	if (unlikely(layout->version != SF_LAYOUT_VERSION))
		sf_reject_stored_layout(layout);
	return layout;
}

#define PG_GETARG_SF_LAYOUT(n) DatumGetSfLayout(PG_GETARG_DATUM(n))

/* Raises an error unless the ID belongs to the layout. */
static inline TimestampTz
sf_id_timestamp(const SfLayout *layout, int64 id)
{
	int64_t time_ms;

	if (unlikely(!sf_id_time(layout, id, &time_ms)))
		sf_reject_id(layout, id);
	return sf_ms_to_timestamp(time_ms);
}

#endif /* SNOWFLAKE_LAYOUT_TYPE_H */
