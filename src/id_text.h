/*-------------------------------------------------------------------------
 *
 * id_text.h
 *	  The short text forms of an ID.  Plain C.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SNOWFLAKE_ID_TEXT_H
#define SNOWFLAKE_ID_TEXT_H

#include "scan.h"

#define SF_ID_TEXT_SIZE 14

typedef struct SfIdFormat
{
	const char *name;
	const char *alphabet; /* in ASCII order, so that texts sort like IDs */
	int base;
	int digits;
	bool is_crockford;
	const char *hint;
} SfIdFormat;

typedef enum SfIdTextResult
{
	SF_ID_TEXT_OK,
	SF_ID_TEXT_MALFORMED,
	SF_ID_TEXT_TOO_LARGE
} SfIdTextResult;

extern const SfIdFormat *sf_id_format_named(SfSpan name);
extern void sf_id_format(const SfIdFormat *format, int64_t id, char text[SF_ID_TEXT_SIZE]);
extern SfIdTextResult sf_id_parse(const SfIdFormat *format, SfSpan text, int64_t *id);

#endif /* SNOWFLAKE_ID_TEXT_H */
