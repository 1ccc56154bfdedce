/*-------------------------------------------------------------------------
 *
 * layout_text.h
 *	  The text and binary forms of a layout.  Plain C.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SNOWFLAKE_LAYOUT_TEXT_H
#define SNOWFLAKE_LAYOUT_TEXT_H

#include "layout.h"
#include "scan.h"

#define SF_LAYOUT_MAX_INPUT 1000
#define SF_LAYOUT_TEXT_SIZE 160

typedef struct SfLayoutError
{
	/* Long enough to quote any input whole, so no character is cut in two. */
	char message[SF_LAYOUT_MAX_INPUT + 128];
	const char *hint;
} SfLayoutError;

extern bool sf_layout_parse(SfSpan text, SfLayout *layout, SfLayoutError *error);
extern void sf_layout_format(const SfLayout *layout, char text[SF_LAYOUT_TEXT_SIZE]);
extern bool sf_layout_parse_binary(SfSpan bytes, SfLayout *layout, SfLayoutError *error);
extern size_t sf_layout_format_binary(const SfLayout *layout, char bytes[SF_LAYOUT_TEXT_SIZE + 1]);

#endif /* SNOWFLAKE_LAYOUT_TEXT_H */
