/*-------------------------------------------------------------------------
 *
 * text_functions.c
 *	  SQL functions between IDs and their short text forms.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "utils/builtins.h"

#include "id_text.h"
#include "layout_type.h"

#define MAX_QUOTED_BYTES 64

static SfSpan
span_of(const text *value)
{
	return (SfSpan){VARDATA_ANY(value), VARDATA_ANY(value) + VARSIZE_ANY_EXHDR(value)};
}

/* The start of the input, for an error message. */
static char *
excerpt(SfSpan input)
{
	int length = (int) sf_span_length(input);
	int shown = pg_mbcliplen(input.start, length, MAX_QUOTED_BYTES);

	return psprintf("%.*s%s", shown, input.start, shown < length ? "..." : "");
}

static const SfIdFormat *
format_named(SfSpan name)
{
	const SfIdFormat *format = sf_id_format_named(name);

	if (format == NULL)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("unknown snowflake ID format \"%s\"", excerpt(name)),
				errhint("The formats are base32 and base62."));
	return format;
}

PG_FUNCTION_INFO_V1(snowflake_to_text);

Datum
snowflake_to_text(PG_FUNCTION_ARGS)
{
	int64 id = PG_GETARG_INT64(0);
	const SfIdFormat *format = format_named(span_of(PG_GETARG_TEXT_PP(1)));
	char digits[SF_ID_TEXT_SIZE];

	if (id < 0)
		sf_reject_id(&sf_twitter_layout, id);
	sf_id_format(format, id, digits);
	PG_RETURN_TEXT_P(cstring_to_text(digits));
}

PG_FUNCTION_INFO_V1(snowflake_from_text);

Datum
snowflake_from_text(PG_FUNCTION_ARGS)
{
	SfSpan input = span_of(PG_GETARG_TEXT_PP(0));
	const SfIdFormat *format = format_named(span_of(PG_GETARG_TEXT_PP(1)));
	int64_t id;
	SfIdTextResult result = sf_id_parse(format, input, &id);

	if (result == SF_ID_TEXT_MALFORMED)
		ereport(ERROR, errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
				errmsg("invalid %s snowflake ID: \"%s\"", format->name, excerpt(input)),
				errhint("%s", format->hint));
	if (result == SF_ID_TEXT_TOO_LARGE)
		ereport(ERROR, errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
				errmsg("%s snowflake ID \"%s\" is out of range", format->name, excerpt(input)),
				errhint("%s", format->hint));
	PG_RETURN_INT64(id);
}
