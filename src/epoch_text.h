/*-------------------------------------------------------------------------
 *
 * epoch_text.h
 *	  A layout's epoch as text.  Plain C.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SNOWFLAKE_EPOCH_TEXT_H
#define SNOWFLAKE_EPOCH_TEXT_H

#include "scan.h"

#define SF_EPOCH_TEXT_SIZE 64

extern const char *sf_epoch_parse(SfSpan text, int64_t *epoch_ms);
extern void sf_epoch_format(int64_t epoch_ms, char text[SF_EPOCH_TEXT_SIZE]);

#endif /* SNOWFLAKE_EPOCH_TEXT_H */
