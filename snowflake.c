/*-------------------------------------------------------------------------
 *
 * snowflake.c
 *	  64-bit time-ordered keys that are unique across servers.
 *
 * This is the front door: loading, the settings, and making and reading an ID.
 * docs/architecture.md maps the rest.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "fmgr.h"
#include "funcapi.h"
#include "utils/guc.h"

#include "src/generator.h"
#include "src/horizon.h"
#include "src/layout_type.h"
#include "src/lease.h"
#include "src/node.h"

#define DEFAULT_CLOCK_TOLERANCE_MS 2000
#define MAX_CLOCK_TOLERANCE_MS 60000

PG_MODULE_MAGIC;

void
_PG_init(void)
{
	sf_define_node_settings();
	DefineCustomIntVariable(
		"snowflake.clock_tolerance",
		"Sets how far the clock may move backwards before generating IDs is refused.",
		"0 refuses after any backward step.", &sf_clock_tolerance, DEFAULT_CLOCK_TOLERANCE_MS, 0,
		MAX_CLOCK_TOLERANCE_MS, PGC_SUSET, GUC_UNIT_MS | GUC_ALLOW_IN_PARALLEL, NULL, NULL, NULL);
	MarkGUCPrefixReserved("snowflake");

	sf_horizon_init();
	sf_generator_init();
}

/*
 * pgEdge's library of the same name exports snowflake_nextval and
 * snowflake_currval, with other arguments.  If ours is installed over it, their
 * SQL functions must fail to find a symbol rather than crash in one of ours.
 */
PG_FUNCTION_INFO_V1(snowflake_next_id);
PG_FUNCTION_INFO_V1(snowflake_last_id);

/* snowflake_nextval() and snowflake_id(), each with and without a layout */
Datum
snowflake_next_id(PG_FUNCTION_ARGS)
{
	PG_RETURN_INT64(sf_next_id(PG_NARGS() > 0 ? PG_GETARG_SF_LAYOUT(0) : &sf_twitter_layout));
}

/* snowflake_currval() */
Datum
snowflake_last_id(PG_FUNCTION_ARGS)
{
	int64 id;

	if (!sf_current_id(&id))
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("snowflake_currval() is not yet defined in this session"),
				errhint("Generate an ID first, or read it with INSERT ... RETURNING."));
	PG_RETURN_INT64(id);
}

/* The row type of the result, looked up once per query. */
static TupleDesc
result_columns(FunctionCallInfo fcinfo)
{
	if (fcinfo->flinfo->fn_extra == NULL)
	{
		MemoryContext caller_context = MemoryContextSwitchTo(fcinfo->flinfo->fn_mcxt);
		TupleDesc columns;

		if (get_call_result_type(fcinfo, NULL, &columns) != TYPEFUNC_COMPOSITE)
			elog(ERROR, "return type must be a row type");
		fcinfo->flinfo->fn_extra = columns;
		MemoryContextSwitchTo(caller_context);
	}
	return fcinfo->flinfo->fn_extra;
}

PG_FUNCTION_INFO_V1(snowflake_decode);

Datum
snowflake_decode(PG_FUNCTION_ARGS)
{
	int64 id = PG_GETARG_INT64(0);
	const SfLayout *layout = PG_GETARG_SF_LAYOUT(1);
	Datum values[SF_FIELD_COUNT] = {TimestampTzGetDatum(sf_id_timestamp(layout, id))};
	bool nulls[SF_FIELD_COUNT] = {false};

	for (int field = SF_DATACENTER; field < SF_FIELD_COUNT; field++)
		values[field] = Int32GetDatum((int32) sf_field_get(layout, field, id));
	PG_RETURN_DATUM(HeapTupleGetDatum(heap_form_tuple(result_columns(fcinfo), values, nulls)));
}
