/*-------------------------------------------------------------------------
 *
 * layout_text.c
 *	  Reads and writes layouts: a preset's name, or key=value pairs.  Plain C.
 *
 * The binary form is a version byte and then the text form, so one parser
 * guards both ways in.
 *
 *-------------------------------------------------------------------------
 */
#include "layout_text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "epoch_text.h"

#define LENGTH_OF(array) (sizeof(array) / sizeof((array)[0]))
#define QUOTED(span) (int) sf_span_length(span), (span).start

/* Dumps hold these names, so a preset can never change. */
static const struct
{
	const char *name;
	const char *pairs;
} presets[] = {
	{"twitter", "epoch=1288834974657"},
	{"discord", "epoch=1420070400000"},
	{"instagram", "epoch=1314220021721 time=40 worker=13 sequence=10"},
	{"sonyflake", "epoch=1409529600000 tick=10ms time=39 sequence=8 worker=16"},
	{"mastodon", "epoch=0 time=47 sequence=16"},
	{"pgedge", "epoch=1672531200000 time=41 worker=10 sequence=12"},
	{"tsid", "epoch=1577836800000 time=41 worker=10 sequence=12"},
	{"js53", "epoch=1735689600000 time=41 worker=5 sequence=7"},
};

static const struct
{
	const char *name;
	uint16_t ms;
} ticks[] = {{"1ms", 1}, {"10ms", 10}, {"100ms", 100}, {"1s", 1000}, {"1000ms", 1000}};

static const char *const layout_hint =
	"Give a preset (twitter, discord, instagram, sonyflake, mastodon, pgedge, tsid or js53), "
	"or pairs such as \"epoch=2025-01-01 time=41 worker=10 sequence=12\".";
static const char *const key_hint =
	"The keys are epoch, tick, time, datacenter, worker and sequence, each at most once.";
static const char *const epoch_hint =
	"Write the epoch like 2025-01-01, 2025-01-01T09:00:00+09:00 or 1735689600000.";
static const char *const tick_hint =
	"The tick is 1ms, 10ms, 100ms or 1s, and the epoch is a multiple of it.";
static const char *const fields_hint =
	"List the fields in bit order, time first, with 63 bits at most in all "
	"and 31 at most in any field but time.";

/* A layout as far as it has been read. */
typedef struct Draft
{
	SfLayout *layout;
	SfSpan epoch; /* start is NULL until it is given */
	bool has_tick;
	bool has_field[SF_FIELD_COUNT];
	SfField order[SF_FIELD_COUNT];
	int field_count;
} Draft;

