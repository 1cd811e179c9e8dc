#include "base/clock.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#include "base/memory.h"
#include "base/platform.h"

#define DURATION_MS_MAX (36500 * OW_DAY_MS)

static const struct {
    const char *name;
    int64_t ms;
} units[] = {
    {"d", OW_DAY_MS}, {"h", OW_HOUR_MS}, {"m", OW_MINUTE_MS}, {"s", OW_SECOND_MS}, {"ms", 1},
};

static _Atomic int64_t correction_ms;

int64_t ow_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * OW_SECOND_MS + now.tv_nsec / 1000000 + correction_ms;
}

void ow_clock_follow(int64_t asked_at, int64_t shown_at)
{
    int64_t now = ow_now();
    if (shown_at > now)
        correction_ms += shown_at - now;
    else if (shown_at < asked_at)
        correction_ms -= asked_at - shown_at;
}

struct ow_clock ow_clock_now(void)
{
    return (struct ow_clock){ow_boot_id(), ow_now() - ow_uptime_ms()};
}

int64_t ow_clock_translate(int64_t at, struct ow_clock then, struct ow_clock now)
{
    const int64_t jitter_ms = 100;
    int64_t jump_ms = now.booted_at - then.booted_at;
    return then.boot != 0 && then.boot == now.boot && llabs(jump_ms) > jitter_ms ? at + jump_ms
                                                                                 : at;
}

/* An operation writes and reads back the same moment and its deadline many times, and the C
 * library's calendar is slow. */
static _Thread_local struct {
    int64_t at;
    struct ow_time_text spelled;
} recent[2];

struct ow_time_text ow_time_format(int64_t at)
{
    for (size_t i = 0; i < OW_COUNT(recent); i++)
        if (at >= 0 && recent[i].at / OW_SECOND_MS == at / OW_SECOND_MS &&
            recent[i].spelled.text[0]) {
            char *digit = strchr(recent[i].spelled.text, 'Z');
            for (int64_t rest = at; *--digit != '.'; rest /= 10)
                *digit = (char)('0' + rest % 10);
            recent[i].at = at;
            return recent[i].spelled;
        }
    struct ow_time_text out;
    struct tm fields;
    time_t seconds = at / OW_SECOND_MS;
    size_t length = strftime(out.text, sizeof out.text, "%FT%T", gmtime_r(&seconds, &fields));
    snprintf(out.text + length, sizeof out.text - length, ".%03dZ", (int)(at % OW_SECOND_MS));
    recent[1] = recent[0];
    recent[0].at = at;
    recent[0].spelled = out;
    return out;
}

bool ow_time_parse(const char *text, int64_t *at)
{
    for (size_t i = 0; i < OW_COUNT(recent); i++) {
        if (*text && strcmp(recent[i].spelled.text, text) == 0) {
            *at = recent[i].at;
            return true;
        }
    }
    struct tm fields = {0};
    const char *fraction = strptime(text, "%Y-%m-%dT%H:%M:%S.", &fields);
    if (!fraction || strspn(fraction, "0123456789") != 3 || strcmp(fraction + 3, "Z") != 0)
        return false;
    *at = timegm(&fields) * OW_SECOND_MS + strtol(fraction, NULL, 10);
    return true;
}

bool ow_duration_parse(const char *text, int64_t *duration_ms)
{
    char *unit = NULL;
    double amount = strtod(text, &unit);
    if (unit == text || unit != text + strspn(text, "0123456789."))
        return false;
    unit += strspn(unit, " ");
    for (size_t i = 0; i < OW_COUNT(units); i++) {
        double ms = amount * (double)units[i].ms;
        bool named = strcasecmp(unit, units[i].name) == 0 || (amount == 0 && !*unit);
        if (named && ms <= (double)DURATION_MS_MAX) {
            *duration_ms = llround(ms);
            return true;
        }
    }
    return false;
}

struct ow_time_text ow_duration_format(int64_t duration_ms)
{
    struct ow_time_text out = {"0s"};
    for (size_t i = 0; duration_ms != 0 && i < OW_COUNT(units); i++) {
        if (duration_ms % units[i].ms == 0) {
            snprintf(out.text, sizeof out.text, "%" PRId64 "%s", duration_ms / units[i].ms,
                     units[i].name);
            break;
        }
    }
    return out;
}

struct timeval ow_timeval(int64_t duration_ms)
{
    duration_ms = ow_later(duration_ms, 0);
    return (struct timeval){duration_ms / OW_SECOND_MS, duration_ms % OW_SECOND_MS * 1000};
}
