/*-------------------------------------------------------------------------
 *
 * node.c
 *	  snowflake.worker_id and snowflake.datacenter_id.
 *
 * When the server rejects a value, it logs that and carries on with the
 * previous one or the default.  Here that would be another node's number, and
 * there are two ways for it to happen:
 *
 * A bad value arrives from a file, or from a role's or database's settings.
 * The settings are therefore strings, which lets us keep the bad value and
 * refuse to generate.
 *
 * Before the library is loaded the settings are placeholders, and a connection
 * option from anyone overwrites the configured value.  Loading rejects the
 * option but cannot bring the value back, so we remember that it was lost.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/xact.h"
#include "tcop/pquery.h"

#include "layout_type.h"
#include "node.h"
#include "scan.h"

typedef struct NodeSetting
{
	const char *name;
	int *id;
	char *text;
	GucSource source;	   /* of the current value */
	GucSource lost_source; /* of a value lost at load, else PGC_S_DEFAULT */
} NodeSetting;

/* What the check hook hands to the assign hook. */
typedef struct CheckedValue
{
	int id;
	GucSource source;
} CheckedValue;

int sf_datacenter_id = 0;
int sf_worker_id = SF_NO_ID;

static NodeSetting datacenter = {.name = "snowflake.datacenter_id", .id = &sf_datacenter_id};
static NodeSetting worker = {.name = SF_WORKER_ID_SETTING, .id = &sf_worker_id};

static bool is_defining = false;

/* Decimal only: parse_int() would read a zero-padded "010" as 8. */
static int
parse_id(const char *text)
{
	int64_t id;

	if (text == NULL ||
		!sf_span_number(sf_trim((SfSpan){text, text + strlen(text)}), SF_IDS_PER_SETTING - 1, &id))
		return SF_NO_ID;
	return (int) id;
}

static bool
check_id(char **text, void **extra, GucSource source)
{
	int id = parse_id(*text);
	CheckedValue *checked;

	/* A command such as SET or ALTER SYSTEM has someone to read the error. */
	if (id == SF_NO_ID && source != PGC_S_DEFAULT && ActivePortal != NULL && !is_defining)
	{
		GUC_check_errhint("Use a whole number from 0 to %d.", SF_IDS_PER_SETTING - 1);
		return false;
	}

	checked = guc_malloc(LOG, sizeof(CheckedValue));
	if (checked == NULL)
		return false;
	*checked = (CheckedValue){id, source};
	*extra = checked;
	return true;
}

static bool
is_lost(const NodeSetting *setting)
{
	return setting->source < setting->lost_source;
}

static void
assign_id(NodeSetting *setting, const CheckedValue *checked)
{
	setting->source = checked->source;
	*setting->id = is_lost(setting) ? SF_NO_ID : checked->id;
}

static void
assign_datacenter_id(const char *text, void *extra)
{
	assign_id(&datacenter, extra);
}

static void
assign_worker_id(const char *text, void *extra)
{
	assign_id(&worker, extra);
}

static void
define_setting(NodeSetting *setting, const char *description, const char *default_text,
			   GucStringAssignHook assign_hook)
{
	const struct config_generic *placeholder = find_option(setting->name, false, true, ERROR);
	GucSource given_source = PGC_S_DEFAULT;

	/*
	 * A rejected SET leaves the configured value in force, which is fine.  In
	 * a parallel operation, though, an old server rejects a rightful SET too.
	 */
	if (placeholder != NULL)
		given_source = IsInParallelMode() && GUC_ALLOW_IN_PARALLEL == 0 ? placeholder->source
																		: placeholder->reset_source;

	DefineCustomStringVariable(setting->name, description,
							   "A number from 0 to 31. No two servers may have the same pair of "
							   "datacenter ID and worker ID.",
							   &setting->text, default_text, PGC_SUSET, GUC_ALLOW_IN_PARALLEL,
							   check_id, assign_hook, NULL);

	if (find_option(setting->name, false, false, ERROR)->reset_source < given_source)
		setting->lost_source = given_source;
	if (is_lost(setting))
		*setting->id = SF_NO_ID;
}

void
sf_define_node_settings(void)
{
	is_defining = true;
	define_setting(&datacenter, "Sets the datacenter part of generated IDs.", "0",
				   assign_datacenter_id);
	define_setting(&worker, "Sets the worker part of generated IDs.", "", assign_worker_id);
	is_defining = false;
}

/* As in pg_settings.source. */
const char *
sf_worker_id_source(void)
{
	return GucSource_Names[worker.source];
}

static SfRefusal *
setting_refusal(const NodeSetting *setting)
{
	if (is_lost(setting))
		return sf_refusal(
			ERRCODE_CONFIG_FILE_ERROR,
			psprintf("the value given for \"%s\" was rejected", setting->name),
			psprintf("It came from source \"%s\" and hides the server's own value.",
					 GucSource_Names[setting->lost_source]),
			"Reconnect without it, for instance with PGOPTIONS unset. Only a superuser or a role "
			"with the SET privilege can choose a node ID.");

	if (setting->source != PGC_S_DEFAULT)
		return sf_refusal(
			ERRCODE_CONFIG_FILE_ERROR,
			psprintf("invalid value for parameter \"%s\": \"%s\"", setting->name, setting->text),
			psprintf("It comes from source \"%s\".", GucSource_Names[setting->source]),
			"Set it to a whole number from 0 to 31 there, then reload the configuration or "
			"reconnect.");

	return sf_refusal(ERRCODE_CONFIG_FILE_ERROR, "snowflake worker ID is not set", NULL,
					  "Choose a number from 0 to 31 that no other server has. As a superuser, run "
					  "these one by one on one connection, with that number in place of 1: "
					  "LOAD 'snowflake'; ALTER SYSTEM SET snowflake.worker_id = 1; "
					  "SELECT pg_reload_conf();");
}

/* NULL if this node is known and fits the layout. */
SfRefusal *
sf_node_refusal(const SfLayout *layout)
{
	int64_t bits;

	if (sf_worker_id == SF_NO_ID)
		return setting_refusal(&worker);
	if (sf_datacenter_id == SF_NO_ID)
		return setting_refusal(&datacenter);
	if (sf_node_bits(layout, sf_node(), &bits))
		return NULL;

	return sf_refusal(
		ERRCODE_CONFIG_FILE_ERROR,
		psprintf("datacenter ID %d with worker ID %d does not fit snowflake layout \"%s\"",
				 sf_datacenter_id, sf_worker_id, sf_layout_to_cstring(layout)),
		layout->width[SF_DATACENTER] > 0
			? psprintf("The layout has %d bits for the datacenter and %d for the worker.",
					   layout->width[SF_DATACENTER], layout->width[SF_WORKER])
			: psprintf("The layout has %d bits for datacenter_id * 32 + worker_id.",
					   layout->width[SF_WORKER]),
		"Give this server lower IDs, or use a layout with wider node fields.");
}
