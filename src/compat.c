/*-------------------------------------------------------------------------
 *
 * compat.c
 *	  Stand-ins for functions that older servers lack.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/pg_extension.h"
#include "storage/dsm.h"
#include "storage/shmem.h"
#include "utils/fmgroids.h"
#include "utils/memutils.h"

#include "compat.h"

#if PG_VERSION_NUM < 170000
/*
 * Only the segment's handle lives in the main shared memory, whose spare room
 * does not grow with max_connections.  Call this once per process.
 */
void *
GetNamedDSMSegment(const char *name, size_t size, void (*init_callback)(void *), bool *found)
{
	MemoryContext caller_context = MemoryContextSwitchTo(TopMemoryContext);
	dsm_handle *handle;
	dsm_segment *segment;
	bool has_handle;

	LWLockAcquire(AddinShmemInitLock, LW_EXCLUSIVE);
	handle = ShmemInitStruct(name, sizeof(dsm_handle), &has_handle);
	if (!has_handle)
		*handle = DSM_HANDLE_INVALID;

	*found = *handle != DSM_HANDLE_INVALID;
	if (*found)
		segment = dsm_attach(*handle);
	else
	{
		segment = dsm_create(size, 0);
		init_callback(dsm_segment_address(segment));
		dsm_pin_segment(segment);
		*handle = dsm_segment_handle(segment);
	}
	LWLockRelease(AddinShmemInitLock);

	if (segment == NULL)
		elog(ERROR, "could not attach to shared memory segment \"%s\"", name);
	dsm_pin_mapping(segment);
	MemoryContextSwitchTo(caller_context);
	return dsm_segment_address(segment);
}
#endif

#if PG_VERSION_NUM < 160000
struct config_generic *
sf_compat_find_option(const char *name)
{
	struct config_generic **options = get_guc_variables();
	int count = GetNumConfigOptions();

	for (int i = 0; i < count; i++)
	{
		if (pg_strcasecmp(options[i]->name, name) == 0)
			return options[i];
	}
	return NULL;
}

Oid
get_extension_schema(Oid extension)
{
	Relation catalog = table_open(ExtensionRelationId, AccessShareLock);
	Oid schema = InvalidOid;
	ScanKeyData key;
	SysScanDesc scan;
	HeapTuple row;

	ScanKeyInit(&key, Anum_pg_extension_oid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(extension));
	scan = systable_beginscan(catalog, ExtensionOidIndexId, true, NULL, 1, &key);
	row = systable_getnext(scan);
	if (HeapTupleIsValid(row))
		schema = ((Form_pg_extension) GETSTRUCT(row))->extnamespace;
	systable_endscan(scan);
	table_close(catalog, AccessShareLock);
	return schema;
}
#endif