static bool fail(SfLayoutError *error, const char *hint, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

static bool
fail(SfLayoutError *error, const char *hint, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	(void) vsnprintf(error->message, sizeof(error->message), format, args);
	va_end(args);
	error->hint = hint;
	return false;
}

static bool
is_separator(char c)
{
	return c == ',' || sf_is_space(c);
}

static void
skip_separators(SfSpan *text)
{
	while (is_separator(sf_peek(*text)))
		text->start++;
}

static SfSpan
take_word(SfSpan *text)
{
	const char *start = text->start;

	while (text->start < text->end && *text->start != '=' && !is_separator(*text->start))
		text->start++;
	return (SfSpan){start, text->start};
}

/* An epoch may hold spaces, as in the server's own "2025-01-01 00:00:00+00". */
static SfSpan
take_epoch(SfSpan *text)
{
	SfSpan epoch = take_word(text);

	for (;;)
	{
		SfSpan rest = *text;
		SfSpan word;

		sf_skip_spaces(&rest);
		word = take_word(&rest);
		sf_skip_spaces(&rest);
		if (word.start == word.end || sf_peek(rest) == '=')
			return epoch;
		epoch.end = text->start = word.end;
	}
}

static bool
read_epoch(Draft *draft, SfSpan value, SfLayoutError *error)
{
	const char *fault = sf_epoch_parse(value, &draft->layout->epoch_ms);

	if (fault != NULL)
		return fail(error, epoch_hint, "epoch \"%.*s\" %s", QUOTED(value), fault);
	draft->epoch = value;
	return true;
}

static bool
read_tick(Draft *draft, SfSpan value, SfLayoutError *error)
{
	for (size_t i = 0; i < LENGTH_OF(ticks); i++)
	{
		if (sf_span_is(value, ticks[i].name))
		{
			draft->layout->tick_ms = ticks[i].ms;
			draft->has_tick = true;
			return true;
		}
	}
	return fail(error, tick_hint, "tick \"%.*s\" is not supported", QUOTED(value));
}

static bool
read_field(Draft *draft, SfField field, SfSpan value, SfLayoutError *error)
{
	int min = field == SF_TIME ? 1 : 0;
	int max = field == SF_TIME ? SF_ID_BITS : SF_MAX_FIELD_BITS;
	int64_t width;

	if (!sf_span_number(value, max, &width) || width < min)
		return fail(error, fields_hint, "%s \"%.*s\" is not a width from %d to %d bits",
					sf_field_names[field], QUOTED(value), min, max);
	if (draft->field_count == 0 && field != SF_TIME)
		return fail(error, fields_hint, "the first field is \"%s\", not \"time\"",
					sf_field_names[field]);
	draft->layout->width[field] = (uint8_t) width;
	draft->has_field[field] = true;
	draft->order[draft->field_count++] = field;
	return true;
}

static bool
fail_repeated(SfSpan key, SfLayoutError *error)
{
	return fail(error, key_hint, "key \"%.*s\" is repeated", QUOTED(key));
}

static bool
read_pair(Draft *draft, SfSpan *text, SfLayoutError *error)
{
	SfSpan key = take_word(text);

	sf_skip_spaces(text);
	if (!sf_accept(text, "="))
		return fail(error, layout_hint, "\"%.*s\" is not a key=value pair", QUOTED(key));
	sf_skip_spaces(text);

	if (sf_span_is(key, "epoch"))
		return draft->epoch.start != NULL ? fail_repeated(key, error)
										  : read_epoch(draft, take_epoch(text), error);
	if (sf_span_is(key, "tick"))
		return draft->has_tick ? fail_repeated(key, error)
							   : read_tick(draft, take_word(text), error);
	for (int field = 0; field < SF_FIELD_COUNT; field++)
	{
		if (sf_span_is(key, sf_field_names[field]))
			return draft->has_field[field] ? fail_repeated(key, error)
										   : read_field(draft, field, take_word(text), error);
	}
	return fail(error, key_hint, "key \"%.*s\" is unknown", QUOTED(key));
}

static bool
place_fields(const Draft *draft, SfLayoutError *error)
{
	SfLayout *layout = draft->layout;
	int bits = 0;

	if (draft->field_count == 0)
	{
		memcpy(layout->width, sf_twitter_layout.width, sizeof(layout->width));
		memcpy(layout->shift, sf_twitter_layout.shift, sizeof(layout->shift));
	}
	for (int i = draft->field_count - 1; i >= 0; i--)
	{
		SfField field = draft->order[i];

		if (layout->width[field] > 0)
			layout->shift[field] = (uint8_t) bits;
		bits += layout->width[field];
	}
	if (bits > SF_ID_BITS)
		return fail(error, fields_hint, "the fields take %d bits, and an ID has %d", bits,
					SF_ID_BITS);
	return true;
}

static bool
parse_pairs(SfSpan text, SfLayout *layout, SfLayoutError *error)
{
	Draft draft = {.layout = layout};

	*layout = (SfLayout){.version = SF_LAYOUT_VERSION, .tick_ms = 1};
	for (skip_separators(&text); text.start < text.end; skip_separators(&text))
	{
		if (!read_pair(&draft, &text, error))
			return false;
	}
	if (!place_fields(&draft, error))
		return false;
	if (draft.epoch.start == NULL)
		return fail(error, epoch_hint, "key \"epoch\" is missing");
	if (layout->epoch_ms % layout->tick_ms != 0)
		return fail(error, tick_hint, "epoch \"%.*s\" is not a multiple of the tick",
					QUOTED(draft.epoch));
	return true;
}

static bool
parse_preset(size_t preset, SfLayout *layout, SfLayoutError *error)
{
	const char *pairs = presets[preset].pairs;

	return parse_pairs((SfSpan){pairs, pairs + strlen(pairs)}, layout, error);
}

bool
sf_layout_parse(SfSpan text, SfLayout *layout, SfLayoutError *error)
{
	if (sf_span_length(text) > SF_LAYOUT_MAX_INPUT)
		return fail(error, layout_hint, "it is longer than %d bytes", SF_LAYOUT_MAX_INPUT);

	text = sf_trim(text);
	if (text.start == text.end)
		return fail(error, layout_hint, "it is empty");
	if (memchr(text.start, '=', sf_span_length(text)) != NULL)
		return parse_pairs(text, layout, error);

	for (size_t i = 0; i < LENGTH_OF(presets); i++)
	{
		if (sf_span_is(text, presets[i].name))
			return parse_preset(i, layout, error);
	}
	return fail(error, layout_hint, "preset \"%.*s\" is unknown", QUOTED(text));
}

static void
append(char text[SF_LAYOUT_TEXT_SIZE], const char *prefix, const char *value)
{
	size_t length = strlen(text);

	(void) snprintf(text + length, SF_LAYOUT_TEXT_SIZE - length, "%s%s", prefix, value);
}

static void
format_pairs(const SfLayout *layout, char text[SF_LAYOUT_TEXT_SIZE])
{
	char value[SF_EPOCH_TEXT_SIZE];
	size_t tick = 0;

	sf_epoch_format(layout->epoch_ms, value);
	append(text, "epoch=", value);

	while (tick + 1 < LENGTH_OF(ticks) && ticks[tick].ms != layout->tick_ms)
		tick++;
	append(text, " tick=", ticks[tick].name);

	for (int shift = SF_ID_BITS - 1; shift >= 0; shift--)
	{
		for (int field = 0; field < SF_FIELD_COUNT; field++)
		{
			if (layout->width[field] == 0 || layout->shift[field] != shift)
				continue;
			(void) snprintf(value, sizeof(value), "%s=%d", sf_field_names[field],
							layout->width[field]);
			append(text, " ", value);
		}
	}
}

/* Writes the one canonical spelling: a preset's name if the layout has one. */
void
sf_layout_format(const SfLayout *layout, char text[SF_LAYOUT_TEXT_SIZE])
{
	text[0] = '\0';
	for (size_t i = 0; i < LENGTH_OF(presets); i++)
	{
		SfLayout preset;
		SfLayoutError error;

		if (parse_preset(i, &preset, &error) && memcmp(&preset, layout, sizeof(preset)) == 0)
		{
			append(text, "", presets[i].name);
			return;
		}
	}
	format_pairs(layout, text);
}

bool
sf_layout_parse_binary(SfSpan bytes, SfLayout *layout, SfLayoutError *error)
{
	static const char *const hint = "Send the byte 1 and then the layout's text in ASCII.";

	if (sf_peek(bytes) != SF_LAYOUT_VERSION)
		return fail(error, hint, "its binary form has an unknown version");
	bytes.start++;

	/* Errors quote the input, so it must be valid in any encoding. */
	for (size_t i = 0; i < sf_span_length(bytes) && i < SF_LAYOUT_MAX_INPUT; i++)
	{
		if (bytes.start[i] == '\0' || (unsigned char) bytes.start[i] > 127)
			return fail(error, hint, "its binary form is not ASCII text");
	}
	return sf_layout_parse(bytes, layout, error);
}

/* Returns the number of bytes written. */
size_t
sf_layout_format_binary(const SfLayout *layout, char bytes[SF_LAYOUT_TEXT_SIZE + 1])
{
	bytes[0] = SF_LAYOUT_VERSION;
	sf_layout_format(layout, bytes + 1);
	return strlen(bytes);
}
