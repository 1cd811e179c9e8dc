#include "engine/notices.h"

#include <inttypes.h>

#include "base/json.h"
#include "base/log.h"
#include "base/words.h"
#include "config/notices.h"
#include "config/template.h"
#include "core/concern.h"
#include "engine/driver.h"
#include "engine/news.h"
#include "engine/target.h"

/* How long a command goes on trying, before it leaves a notice to `serve`. */
#define COMMAND_PATIENCE_MS (5 * OW_SECOND_MS)

/* On the ledger's thread. */

struct occasion {
    struct ow_job *job;
    struct ow_store *store;
    const struct ow_operation *operation;
    const struct ow_intent *intent; /* The operation's; may be NULL. */
    enum ow_concern concern;
    json_t *report; /* What ow_job_tell() needs. */
};

static enum ow_code is_recent(struct ow_store *store, int64_t serial, bool *out,
                              struct ow_error *err)
{
    struct ow_operation *notice = NULL;
    enum ow_code code = ow_store_load(store, serial, &notice, err);
    *out = notice && notice->facts.created_at > ow_now() - OW_HOUR_MS;
    ow_operation_free(notice);
    return code;
}

/* How many more notices with this subject the last hour has room for; 2 stands for several. */
static enum ow_code find_room(struct ow_store *store, const struct ow_identity *notice,
                              size_t per_hour, size_t *room, struct ow_error *err)
{
    const struct ow_selection newest = {
        .caller = notice->caller, .subject = notice->subject, .limit = per_hour};
    struct ow_serials earlier = {0};
    enum ow_code code = ow_store_select(store, &newest, &earlier, err);
    for (*room = 0; code == OW_OK && *room < 2; ++*room) {
        size_t filling = per_hour - *room;
        bool is_full = filling == 0;
        if (filling > 0 && earlier.count >= filling)
            code = is_recent(store, earlier.values[filling - 1], &is_full, err);
        if (is_full)
            break;
    }
    free(earlier.values);
    return code;
}

static json_t *content_for(const struct occasion *it, const struct ow_audience *audience,
                           bool is_last)
{
    char *postscript = ow_format("Notices of this kind have reached their limit of %zu in an hour, "
                                 "so the next may not be sent. The console has them all.\n",
                                 audience->per_hour);
    json_t *content = ow_notice_content(it->operation, it->intent, it->concern,
                                        it->job->engine->console_url, is_last ? postscript : NULL);
    json_object_update_new(content, json_deep_copy(audience->content));
    free(postscript);
    return content;
}

/* No hold applies: its id is what keeps a notice from being repeated. */
static enum ow_code accept_notice(const struct occasion *it, const struct ow_intent *intent,
                                  struct ow_identity identity, const json_t *content,
                                  struct ow_error *err)
{
    struct ow_version version = ow_version_of(content);
    identity.version = version.text;
    if (ow_intent_rehearse(intent, &identity, content, NULL, err) != OW_OK ||
        ow_target_bind(it->store,
                       ow_config_destination(it->job->engine->config, intent->destination),
                       err) != OW_OK)
        return err->code;
    struct ow_operation *notice = ow_operation_new(&identity);
    ow_operation_append(notice, &(struct ow_entry){.kind = OW_ENTRY_ACCEPTED,
                                                   .at = ow_now(),
                                                   .plan = intent->plan.text,
                                                   .steps = intent->step_count});
    enum ow_code code = ow_store_insert(it->store, notice, content, err);
    json_array_append_new(json_object_get(it->report, "notices"), json_integer(notice->serial));
    ow_operation_free(notice);
    return code;
}

static enum ow_code make_notice(const struct occasion *it, const struct ow_audience *audience,
                                const struct ow_identity *identity, struct ow_error *err)
{
    size_t room = 0;
    if (find_room(it->store, identity, audience->per_hour, &room, err) != OW_OK)
        return err->code;
    if (room == 0)
        return ow_fail(err, OW_HELD, "its `per_hour` of %zu is used up", audience->per_hour);
    json_t *content = content_for(it, audience, room == 1);
    enum ow_code code = accept_notice(it, audience->intent, *identity, content, err);
    json_decref(content);
    return code;
}

