/*-------------------------------------------------------------------------
 *
 * id_text.c
 *	  Reads and writes IDs in base32 and base62.  Plain C.
 *
 *-------------------------------------------------------------------------
 */
#include "id_text.h"

#include <string.h>

static const SfIdFormat base32 = {
	.name = "base32",
	.alphabet = "0123456789ABCDEFGHJKMNPQRSTVWXYZ",
	.base = 32,
	.digits = 13,
	.is_crockford = true,
	.hint = "A base32 ID is 13 digits or letters other than U, at most 7ZZZZZZZZZZZZ.",
};

static const SfIdFormat base62 = {
	.name = "base62",
	.alphabet = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz",
	.base = 62,
	.digits = 11,
	.hint = "A base62 ID is 1 to 11 digits or letters, at most AzL8n0Y58m7.",
};

/* NULL if there is no such format. */
const SfIdFormat *
sf_id_format_named(SfSpan name)
{
	name = sf_trim(name);
	if (sf_span_is(name, base32.name))
		return &base32;
	return sf_span_is(name, base62.name) ? &base62 : NULL;
}

/* The ID must not be negative. */
void
sf_id_format(const SfIdFormat *format, int64_t id, char text[SF_ID_TEXT_SIZE])
{
	text[format->digits] = '\0';
	for (int i = format->digits - 1; i >= 0; i--, id /= format->base)
		text[i] = format->alphabet[id % format->base];
}

/* Crockford's form is for reading aloud and retyping: it forgives lookalikes. */
static char
crockford_digit(char c)
{
	c = sf_lower(c);
	if (c == 'i' || c == 'l')
		return '1';
	if (c == 'o')
		return '0';
	return (char) (c >= 'a' && c <= 'z' ? c - 'a' + 'A' : c);
}

SfIdTextResult
sf_id_parse(const SfIdFormat *format, SfSpan text, int64_t *id)
{
	int digits = 0;
	bool is_too_large = false;

	*id = 0;
	for (text = sf_trim(text); text.start < text.end; text.start++)
	{
		char c = (char) (format->is_crockford ? crockford_digit(*text.start) : *text.start);
		const char *digit = memchr(format->alphabet, c, (size_t) format->base);

		if (format->is_crockford && c == '-')
			continue;
		if (digit == NULL || ++digits > format->digits)
			return SF_ID_TEXT_MALFORMED;
		if (*id > (INT64_MAX - (digit - format->alphabet)) / format->base)
			is_too_large = true;
		else
			*id = *id * format->base + (digit - format->alphabet);
	}
	if (digits < (format->is_crockford ? format->digits : 1))
		return SF_ID_TEXT_MALFORMED;
	return is_too_large ? SF_ID_TEXT_TOO_LARGE : SF_ID_TEXT_OK;
}
