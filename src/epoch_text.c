/*-------------------------------------------------------------------------
 *
 * epoch_text.c
 *	  Reads and writes a layout's epoch.  Plain C.
 *
 * The server's own date parser will not do: it obeys TimeZone and DateStyle
 * and knows "now", while a layout must mean the same on every server for ever.
 *
 *-------------------------------------------------------------------------
 */
#include "epoch_text.h"

#include <stdio.h>

#include "layout.h"

#define MS_PER_MINUTE INT64_C(60000)
#define MS_PER_DAY INT64_C(86400000)

/* The years 0001 to 9999, which ISO 8601 writes with four digits. */
#define MIN_EPOCH_MS INT64_C(-62135596800000)
#define MAX_EPOCH_MS INT64_C(253402300799999)

static const char *const malformed =
	"is not Unix milliseconds, a YYYY-MM-DD date or an ISO 8601 time";
static const char *const out_of_range = "is out of range";

static int64_t
days_in_month(int64_t year, int64_t month)
{
	static const int days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
	bool is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);

	return days[month - 1] + (month == 2 && is_leap ? 1 : 0);
}

static bool
is_date(int64_t year, int64_t month, int64_t day)
{
	return year >= 1 && month >= 1 && month <= 12 && day >= 1 && day <= days_in_month(year, month);
}

static int64_t
days_since_1970(int64_t year, int64_t month, int64_t day)
{
	int64_t past = year - 1;
	int64_t days = past * 365 + past / 4 - past / 100 + past / 400 + day - 1;

	for (int64_t earlier = 1; earlier < month; earlier++)
		days += days_in_month(year, earlier);
	return days + MIN_EPOCH_MS / MS_PER_DAY;
}

static bool
accept_digits(SfSpan *text, size_t count, int64_t max, int64_t *value)
{
	if (sf_span_length(*text) < count ||
		!sf_span_number((SfSpan){text->start, text->start + count}, max, value))
		return false;
	text->start += count;
	return true;
}

/* As milliseconds these fall in January 1970, which nobody means. */
static bool
looks_like_another_unit(int64_t value)
{
	bool is_year = value >= 1970 && value < 2200;
	bool is_compact_date = value >= 19700101 && value < 22000101 &&
		is_date(value / 10000, value / 100 % 100, value % 100);
	bool is_whole_hour_in_seconds = value >= 1000000000 && value < 4000000000 && value % 3600 == 0;

	return is_year || is_compact_date || is_whole_hour_in_seconds;
}

static const char *
parse_milliseconds(SfSpan text, int64_t *epoch_ms)
{
	bool is_negative = sf_accept(&text, "-");
	int64_t value;

	if (!sf_span_number(text, MAX_EPOCH_MS, &value))
		return out_of_range;
	if (!is_negative && looks_like_another_unit(value))
		return "looks like a year, a date or Unix seconds, not milliseconds";
	*epoch_ms = is_negative ? -value : value;
	return NULL;
}

/* HH:MM[:SS[.fraction]] */
static const char *
accept_time_of_day(SfSpan *text, int64_t *ms)
{
	int64_t hour;
	int64_t minute;
	int64_t second = 0;

	if (!accept_digits(text, 2, 23, &hour) || !sf_accept(text, ":") ||
		!accept_digits(text, 2, 59, &minute) ||
		(sf_accept(text, ":") && !accept_digits(text, 2, 59, &second)))
		return "has an invalid time of day";
	*ms = (hour * 60 + minute) * MS_PER_MINUTE + second * 1000;

	if (!sf_accept(text, "."))
		return NULL;
	if (!sf_is_digit(sf_peek(*text)))
		return malformed;
	for (int64_t weight = 100; sf_is_digit(sf_peek(*text)); weight /= 10, text->start++)
	{
		if (weight == 0 && *text->start != '0')
			return "is finer than a millisecond";
		*ms += weight * (*text->start - '0');
	}
	return NULL;
}

