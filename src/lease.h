/*-------------------------------------------------------------------------
 *
 * lease.h
 *	  The generator's slow path.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SNOWFLAKE_LEASE_H
#define SNOWFLAKE_LEASE_H

#include "cursor.h"

/* snowflake.clock_tolerance, in milliseconds */
extern int sf_clock_tolerance;

extern SfLease sf_acquire_lease(SfLease lease, const SfLayout *layout, int64 clock_ms);

#endif /* SNOWFLAKE_LEASE_H */
