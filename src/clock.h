/*-------------------------------------------------------------------------
 *
 * clock.h
 *	  Between the server's timestamps and the Unix milliseconds of IDs.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SNOWFLAKE_CLOCK_H
#define SNOWFLAKE_CLOCK_H

#include "utils/timestamp.h"

#include "layout.h"

#define SF_POSTGRES_EPOCH_MS                                                                       \
	((int64) (POSTGRES_EPOCH_JDATE - UNIX_EPOCH_JDATE) * SECS_PER_DAY * 1000)

/* Rounds down.  The infinities come out beyond every finite timestamp. */
static inline int64
sf_timestamp_to_ms(TimestampTz timestamp)
{
	return sf_floor_div(timestamp, 1000) + SF_POSTGRES_EPOCH_MS;
}

static inline TimestampTz
sf_ms_to_timestamp(int64 time_ms)
{
	return (time_ms - SF_POSTGRES_EPOCH_MS) * 1000;
}

static inline int64
sf_clock_ms(void)
{
	return sf_timestamp_to_ms(GetCurrentTimestamp());
}

/* For messages; timestamptz_to_str() alone reuses one buffer. */
static inline char *
sf_ms_to_cstring(int64 time_ms)
{
	return pstrdup(timestamptz_to_str(sf_ms_to_timestamp(time_ms)));
}

#endif /* SNOWFLAKE_CLOCK_H */
