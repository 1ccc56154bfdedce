/*-------------------------------------------------------------------------
 *
 * refusal.h
 *	  Why the generator gives no ID.
 *
 * A refusal is a value, so that the generator can raise it and
 * snowflake_status can show it in the same words.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SNOWFLAKE_REFUSAL_H
#define SNOWFLAKE_REFUSAL_H

#include "compat.h"
#include "cursor.h"

typedef struct SfRefusal
{
	int sqlstate;
	const char *message;
	const char *detail; /* or NULL */
	const char *hint;
} SfRefusal;

extern SfRefusal *sf_refusal(int sqlstate, const char *message, const char *detail,
							 const char *hint);
extern SfRefusal *sf_read_only_refusal(void);
extern SfRefusal *sf_range_refusal(const SfLayout *layout, int64 clock_ms);
extern SfRefusal *sf_rollback_refusal(SfVerdict verdict, int64 clock_ms);
pg_noreturn extern void sf_raise(const SfRefusal *refusal);

#endif /* SNOWFLAKE_REFUSAL_H */
