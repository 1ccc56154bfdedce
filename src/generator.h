/*-------------------------------------------------------------------------
 *
 * generator.h
 *	  One backend's generator.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SNOWFLAKE_GENERATOR_H
#define SNOWFLAKE_GENERATOR_H

#include "layout.h"

extern void sf_generator_init(void);
extern int64 sf_next_id(const SfLayout *layout);
extern bool sf_current_id(int64 *id);

#endif /* SNOWFLAKE_GENERATOR_H */
