/*-------------------------------------------------------------------------
 *
 * time_functions.c
 *	  SQL functions between times and IDs.  They use no state and no setting.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "layout_type.h"

PG_FUNCTION_INFO_V1(snowflake_timestamp);

Datum
snowflake_timestamp(PG_FUNCTION_ARGS)
{
	PG_RETURN_TIMESTAMPTZ(sf_id_timestamp(PG_GETARG_SF_LAYOUT(1), PG_GETARG_INT64(0)));
}

PG_FUNCTION_INFO_V1(snowflake_lower_bound);

Datum
snowflake_lower_bound(PG_FUNCTION_ARGS)
{
	TimestampTz created_at = PG_GETARG_TIMESTAMPTZ(0);
	const SfLayout *layout = PG_GETARG_SF_LAYOUT(1);

	/* Some layouts outlive timestamptz, but none outlives infinity. */
	if (TIMESTAMP_IS_NOEND(created_at))
		PG_RETURN_INT64(PG_INT64_MAX);

	/* Round up: an ID's time is a whole millisecond. */
	PG_RETURN_INT64(sf_lower_bound(layout, sf_timestamp_to_ms(created_at + 999)));
}

static int64
encode_field(const SfLayout *layout, SfField field, const char *argument, int32 value)
{
	if (value < 0 || value > sf_field_max(layout, field))
		ereport(
			ERROR, errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
			errmsg("%s %d is out of range for snowflake layout \"%s\"", argument, value,
				   sf_layout_to_cstring(layout)),
			layout->width[field] == 0
				? errhint("The layout has no %s field, so pass 0.", sf_field_names[field])
				: errhint("Pass a value from 0 to %lld.", (long long) sf_field_max(layout, field)));
	return sf_field_bits(layout, field, value);
}

PG_FUNCTION_INFO_V1(snowflake_encode);

Datum
snowflake_encode(PG_FUNCTION_ARGS)
{
	TimestampTz created_at = PG_GETARG_TIMESTAMPTZ(0);
	const SfLayout *layout = PG_GETARG_SF_LAYOUT(4);
	int64_t id;

	if (TIMESTAMP_NOT_FINITE(created_at) ||
		!sf_time_bits(layout, sf_timestamp_to_ms(created_at), &id))
		ereport(ERROR, errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
				errmsg("created_at %s is out of range for snowflake layout \"%s\"",
					   timestamptz_to_str(created_at), sf_layout_to_cstring(layout)),
				errhint("Pass a time within the layout's life, which begins at %s.",
						sf_ms_to_cstring(layout->epoch_ms)));

	id |= encode_field(layout, SF_DATACENTER, "datacenter_id", PG_GETARG_INT32(1));
	id |= encode_field(layout, SF_WORKER, "worker_id", PG_GETARG_INT32(2));
	id |= encode_field(layout, SF_SEQUENCE, "sequence", PG_GETARG_INT32(3));
	PG_RETURN_INT64(id);
}
