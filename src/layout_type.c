/*-------------------------------------------------------------------------
 *
 * layout_type.c
 *	  The SQL type snowflake_layout: its input and output, and the errors for
 *	  values that do not fit it.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "libpq/pqformat.h"

#include "layout_text.h"
#include "layout_type.h"

StaticAssertDecl(sizeof(SfLayout) == 24, "must match the type's INTERNALLENGTH");

typedef bool (*LayoutParser)(SfSpan input, SfLayout *layout, SfLayoutError *error);

char *
sf_layout_to_cstring(const SfLayout *layout)
{
	char *text = palloc(SF_LAYOUT_TEXT_SIZE);

	sf_layout_format(layout, text);
	return text;
}

void
sf_reject_stored_layout(const SfLayout *layout)
{
	ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg("stored snowflake layout has unknown version %d", layout->version),
			errhint("Install the release of the extension that stored it, or a later one."));
}

void
sf_reject_id(const SfLayout *layout, int64 id)
{
	if (id < 0)
		ereport(ERROR, errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
				errmsg("snowflake ID %lld is negative", (long long) id),
				errhint("IDs are never negative. Check where this value came from."));
	ereport(ERROR, errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
			errmsg("snowflake ID %lld is out of range for layout \"%s\"", (long long) id,
				   sf_layout_to_cstring(layout)),
			(id >> sf_layout_bits(layout)) != 0
				? errdetail("The layout has %d bits.", sf_layout_bits(layout))
				: errdetail("Its time is later than any timestamp."),
			errhint("Pass the layout that made this ID."));
}

static Datum
read_layout(LayoutParser parse, const char *input, size_t length)
{
	SfLayout *layout = palloc(sizeof(SfLayout));
	SfLayoutError error;

	if (!parse((SfSpan){input, input + length}, layout, &error))
		ereport(ERROR, errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
				errmsg("invalid snowflake layout: %s", error.message), errhint("%s", error.hint));
	return PointerGetDatum(layout);
}

PG_FUNCTION_INFO_V1(snowflake_internal_layout_in);

Datum
snowflake_internal_layout_in(PG_FUNCTION_ARGS)
{
	const char *text = PG_GETARG_CSTRING(0);

	return read_layout(sf_layout_parse, text, strnlen(text, SF_LAYOUT_MAX_INPUT + 1));
}

PG_FUNCTION_INFO_V1(snowflake_internal_layout_out);

Datum
snowflake_internal_layout_out(PG_FUNCTION_ARGS)
{
	PG_RETURN_CSTRING(sf_layout_to_cstring(PG_GETARG_SF_LAYOUT(0)));
}

PG_FUNCTION_INFO_V1(snowflake_internal_layout_recv);

Datum
snowflake_internal_layout_recv(PG_FUNCTION_ARGS)
{
	StringInfo message = (StringInfo) PG_GETARG_POINTER(0);
	int length = message->len - message->cursor;

	return read_layout(sf_layout_parse_binary, pq_getmsgbytes(message, length), length);
}

PG_FUNCTION_INFO_V1(snowflake_internal_layout_send);

Datum
snowflake_internal_layout_send(PG_FUNCTION_ARGS)
{
	char bytes[SF_LAYOUT_TEXT_SIZE + 1];
	size_t length = sf_layout_format_binary(PG_GETARG_SF_LAYOUT(0), bytes);
	StringInfoData message;

	pq_begintypsend(&message);
	pq_sendbytes(&message, bytes, (int) length);
	PG_RETURN_BYTEA_P(pq_endtypsend(&message));
}
