/*-------------------------------------------------------------------------
 *
 * node.h
 *	  The two settings that say which node this is.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SNOWFLAKE_NODE_H
#define SNOWFLAKE_NODE_H

#include "refusal.h"

#define SF_WORKER_ID_SETTING "snowflake.worker_id"
#define SF_NO_ID (-1)

/* Each is the configured value or SF_NO_ID, never a fallback. */
extern int sf_datacenter_id;
extern int sf_worker_id;

/* Meaningful only while sf_node_refusal() finds nothing. */
static inline int
sf_node(void)
{
	return sf_datacenter_id * SF_IDS_PER_SETTING + sf_worker_id;
}

extern void sf_define_node_settings(void);
extern const char *sf_worker_id_source(void);
extern SfRefusal *sf_node_refusal(const SfLayout *layout);

#endif /* SNOWFLAKE_NODE_H */
