/*-------------------------------------------------------------------------
 *
 * refusal.c
 *	  Builds and raises refusals, and words those about the server's state
 *	  and its clock.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/xlog.h"

#include "clock.h"
#include "layout_type.h"
#include "refusal.h"

SfRefusal *
sf_refusal(int sqlstate, const char *message, const char *detail, const char *hint)
{
	SfRefusal *refusal = palloc(sizeof(SfRefusal));

	*refusal = (SfRefusal){sqlstate, message, detail, hint};
	return refusal;
}

void
sf_raise(const SfRefusal *refusal)
{
	ereport(ERROR, errcode(refusal->sqlstate), errmsg_internal("%s", refusal->message),
			refusal->detail != NULL ? errdetail_internal("%s", refusal->detail) : 0,
			errhint("%s", refusal->hint));
}

SfRefusal *
sf_read_only_refusal(void)
{
	if (RecoveryInProgress())
		return sf_refusal(ERRCODE_READ_ONLY_SQL_TRANSACTION,
						  "cannot generate snowflake IDs on a standby", NULL,
						  "Generate IDs on the primary, or promote this server.");
	return sf_refusal(ERRCODE_READ_ONLY_SQL_TRANSACTION,
					  "cannot generate snowflake IDs in a read-only transaction", NULL,
					  "Use a read-write transaction.");
}

SfRefusal *
sf_range_refusal(const SfLayout *layout, int64 clock_ms)
{
	bool is_early = clock_ms < Max(layout->epoch_ms, 1);

	return sf_refusal(ERRCODE_SEQUENCE_GENERATOR_LIMIT_EXCEEDED,
					  psprintf(is_early ? "clock is before the epoch of snowflake layout \"%s\""
										: "clock is past the last tick of snowflake layout \"%s\"",
							   sf_layout_to_cstring(layout)),
					  psprintf("The clock shows %s.", sf_ms_to_cstring(clock_ms)),
					  "Correct the server's clock, or use a layout whose life includes today.");
}

SfRefusal *
sf_rollback_refusal(SfVerdict verdict, int64 clock_ms)
{
	return sf_refusal(
		ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE,
		psprintf("clock moved backwards by %lld ms", (long long) (verdict.needed_ms - clock_ms)),
		psprintf(verdict.outcome == SF_REFUSE_BEHIND_FLOOR
					 ? "The clock shows %s, but this database may have issued IDs until %s."
					 : "The clock shows %s, but this server has already used %s.",
				 sf_ms_to_cstring(clock_ms), sf_ms_to_cstring(verdict.needed_ms)),
		"Correct the clock, or wait for it to catch up. If it is right now and was ahead before, "
		"run SELECT snowflake_reset_clock() in this database as a superuser.");
}
