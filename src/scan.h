/*-------------------------------------------------------------------------
 *
 * scan.h
 *	  A stretch of typed input, and the steps that parsers take over it.
 *	  Plain C, and blind to the locale.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SNOWFLAKE_SCAN_H
#define SNOWFLAKE_SCAN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct SfSpan
{
	const char *start;
	const char *end;
} SfSpan;

static inline bool
sf_is_space(char c)
{
	return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline bool
sf_is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline char
sf_lower(char c)
{
	return (char) (c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

static inline size_t
sf_span_length(SfSpan span)
{
	return (size_t) (span.end - span.start);
}

/* The next character, or NUL at the end. */
static inline char
sf_peek(SfSpan span)
{
	return (char) (span.start < span.end ? *span.start : '\0');
}

static inline void
sf_skip_spaces(SfSpan *span)
{
	while (sf_is_space(sf_peek(*span)))
		span->start++;
}

static inline SfSpan
sf_trim(SfSpan span)
{
	sf_skip_spaces(&span);
	while (span.end > span.start && sf_is_space(span.end[-1]))
		span.end--;
	return span;
}

/* Steps over a lower-case word if it comes next, in any case. */
static inline bool
sf_accept(SfSpan *span, const char *word)
{
	SfSpan rest = *span;

	for (; *word != '\0'; word++, rest.start++)
	{
		if (sf_lower(sf_peek(rest)) != *word)
			return false;
	}
	*span = rest;
	return true;
}

static inline bool
sf_span_is(SfSpan span, const char *word)
{
	return sf_accept(&span, word) && span.start == span.end;
}

/* True if the span is all digits, and its value is at most max. */
static inline bool
sf_span_number(SfSpan span, int64_t max, int64_t *value)
{
	*value = 0;
	for (const char *c = span.start; c < span.end; c++)
	{
		if (!sf_is_digit(*c) || *value > max / 10)
			return false;
		*value = *value * 10 + (*c - '0');
	}
	return span.start < span.end && *value <= max;
}

#endif /* SNOWFLAKE_SCAN_H */
