/* Times are milliseconds since 1970 in UTC, and names that hold one end in `_at`. Durations are
 * milliseconds too, and end in `_ms`. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/time.h>

#define OW_SECOND_MS INT64_C(1000)
#define OW_MINUTE_MS (60 * OW_SECOND_MS)
#define OW_HOUR_MS (60 * OW_MINUTE_MS)
#define OW_DAY_MS (24 * OW_HOUR_MS)
#define OW_LAST_AT INT64_C(253402300799999) /* The end of the year 9999. */

/* Returned by value, so that it can stand in an argument list. */
struct ow_time_text {
    char text[40];
};

int64_t ow_now(void);

/* Another clock showed `shown_at` at some moment since ow_now() gave `asked_at`. If that proves the
 * two to differ, ow_now() keeps the other's time from here on, in every thread. */
void ow_clock_follow(int64_t asked_at, int64_t shown_at);

/* Where the wall clock stands against the machine's uptime, which does not jump. Two readings in
 * one boot show by how much the wall clock was set between them. */
struct ow_clock {
    int64_t boot; /* Names this boot of this machine; 0 if that is not known. */
    int64_t booted_at;
};

struct ow_clock ow_clock_now(void);

/* `at`, which was read from the clock `then`, as the clock `now` would name that moment. */
int64_t ow_clock_translate(int64_t at, struct ow_clock then, struct ow_clock now);

/* RFC 3339: 2026-12-25T10:00:00.000Z. */
struct ow_time_text ow_time_format(int64_t at);

/* Reads what ow_time_format() wrote. */
bool ow_time_parse(const char *text, int64_t *at);

/* A number and a unit: 200ms, 1.5s, 5m, 24h, 7d; or 0. At most a hundred years. */
bool ow_duration_parse(const char *text, int64_t *duration_ms);

/* In the largest unit that is exact. */
struct ow_time_text ow_duration_format(int64_t duration_ms);

/* A negative duration counts as none. */
struct timeval ow_timeval(int64_t duration_ms);

static inline int64_t ow_later(int64_t left, int64_t right)
{
    return left > right ? left : right;
}

static inline int64_t ow_earlier(int64_t left, int64_t right)
{
    return left < right ? left : right;
}
