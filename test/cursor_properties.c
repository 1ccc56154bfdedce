/*-------------------------------------------------------------------------
 *
 * cursor_properties.c
 *	  Plays random histories against the cursor rule, and checks the promise.
 *
 * A history interleaves backends in two databases with clock steps and
 * crashes.  Drawing a lease and covering it are separate steps, as they are in
 * the server, so anything can happen between them.
 *
 * Usage: cursor_properties FIRST_SEED COUNT.  Prints what the histories held.
 *
 *-------------------------------------------------------------------------
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cursor.h"
#include "layout_text.h"

#define STEPS 4000
#define BURST 150
#define BACKENDS 5
#define DATABASES 2
#define KINDS 4
#define START_MS INT64_C(1750000000000)

#define CHECK(condition) ((condition) ? (void) 0 : violated(#condition))

/* Layouts of one kind spell the same bits. */
static const struct
{
	int kind;
	const char *text;
} spellings[] = {
	{0, "epoch=0 time=45 datacenter=5 worker=5 sequence=8"},
	{0, "epoch=0 time=45 worker=10 sequence=8"},
	{1, "epoch=0 time=45 worker=10 sequence=2"},
	{2, "epoch=0 tick=10ms time=40 sequence=8 worker=10"},
	{3, "epoch=0 tick=1s time=35 worker=10 sequence=12"},
};

#define LAYOUTS ((int) (sizeof(spellings) / sizeof(spellings[0])))

typedef struct Backend
{
	SfLease lease;
	int layout;
	bool is_uncovered;		  /* between drawing and covering */
	int64_t must_pass[KINDS]; /* what its next ID has to exceed */
} Backend;

typedef struct Issued
{
	int64_t id;
	int kind;
	int database;
	int boot;
} Issued;

static SfLayout layouts[LAYOUTS];
static Issued issued[STEPS * BURST];
static uint64_t seed;
static long outcomes[SF_REFUSE_BEHIND_FLOOR + 1];
static long long_leases;
static long total_ids;

static struct
{
	uint64_t random;
	int tolerance_ms;
	int64_t clock_ms;
	int64_t latest_shown_ms;
	int boot;
	SfTimeline timeline;
	Backend backends[BACKENDS];
	SfHorizon horizons[DATABASES];
	int64_t highest_in_boot[KINDS];
	int64_t highest_in_database[DATABASES][KINDS];
	size_t issued_count;
} world;

static void
violated(const char *condition)
{
	printf("seed %" PRIu64 " violates %s\n", seed, condition);
	exit(1);
}

static int64_t
below(int64_t limit)
{
	world.random = world.random * UINT64_C(6364136223846793005) + 1;
	return (int64_t) (world.random >> 33) % limit;
}

static int
database_of(const Backend *backend)
{
	return (int) (backend - world.backends) % DATABASES;
}

static void
raise_to(int64_t *mark, int64_t value)
{
	if (*mark < value)
		*mark = value;
}

static void
begin_statement(Backend *backend)
{
	sf_lease_end(&backend->lease);
	backend->is_uncovered = false;
	for (int kind = 0; kind < KINDS; kind++)
	{
		raise_to(&backend->must_pass[kind], world.highest_in_boot[kind]);
		raise_to(&backend->must_pass[kind], world.highest_in_database[database_of(backend)][kind]);
	}
}

static void
crash(void)
{
	world.boot++;
	sf_timeline_start(&world.timeline, (uint32_t) below(INT32_MAX));
	memset(world.backends, 0, sizeof(world.backends));
	memset(world.highest_in_boot, 0, sizeof(world.highest_in_boot));
	for (int i = 0; i < BACKENDS; i++)
		begin_statement(&world.backends[i]);
}

static void
spend(Backend *backend)
{
	const SfLayout *layout = &layouts[backend->layout];
	int kind = spellings[backend->layout].kind;
	int64_t time_bits = 0;
	int64_t node_bits = 0;
	int64_t id;

	CHECK(sf_time_bits(layout, backend->lease.tick, &time_bits));
	CHECK(sf_node_bits(layout, 1023, &node_bits));
	CHECK(backend->lease.next <= sf_field_max(layout, SF_SEQUENCE));
	id = time_bits | node_bits | sf_field_bits(layout, SF_SEQUENCE, backend->lease.next++);

	CHECK(id > backend->must_pass[kind]);
	CHECK(backend->lease.tick <= world.latest_shown_ms);
	CHECK(backend->lease.tick < world.horizons[database_of(backend)].until_ms);

	backend->must_pass[kind] = id;
	raise_to(&world.highest_in_boot[kind], id);
	raise_to(&world.highest_in_database[database_of(backend)][kind], id);
	issued[world.issued_count++] = (Issued){id, kind, database_of(backend), world.boot};
}

