/*-------------------------------------------------------------------------
 *
 * horizon.c
 *	  Keeps the horizon in the sequence snowflake_horizon.
 *
 * A sequence ignores rollback, and reaches standbys, base backups and
 * pg_upgrade with no code of ours in recovery.
 *
 * Locks, in order: the sequence's relation lock, which like nextval()'s stays
 * until the transaction ends and holds up only DDL; then the renewal lock, an
 * object lock that lasts for one read or write.  A write is flushed before the
 * renewal lock is released, so what is read under it is on disk.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/relation.h"
#include "access/xlog.h"
#include "catalog/pg_class.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/fmgrprotos.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "horizon.h"

#define SEQUENCE_NAME "snowflake_horizon"

typedef struct Identity
{
	Oid user;
	int security_context;
} Identity;

SfHorizon sf_cached_horizon;

static Oid sequence_oid = InvalidOid;

/* The extension may have been dropped, and created again with a new horizon. */
static void
forget_horizon(Datum arg, Oid relid)
{
	if (relid == InvalidOid || relid == sequence_oid)
	{
		sequence_oid = InvalidOid;
		sf_cached_horizon = (SfHorizon){0};
	}
}

void
sf_horizon_init(void)
{
	CacheRegisterRelcacheCallback(forget_horizon, (Datum) 0);
}

/* NULL if there is none. */
static Relation
open_sequence(void)
{
	/* Waiting for the lock may invalidate the OID; then look it up again. */
	do
	{
		Oid relid = sequence_oid;

		if (!OidIsValid(relid))
			relid = get_relname_relid(SEQUENCE_NAME,
									  get_extension_schema(get_extension_oid("snowflake", true)));
		if (get_rel_relkind(relid) != RELKIND_SEQUENCE)
			return NULL;
		sequence_oid = relid;
		LockRelationOid(relid, RowExclusiveLock);
	} while (!OidIsValid(sequence_oid));

	return relation_open(sequence_oid, NoLock);
}

static bool
is_usable(Relation sequence)
{
	return sequence != NULL && RelationIsPermanent(sequence);
}

/* Closes an unusable sequence, and says what is wrong with it. */
static SfRefusal *
give_up(Relation sequence)
{
	const char *detail = "Without it, IDs could repeat after a crash.";

	if (sequence == NULL)
		return sf_refusal(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE,
						  "sequence \"" SEQUENCE_NAME "\" is missing from the extension's schema",
						  detail, "Undo whatever renamed or moved it.");
	relation_close(sequence, NoLock);
	return sf_refusal(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE,
					  "sequence \"" SEQUENCE_NAME "\" is unlogged", detail,
					  "Run ALTER SEQUENCE " SEQUENCE_NAME " SET LOGGED as a superuser.");
}

/* Callers need no privilege on the sequence.  An error undoes the switch. */
static Identity
become_owner(Relation sequence)
{
	Identity caller;

	GetUserIdAndSecContext(&caller.user, &caller.security_context);
	SetUserIdAndSecContext(sequence->rd_rel->relowner,
						   caller.security_context | SECURITY_LOCAL_USERID_CHANGE);
	return caller;
}

static SfHorizon
read_sequence(Relation sequence)
{
	LOCAL_FCINFO(call, 1);
	Identity caller = become_owner(sequence);
	Datum result;
	int64 value;

	/* Not DirectFunctionCall1(): the result is NULL until the first write. */
	InitFunctionCallInfoData(*call, NULL, 1, InvalidOid, NULL, NULL);
	call->args[0] = (NullableDatum){ObjectIdGetDatum(RelationGetRelid(sequence)), false};
	result = pg_sequence_last_value(call);
	SetUserIdAndSecContext(caller.user, caller.security_context);

	value = call->isnull ? 0 : DatumGetInt64(result);
	return (SfHorizon){(value >> SF_BOOT_TAG_BITS) * 1000, (uint32) value & SF_BOOT_TAG_MASK};
}

SfRefusal *
sf_horizon_peek(SfHorizon *horizon)
{
	Relation sequence = open_sequence();

	if (!is_usable(sequence))
		return give_up(sequence);
	*horizon = read_sequence(sequence);
	relation_close(sequence, NoLock);
	return NULL;
}

/* The cache is good only while forget_horizon() watches its sequence. */
static void
remember(Relation sequence, SfHorizon horizon)
{
	sequence_oid = RelationGetRelid(sequence);
	sf_cached_horizon = horizon;
}

/* Holds no renewal lock if it returns a refusal. */
SfRefusal *
sf_horizon_lock(Relation *sequence)
{
	*sequence = open_sequence();
	if (!is_usable(*sequence))
		return give_up(*sequence);
	LockDatabaseObject(RelationRelationId, RelationGetRelid(*sequence), 0, ExclusiveLock);
	remember(*sequence, read_sequence(*sequence));
	return NULL;
}

void
sf_horizon_write(Relation sequence, SfHorizon horizon)
{
	int64 value = (horizon.until_ms / 1000) << SF_BOOT_TAG_BITS | horizon.boot_tag;
	Identity caller = become_owner(sequence);

	/*
	 * Only a commit would flush the record otherwise, and IDs also leave by
	 * rollbacks and open transactions.  A cancel between the two steps would
	 * let others trust a horizon that is not on disk.
	 */
	HOLD_INTERRUPTS();
	DirectFunctionCall2(setval_oid, ObjectIdGetDatum(RelationGetRelid(sequence)),
						Int64GetDatum(value));
	XLogFlush(XactLastRecEnd);
	RESUME_INTERRUPTS();

	SetUserIdAndSecContext(caller.user, caller.security_context);
	remember(sequence, horizon);
}

void
sf_horizon_unlock(Relation sequence)
{
	UnlockDatabaseObject(RelationRelationId, RelationGetRelid(sequence), 0, ExclusiveLock);
	relation_close(sequence, NoLock);
}
