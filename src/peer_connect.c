/*-------------------------------------------------------------------------
 *
 * peer_connect.c
 *	  dblink_connect() with a time limit, for snowflake_check_peers().
 *
 * dblink has two ways to connect, and each needs its own limit.  Version 15
 * blocks in libpq, which obeys connect_timeout but no cancel.  Later versions
 * wait on the latch, which obeys a cancel but not connect_timeout.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/timeout.h"
#include "utils/timestamp.h"

#include "compat.h"

#define TIMER_REPEAT_MS 100
#define WAIT_CLASS_MASK 0xFF000000U

static volatile sig_atomic_t timer_has_canceled = false;

/*
 * Cancels only while dblink waits on the latch, where that takes effect at
 * once.  A cancel of ours that stayed pending would hide one from the user.
 */
static void
cancel_connecting(void)
{
	if ((*my_wait_event_info & WAIT_CLASS_MASK) != PG_WAIT_EXTENSION || QueryCancelPending)
		return;
	timer_has_canceled = true;
	QueryCancelPending = true;
	InterruptPending = true;
	SetLatch(MyLatch);
}

static TimeoutId
connect_timer(void)
{
	static TimeoutId timer = MAX_TIMEOUTS;

	if (timer == MAX_TIMEOUTS)
		timer = RegisterTimeout(USER_TIMEOUT, cancel_connecting);
	return timer;
}

/* Sets a variable, or removes it for NULL, and returns what it was. */
static char *
swap_environment(const char *name, const char *value)
{
	const char *current = getenv(name);
	char *previous = current != NULL ? pstrdup(current) : NULL;

	if ((value != NULL ? setenv(name, value, 1) : unsetenv(name)) != 0)
		ereport(ERROR, errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory"));
	return previous;
}

/* Through SPI, so that the caller needs the privileges of a direct call. */
static void
call_dblink_connect(Datum connection, Datum peer)
{
	char *schema = get_namespace_name(get_extension_schema(get_extension_oid("dblink", false)));
	char *query =
		psprintf("SELECT %s($1, $2)", quote_qualified_identifier(schema, "dblink_connect"));
	Oid types[] = {TEXTOID, TEXTOID};
	Datum values[] = {connection, peer};

	SPI_connect();
	if (SPI_execute_with_args(query, lengthof(types), types, values, NULL, false, 0) !=
		SPI_OK_SELECT)
		elog(ERROR, "could not call dblink_connect");
	SPI_finish();
}

PG_FUNCTION_INFO_V1(snowflake_internal_peer_connect);

Datum
snowflake_internal_peer_connect(PG_FUNCTION_ARGS)
{
	int32 seconds = PG_GETARG_INT32(2);
	TimestampTz deadline = GetCurrentTimestamp() + seconds * USECS_PER_SEC;
	TimeoutId timer = connect_timer();
	MemoryContext caller_context = CurrentMemoryContext;

	/*
	 * The environment is the only way to add options to a foreign server's.
	 * With the wrong encoding, dblink would block in a command to change it.
	 */
	char *old_timeout = swap_environment("PGCONNECT_TIMEOUT", psprintf("%d", seconds));
	char *old_encoding = swap_environment("PGCLIENTENCODING", GetDatabaseEncodingName());

	timer_has_canceled = false;
	PG_TRY();
	{
		enable_timeout_every(timer, deadline, TIMER_REPEAT_MS);
		call_dblink_connect(PG_GETARG_DATUM(0), PG_GETARG_DATUM(1));
	}
	PG_FINALLY();
	{
		disable_timeout(timer, false);
		MemoryContextSwitchTo(caller_context);
		swap_environment("PGCONNECT_TIMEOUT", old_timeout);
		swap_environment("PGCLIENTENCODING", old_encoding);

		if (timer_has_canceled)
		{
			/* Still set if the attempt ended just as the timer fired. */
			QueryCancelPending = false;
			FlushErrorState();
			ereport(ERROR, errcode(ERRCODE_SQLCLIENT_UNABLE_TO_ESTABLISH_SQLCONNECTION),
					errmsg("could not establish connection"),
					errdetail_internal("connection to server failed: timeout expired"));
		}
	}
	PG_END_TRY();
	PG_RETURN_VOID();
}