static bool
draw(Backend *backend)
{
	SfTimeline before = world.timeline;
	SfVerdict verdict =
		sf_draw(&world.timeline, &backend->lease, &layouts[backend->layout],
				world.horizons[database_of(backend)], world.clock_ms, world.tolerance_ms);

	outcomes[verdict.outcome]++;
	CHECK((verdict.outcome == SF_REFUSE_BEHIND_LATEST) ==
		  (before.latest_ms - world.clock_ms > world.tolerance_ms));
	if (sf_is_refusal(verdict))
		CHECK(before.latest_ms == world.timeline.latest_ms &&
			  memcmp(before.cursors, world.timeline.cursors, sizeof(before.cursors)) == 0);
	else if (verdict.outcome != SF_GRANTED)
		CHECK(verdict.needed_ms > world.clock_ms &&
			  verdict.needed_ms - world.clock_ms <= 1000 + world.tolerance_ms);
	else if (backend->lease.end - backend->lease.next > 1)
		long_leases++;
	return verdict.outcome == SF_GRANTED;
}

/* Takes a call one step further; true if it returned an ID. */
static bool
advance(Backend *backend, int layout)
{
	SfHorizon *horizon = &world.horizons[database_of(backend)];
	uint32_t boot_tag = world.timeline.boot_tag;

	if (backend->is_uncovered)
	{
		if (!sf_horizon_covers(*horizon, boot_tag, backend->lease.tick))
			*horizon = sf_horizon_after(backend->lease.tick, boot_tag);
		backend->is_uncovered = false;
	}
	else if (layout != backend->layout || !sf_lease_is_ready(&backend->lease, world.clock_ms))
	{
		int previous_layout = backend->layout;

		backend->layout = layout;
		if (!draw(backend))
		{
			backend->layout = previous_layout;
			return false;
		}
		backend->is_uncovered = !sf_horizon_covers(*horizon, boot_tag, backend->lease.tick);
		if (backend->is_uncovered)
			return false;
	}
	spend(backend);
	return true;
}

static void
move_clock(void)
{
	static const int64_t spans[] = {2, 2, 2, 20, 300, 3000};
	int64_t step = below(spans[below(sizeof(spans) / sizeof(spans[0]))] + 1);

	if (below(10) == 0)
		world.clock_ms = world.latest_shown_ms;
	else
		world.clock_ms += below(4) == 0 ? -step : step;
	raise_to(&world.latest_shown_ms, world.clock_ms);
}

static void
take_step(void)
{
	Backend *backend = &world.backends[below(BACKENDS)];
	int layout = below(4) == 0 ? (int) below(LAYOUTS) : backend->layout;
	int64_t roll = below(200);

	if (roll == 0)
		crash();
	else if (roll < 30)
		move_clock();
	else if (roll < 60)
		begin_statement(backend);
	else
	{
		for (int64_t calls = roll < 100 ? below(BURST) : 1; calls > 0; calls--)
		{
			if (!advance(backend, layout))
				break;
		}
	}
}

static int
compare_issued(const void *left, const void *right)
{
	const Issued *a = left;
	const Issued *b = right;

	return a->kind != b->kind ? a->kind - b->kind : (a->id > b->id) - (a->id < b->id);
}

/* Across a crash with a wrong clock, the promise is per database. */
static void
check_unique(void)
{
	qsort(issued, world.issued_count, sizeof(Issued), compare_issued);
	for (size_t i = 0; i < world.issued_count; i++)
	{
		for (size_t j = i + 1;
			 j < world.issued_count && compare_issued(&issued[i], &issued[j]) == 0; j++)
			CHECK(issued[i].boot != issued[j].boot && issued[i].database != issued[j].database);
	}
}

static void
play_history(void)
{
	static const int tolerances[] = {0, 50, 2000};

	memset(&world, 0, sizeof(world));
	world.random = seed * UINT64_C(0x9E3779B97F4A7C15);
	world.tolerance_ms = tolerances[seed % 3];
	world.clock_ms = world.latest_shown_ms = START_MS + below(1000);
	crash();
	for (int step = 0; step < STEPS; step++)
		take_step();
	check_unique();
	total_ids += (long) world.issued_count;
}

int
main(int argc, char **argv)
{
	uint64_t end;

	if (argc != 3)
		return 2;
	for (int i = 0; i < LAYOUTS; i++)
	{
		const char *text = spellings[i].text;
		SfLayoutError error;

		CHECK(sf_layout_parse((SfSpan){text, text + strlen(text)}, &layouts[i], &error));
	}

	seed = strtoull(argv[1], NULL, 10);
	for (end = seed + strtoull(argv[2], NULL, 10); seed < end; seed++)
		play_history();

	printf("ids=%ld long_leases=%ld tick_waits=%ld floor_waits=%ld rollback_refusals=%ld "
		   "floor_refusals=%ld\n",
		   total_ids, long_leases, outcomes[SF_WAIT_FOR_TICK], outcomes[SF_WAIT_FOR_FLOOR],
		   outcomes[SF_REFUSE_BEHIND_LATEST], outcomes[SF_REFUSE_BEHIND_FLOOR]);
	return 0;
}
