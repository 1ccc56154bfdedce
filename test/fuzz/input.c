/*-------------------------------------------------------------------------
 *
 * input.c
 *	  A libFuzzer target that gives its input to every parser.  Whatever one
 *	  accepts must survive a round trip, and be safe to compute with.
 *
 *-------------------------------------------------------------------------
 */
#include <assert.h>
#include <string.h>

#include "id_text.h"
#include "layout_text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void
check_arithmetic(const SfLayout *layout)
{
	const int64_t ids[] = {0, 1, INT64_MAX >> (SF_ID_BITS - sf_layout_bits(layout)), INT64_MAX, -1};
	int64_t bits;

	for (size_t i = 0; i < sizeof(ids) / sizeof(ids[0]); i++)
	{
		int64_t id = ids[i];
		int64_t time_ms;

		if (!sf_id_time(layout, id, &time_ms))
			continue;
		assert(sf_time_bits(layout, time_ms, &bits));
		assert(sf_lower_bound(layout, time_ms) == bits);
		for (int field = SF_DATACENTER; field < SF_FIELD_COUNT; field++)
			bits |= sf_field_bits(layout, field, sf_field_get(layout, field, id));
		assert(bits == id);
	}
	assert(sf_lower_bound(layout, SF_LAST_TIME_MS) > 0);
	assert(sf_node_bits(layout, 0, &bits) && bits == 0);
}

static void
check_layout(bool (*parse)(SfSpan, SfLayout *, SfLayoutError *), SfSpan input)
{
	char bytes[SF_LAYOUT_TEXT_SIZE + 1];
	SfLayoutError error;
	SfLayout layout;
	SfLayout again;
	size_t length;

	if (!parse(input, &layout, &error))
	{
		assert(error.hint != NULL && error.message[0] != '\0');
		assert(strlen(error.message) < sizeof(error.message) - 1);
		return;
	}
	length = sf_layout_format_binary(&layout, bytes);
	assert(sf_layout_parse_binary((SfSpan){bytes, bytes + length}, &again, &error));
	assert(memcmp(&layout, &again, sizeof(layout)) == 0);
	check_arithmetic(&layout);
}

static void
check_id(const char *name, SfSpan input)
{
	const SfIdFormat *format = sf_id_format_named((SfSpan){name, name + strlen(name)});
	char text[SF_ID_TEXT_SIZE];
	int64_t id;
	int64_t again;

	if (sf_id_parse(format, input, &id) != SF_ID_TEXT_OK)
		return;
	assert(id >= 0);
	sf_id_format(format, id, text);
	assert(sf_id_parse(format, (SfSpan){text, text + strlen(text)}, &again) == SF_ID_TEXT_OK);
	assert(again == id);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	SfSpan input = {(const char *) data, (const char *) data + size};

	check_layout(sf_layout_parse, input);
	check_layout(sf_layout_parse_binary, input);
	check_id("base32", input);
	check_id("base62", input);
	(void) sf_id_format_named(input);
	return 0;
}
