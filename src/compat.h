/*-------------------------------------------------------------------------
 *
 * compat.h
 *	  Gives older servers the newest API, so that no other file tests the
 *	  version.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SNOWFLAKE_COMPAT_H
#define SNOWFLAKE_COMPAT_H

#include "commands/extension.h"
#include "storage/proc.h"
#include "utils/guc_tables.h"
#include "utils/wait_event.h"

#if PG_VERSION_NUM < 150000
#error "snowflake requires PostgreSQL 15 or later"
#endif

#if PG_VERSION_NUM >= 170000
#include "storage/dsm_registry.h"
#else
#define MyProcNumber (MyProc->pgprocno)
#define WaitEventExtensionNew(name) PG_WAIT_EXTENSION
#define GetNamedDSMSegment sf_compat_named_dsm_segment
extern void *GetNamedDSMSegment(const char *name, size_t size, void (*init_callback)(void *),
								bool *found);
#endif

#if PG_VERSION_NUM < 160000
#define find_option(name, create_placeholders, skip_errors, elevel) sf_compat_find_option(name)
extern struct config_generic *sf_compat_find_option(const char *name);

#define get_extension_schema sf_compat_extension_schema
extern Oid get_extension_schema(Oid extension);

#define guc_malloc(elevel, size) malloc(size)

extern PGDLLEXPORT void _PG_init(void);
#endif

/* Minor releases before November 2024 lack this flag. */
#ifndef GUC_ALLOW_IN_PARALLEL
#define GUC_ALLOW_IN_PARALLEL 0
#endif

#ifndef pg_noreturn
#define pg_noreturn _Noreturn
#endif

#endif /* SNOWFLAKE_COMPAT_H */
