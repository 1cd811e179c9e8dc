/* What follows on the loop when a transaction has raised concerns. */
#include "base/json.h"
#include "base/log.h"
#include "base/words.h"
#include "engine/loop/counts.h"
#include "engine/loop/driver.h"

/* How long a command goes on trying, before it leaves a notice to `serve`. */
#define COMMAND_PATIENCE_MS (5 * OW_SECOND_MS)

static void on_notice_left(void *context, const struct ow_reply *reply)
{
    (void)reply;
    struct ow_engine *engine = context;
    engine->notices_out--;
}

static void send_notice(struct ow_engine *engine, int64_t serial)
{
    const struct ow_listener listener = {.reply = on_notice_left,
                                         .context = engine,
                                         .wait_ms = COMMAND_PATIENCE_MS,
                                         .stays_for_verdict = true};
    engine->notices_out++;
    ow_driver_turn(ow_driver_of(engine, serial), NULL, &listener);
}

static void log_concern(const struct ow_engine *engine, const json_t *report, bool is_trouble)
{
    json_t *fields = json_deep_copy(json_object_get(report, "operation"));
    ow_json_set_text(fields, "reason", ow_json_text(report, "reason"));
    ow_secrets_hide_in(&engine->config->secrets, fields);
    char *summary = ow_copy(ow_json_text(fields, "summary"));
    json_object_del(fields, "summary");
    if (is_trouble)
        ow_log_event(OW_LOG_WARNING, "concern", fields, "%s", summary);

    const char *audience = NULL;
    const json_t *why = NULL;
    json_object_foreach (json_object_get(report, "withheld"), audience, why)
        ow_log_event(OW_LOG_WARNING, "notice_withheld", fields, "no notice goes to %s: %s",
                     audience, json_string_value(why));
    json_t *unfilled = NULL;
    json_object_foreach (json_object_get(report, "unfilled"), audience, unfilled) {
        const char *field = NULL;
        json_object_foreach (unfilled, field, why)
            ow_log_event(OW_LOG_WARNING, "notice_unfilled", fields,
                         "the notice to %s lacks its own `%s`: %s", audience, field,
                         json_string_value(why));
    }
    free(summary);
    json_decref(fields);
}

void ow_concerns_tell(struct ow_engine *engine, const json_t *concerns)
{
    for (size_t i = 0; i < json_array_size(concerns); i++) {
        const json_t *report = json_array_get(concerns, i);
        const json_t *notices = json_object_get(report, "notices");
        int concern = ow_word_index(ow_concern_names, ow_json_text(report, "reason"));
        bool is_trouble = concern != OW_CONCERN_COMPLETE;
        const char *destination = ow_json_text(json_object_get(report, "operation"), "destination");
        if (is_trouble)
            ow_count(engine, destination, "concerns", ow_concern_names[concern]);
        for (size_t j = 0; j < json_object_size(json_object_get(report, "withheld")); j++)
            ow_count(engine, destination, "notices_withheld", NULL);
        /* A command shows trouble itself, but would seem to have gone well with no notice. */
        if (engine->keeps_running || !is_trouble)
            log_concern(engine, report, is_trouble);
        for (size_t j = 0; j < json_array_size(notices); j++)
            send_notice(engine, json_integer_value(json_array_get(notices, j)));
    }
}

bool ow_engine_has_notices_out(const struct ow_engine *engine)
{
    return engine->notices_out > 0;
}