/* Z, UTC, GMT, or a sign and HH[[:]MM] */
static const char *
parse_zone(SfSpan text, int64_t *offset_ms)
{
	static const char *const invalid = "has a zone that is neither Z nor an offset";
	int64_t hours;
	int64_t minutes = 0;
	bool is_west;

	sf_skip_spaces(&text);
	*offset_ms = 0;
	if (text.start == text.end)
		return "has a time but no zone";
	if (sf_span_is(text, "z") || sf_span_is(text, "utc") || sf_span_is(text, "gmt"))
		return NULL;

	is_west = sf_accept(&text, "-");
	if ((!is_west && !sf_accept(&text, "+")) || !accept_digits(&text, 2, 15, &hours))
		return invalid;
	if (text.start < text.end)
	{
		(void) sf_accept(&text, ":");
		if (!accept_digits(&text, 2, 59, &minutes) || text.start < text.end)
			return invalid;
	}
	*offset_ms = (is_west ? -1 : 1) * (hours * 60 + minutes) * MS_PER_MINUTE;
	return NULL;
}

static const char *
parse_date_time(SfSpan text, int64_t *epoch_ms)
{
	int64_t year;
	int64_t month;
	int64_t day;
	int64_t time_ms = 0;
	int64_t offset_ms = 0;

	if (!accept_digits(&text, 4, 9999, &year) || !sf_accept(&text, "-") ||
		!accept_digits(&text, 2, 99, &month) || !sf_accept(&text, "-") ||
		!accept_digits(&text, 2, 99, &day))
		return malformed;
	if (!is_date(year, month, day))
		return "is not a day of the calendar";

	if (text.start < text.end)
	{
		const char *fault;

		if (!sf_accept(&text, "t") && !sf_is_space(sf_peek(text)))
			return malformed;
		sf_skip_spaces(&text);
		fault = accept_time_of_day(&text, &time_ms);
		if (fault == NULL)
			fault = parse_zone(text, &offset_ms);
		if (fault != NULL)
			return fault;
	}
	*epoch_ms = days_since_1970(year, month, day) * MS_PER_DAY + time_ms - offset_ms;
	return NULL;
}

static bool
is_integer(SfSpan text)
{
	(void) sf_accept(&text, "-");
	if (text.start == text.end)
		return false;
	while (sf_is_digit(sf_peek(text)))
		text.start++;
	return text.start == text.end;
}

/* Returns NULL, or what is wrong as the rest of a sentence about the text. */
const char *
sf_epoch_parse(SfSpan text, int64_t *epoch_ms)
{
	const char *fault =
		is_integer(text) ? parse_milliseconds(text, epoch_ms) : parse_date_time(text, epoch_ms);

	if (fault == NULL && (*epoch_ms < MIN_EPOCH_MS || *epoch_ms > MAX_EPOCH_MS))
		return out_of_range;
	return fault;
}

/* Writes a date, with the time in UTC unless that is midnight. */
void
sf_epoch_format(int64_t epoch_ms, char text[SF_EPOCH_TEXT_SIZE])
{
	int64_t days = sf_floor_div(epoch_ms, MS_PER_DAY);
	int ms = (int) (epoch_ms - days * MS_PER_DAY);
	int year = (int) ((days - MIN_EPOCH_MS / MS_PER_DAY) / 366) + 1;
	int month = 1;
	int length;

	while (days_since_1970(year + 1, 1, 1) <= days)
		year++;
	while (month < 12 && days_since_1970(year, month + 1, 1) <= days)
		month++;

	length = snprintf(text, SF_EPOCH_TEXT_SIZE, "%04d-%02d-%02d", year, month,
					  (int) (days - days_since_1970(year, month, 1)) + 1);
	if (ms != 0)
		(void) snprintf(text + length, (size_t) (SF_EPOCH_TEXT_SIZE - length),
						"T%02d:%02d:%02d.%03dZ", ms / 3600000, ms / 60000 % 60, ms / 1000 % 60,
						ms % 1000);
}