/* Only a failure of the ledger is one here: the operation must be stored, told of or not. */
static enum ow_code tell_audience(const struct occasion *it, const struct ow_audience *audience,
                                  struct ow_error *err)
{
    const char *reason = ow_concern_names[it->concern];
    char *id = ow_format("%s.%s.%" PRId64 ".%zu", audience->name, reason, it->operation->serial,
                         ow_concern_occasion(it->operation, it->concern));
    char *subject = ow_format("Notice to %s: %s", audience->name, reason);
    const struct ow_identity identity = {.caller = OW_NOTICE_CALLER,
                                         .id = id,
                                         .destination = audience->intent->destination,
                                         .intent = audience->intent->name,
                                         .subject = subject};
    struct ow_operation *known = NULL;
    enum ow_code code = ow_store_find(it->store, identity.caller, id, &known, err);
    if (code == OW_OK && !known)
        code = make_notice(it, audience, &identity, err);
    if (code != OW_OK && code != OW_UNAVAILABLE) {
        ow_json_set_text(json_object_get(it->report, "withheld"), audience->name, err->message);
        code = err->code = OW_OK;
    }
    ow_operation_free(known);
    free(subject);
    free(id);
    return code;
}

static enum ow_code raise_concern(struct occasion it, struct ow_error *err)
{
    const struct ow_config *config = it.job->engine->config;
    it.report = ow_notice_content(it.operation, it.intent, it.concern, "", NULL);
    json_object_update_new(it.report, json_pack("{s[] s{}}", "notices", "withheld"));
    if (!it.job->concerns)
        it.job->concerns = json_array();
    json_array_append_new(it.job->concerns, it.report);
    if (ow_is_notice(it.operation))
        return OW_OK;
    for (size_t i = 0; i < config->audience_count; i++)
        if ((config->audiences[i].concerns & 1U << it.concern) &&
            tell_audience(&it, &config->audiences[i], err) != OW_OK)
            return err->code;
    return OW_OK;
}

enum ow_code ow_job_store(struct ow_job *job, struct ow_operation *operation,
                          struct ow_store *store, struct ow_error *err)
{
    unsigned concerns = ow_concerns_since(operation, operation->stored_length);
    enum ow_code code = operation->serial == 0
                            ? ow_store_insert(store, operation, job->content, err)
                            : ow_store_append(store, operation, err);
    for (enum ow_concern concern = 0; code == OW_OK && concerns >> concern; concern++) {
        if (concerns & 1U << concern)
            code = raise_concern(
                (struct occasion){.job = job,
                                  .store = store,
                                  .operation = operation,
                                  .intent = ow_intent_of(job->engine->config, &operation->identity),
                                  .concern = concern},
                err);
    }
    return code;
}

/* On the loop. */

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
    struct ow_job *job = ow_job_new(engine, NULL, &listener, ow_news_record);
    job->finish = ow_driver_take_request;
    job->serial = serial;
    engine->notices_out++;
    ow_job_run(job, OW_WRITES);
}

static void log_concern(const struct ow_engine *engine, const json_t *report)
{
    json_t *fields = json_deep_copy(json_object_get(report, "operation"));
    ow_json_set_text(fields, "reason", ow_json_text(report, "reason"));
    ow_secrets_hide_in(&engine->config->secrets, fields);
    char *summary = ow_copy(ow_json_text(fields, "summary"));
    json_object_del(fields, "summary");
    ow_log_event(OW_LOG_WARNING, "concern", fields, "%s", summary);

    const char *audience = NULL;
    const json_t *why = NULL;
    json_object_foreach (json_object_get(report, "withheld"), audience, why)
        ow_log_event(OW_LOG_WARNING, "notice_withheld", fields, "no notice goes to %s: %s",
                     audience, json_string_value(why));
    free(summary);
    json_decref(fields);
}

void ow_job_tell(const struct ow_job *job)
{
    struct ow_engine *engine = job->engine;
    for (size_t i = 0; i < json_array_size(job->concerns); i++) {
        const json_t *report = json_array_get(job->concerns, i);
        const json_t *notices = json_object_get(report, "notices");
        engine->counts.concerns[ow_word_index(ow_concern_names, ow_json_text(report, "reason"))]++;
        engine->counts.notices_withheld += json_object_size(json_object_get(report, "withheld"));
        if (engine->keeps_running)
            log_concern(engine, report);
        for (size_t j = 0; j < json_array_size(notices); j++)
            send_notice(engine, json_integer_value(json_array_get(notices, j)));
    }
}

bool ow_engine_has_notices_out(const struct ow_engine *engine)
{
    return engine->notices_out > 0;
}
