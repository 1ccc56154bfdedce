/*-------------------------------------------------------------------------
 *
 * horizon.h
 *	  This database's durable bound on the time of its IDs.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SNOWFLAKE_HORIZON_H
#define SNOWFLAKE_HORIZON_H

#include "utils/relcache.h"

#include "refusal.h"

/* The horizon as this backend last saw it on disk; until_ms is 0 if unknown. */
extern SfHorizon sf_cached_horizon;

extern void sf_horizon_init(void);

/* For a look that waits for no renewal, and works on a standby. */
extern SfRefusal *sf_horizon_peek(SfHorizon *horizon);

/* Locking also reads the horizon into sf_cached_horizon. */
extern SfRefusal *sf_horizon_lock(Relation *sequence);
extern void sf_horizon_write(Relation sequence, SfHorizon horizon);
extern void sf_horizon_unlock(Relation sequence);

#endif /* SNOWFLAKE_HORIZON_H */
