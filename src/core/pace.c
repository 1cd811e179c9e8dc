#include "core/pace.h"

/* Another node's clock may be so far ahead. Past that, ours was set back, and the time is void. */
#define SKEW_MS OW_MINUTE_MS

enum { TURN_MS = 50, MARGIN_PARTS = 50 };

bool ow_rate_is_stated(const struct ow_rate *rate)
{
    return rate->limit_count > 0 || rate->at_once > 0;
}

int64_t ow_pace_quiet_until(const json_t *memory, int64_t now)
{
    int64_t until_at = json_integer_value(json_object_get(memory, "quiet_until"));
    return until_at > now + OW_QUIET_MS_MAX + SKEW_MS ? 0 : until_at;
}

/* The service counts a write when it arrives, which is a little after we do. */
static int64_t with_margin(int64_t period_ms)
{
    return period_ms + ow_later(period_ms / MARGIN_PARTS, TURN_MS);
}

int64_t ow_pace_next_write_at(const json_t *memory, const struct ow_rate *rate, int64_t now)
{
    const json_t *sent = json_object_get(memory, "sent");
    size_t count = json_array_size(sent);
    bool is_full =
        rate->at_once && json_object_size(json_object_get(memory, "out")) >= rate->at_once;
    int64_t next_at = is_full ? now + TURN_MS : 0;
    for (size_t i = 0; i < rate->limit_count; i++) {
        size_t most = rate->limits[i].writes;
        int64_t at = count < most ? 0 : json_integer_value(json_array_get(sent, count - most));
        if (at > 0 && at <= now + SKEW_MS)
            next_at = ow_later(next_at, at + with_margin(rate->limits[i].period_ms));
    }
    return next_at;
}

void ow_pace_note_wait(json_t *memory, int64_t until_at, int64_t now)
{
    until_at = ow_earlier(until_at, now + OW_QUIET_MS_MAX);
    if (until_at > ow_pace_quiet_until(memory, now))
        json_object_set_new(memory, "quiet_until", json_integer(until_at));
}

void ow_pace_note_write(json_t *memory, const struct ow_rate *rate, const char *operation,
                        int64_t worker, int64_t deadline_at, int64_t now)
{
    int64_t longest_ms = 0;
    for (size_t i = 0; i < rate->limit_count; i++)
        longest_ms = ow_later(longest_ms, with_margin(rate->limits[i].period_ms));
    const json_t *before = json_object_get(memory, "sent");
    json_t *sent = json_array();
    for (size_t i = 0; i < json_array_size(before); i++) {
        int64_t at = json_integer_value(json_array_get(before, i));
        if (at > now - longest_ms && at <= now + SKEW_MS)
            json_array_append(sent, json_array_get(before, i));
    }
    json_array_append_new(sent, json_integer(now));
    json_object_set_new(memory, "sent", sent);
    if (!json_object_get(memory, "out"))
        json_object_set_new(memory, "out", json_object());
    if (rate->at_once)
        json_object_set_new(json_object_get(memory, "out"), operation,
                            json_pack("[II]", (json_int_t)worker, (json_int_t)deadline_at));
}

void ow_pace_note_verdict(json_t *memory, const char *operation)
{
    json_object_del(json_object_get(memory, "out"), operation);
}

void ow_pace_sweep(json_t *memory, bool (*lives)(void *context, int64_t worker), void *context,
                   int64_t now)
{
    json_t *out = json_object_get(memory, "out");
    const char *operation = NULL;
    json_t *write = NULL;
    void *next = NULL;
    json_object_foreach_safe (out, next, operation, write) {
        if (json_integer_value(json_array_get(write, 1)) < now ||
            !lives(context, json_integer_value(json_array_get(write, 0))))
            json_object_del(out, operation);
    }
}
