#include "engine/transactions/notices.h"

#include <inttypes.h>

#include "article/values.h"
#include "base/json.h"
#include "config/hiding.h"
#include "config/notices.h"
#include "config/template.h"
#include "core/restoring.h"
#include "engine/transactions/completion.h"
#include "engine/transactions/target.h"
#include "report/report.h"

enum { PER_HOUR_DEFAULT = 30 };

struct occasion {
    struct ow_transaction *tx;
    const struct ow_operation *operation;
    const struct ow_intent *intent; /* The operation's; may be NULL. */
    enum ow_concern concern;
    json_t *report; /* Its element of the transaction's `concerns`. */
    bool may_have_been_told;
};

static enum ow_code is_recent(struct ow_transaction *tx, int64_t serial, bool *out,
                              struct ow_error *err)
{
    struct ow_operation *notice = NULL;
    enum ow_code code = ow_store_load(tx->store, serial, &notice, err);
    *out = notice && notice->facts.created_at > tx->now - OW_HOUR_MS;
    ow_operation_free(notice);
    return code;
}

/* How many more notices with this subject the last hour has room for; 2 stands for several. */
static enum ow_code find_room(struct ow_transaction *tx, const struct ow_identity *notice,
                              size_t per_hour, size_t *room, struct ow_error *err)
{
    const struct ow_selection newest = {
        .caller = notice->caller, .subject = notice->subject, .limit = per_hour};
    struct ow_serials earlier = {0};
    enum ow_code code = ow_store_select(tx->store, &newest, &earlier, err);
    for (*room = 0; code == OW_OK && *room < 2; ++*room) {
        size_t filling = per_hour - *room;
        bool is_full = filling == 0;
        if (filling > 0 && earlier.count >= filling)
            code = is_recent(tx, earlier.values[filling - 1], &is_full, err);
        if (is_full)
            break;
    }
    free(earlier.values);
    return code;
}

/* What the audience's templates may use. The caller releases both, also after a failure. */
static enum ow_code read_sources(const struct occasion *it, const struct ow_audience *audience,
                                 json_t **content, json_t **result, struct ow_error *err)
{
    json_t *shared = ow_facts_result(&it->operation->facts);
    *result = json_deep_copy(shared);
    json_decref(shared);
    ow_credentials_take_from_result(*result, NULL, NULL);
    if (audience->content &&
        ow_store_content(it->tx->store, it->operation->serial, content, err) != OW_OK)
        return err->code;
    if (*content && it->intent && it->intent->article) {
        json_t *stored = *content;
        *content = NULL;
        (void)ow_article_content(stored, NULL, content, &(struct ow_error){0});
        json_decref(stored);
    }
    return OW_OK;
}

/* A field that cannot be made does not stop the notice, which says what it lacks. */
static json_t *content_for(const struct occasion *it, const struct ow_audience *audience,
                           const struct ow_values *values, size_t reached_limit)
{
    json_t *own = json_object();
    json_t *unfilled = json_object();
    ow_audience_fill(audience, values, own, unfilled);
    struct ow_text postscript = {0};
    const char *field = NULL;
    const json_t *why = NULL;
    json_object_foreach (unfilled, field, why)
        ow_text_printf(&postscript, "This notice's own `%s` could not be made: %s.\n", field,
                       json_string_value(why));
    if (postscript.bytes) {
        json_object_set(own, "unfilled", unfilled);
        json_object_set(json_object_get(it->report, "unfilled"), audience->name, unfilled);
    }
    if (reached_limit)
        ow_text_printf(&postscript,
                       "Notices of this kind have reached their limit of %zu in an hour, so the "
                       "next may not be sent. The console has them all.\n",
                       reached_limit);
    json_t *content = ow_notice_content(it->operation, it->intent, it->concern, it->tx->console_url,
                                        postscript.bytes);
    if (it->concern == OW_CONCERN_COMPLETE)
        json_object_set(json_object_get(content, "operation"), "result", (json_t *)values->result);
    json_object_update_new(content, own);
    json_decref(unfilled);
    ow_text_free(&postscript);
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
        ow_target_bind(it->tx, intent->destination, err) != OW_OK)
        return err->code;
    struct ow_operation *notice = ow_operation_new(&identity);
    ow_operation_append(notice, &(struct ow_entry){.kind = OW_ENTRY_ACCEPTED,
                                                   .at = it->tx->now,
                                                   .plan = intent->plan.text,
                                                   .steps = intent->step_count});
    if (it->may_have_been_told)
        ow_distrust(notice, intent, it->tx->now);
    enum ow_code code = ow_store_insert(it->tx->store, notice, content, err);
    json_array_append_new(json_object_get(it->report, "notices"), json_integer(notice->serial));
    ow_operation_free(notice);
    return code;
}

static enum ow_code make_notice(const struct occasion *it, const struct ow_audience *audience,
                                const struct ow_identity *identity, struct ow_error *err)
{
    /* Trouble comes in floods, of which a few tell enough. Each completion is wanted. */
    size_t per_hour = audience->per_hour || it->concern == OW_CONCERN_COMPLETE ? audience->per_hour
                                                                               : PER_HOUR_DEFAULT;
    size_t room = 2;
    if (per_hour && find_room(it->tx, identity, per_hour, &room, err) != OW_OK)
        return err->code;
    if (room == 0)
        return ow_fail(err, OW_HELD, "its `per_hour` of %zu is used up", per_hour);
    json_t *asked = NULL;
    json_t *result = NULL;
    enum ow_code code = read_sources(it, audience, &asked, &result, err);
    if (code == OW_OK) {
        const struct ow_values values = {.identity = &it->operation->identity,
                                         .created_at = it->operation->facts.created_at,
                                         .content = asked,
                                         .result = result};
        json_t *content = content_for(it, audience, &values, room == 1 ? per_hour : 0);
        code = accept_notice(it, audience->intent, *identity, content, err);
        json_decref(content);
    }
    json_decref(asked);
    json_decref(result);
    return code;
}

/* Only a failure of the ledger is one here: the operation must be stored, told of or not. */
static enum ow_code tell_audience(const struct occasion *it, const struct ow_audience *audience,
                                  const char *occasion_name, struct ow_error *err)
{
    const char *reason = ow_concern_names[it->concern];
    char *id = ow_format("%s.%s.%s", audience->name, reason, occasion_name);
    char *subject = ow_format("Notice to %s: %s", audience->name, reason);
    const struct ow_identity identity = {.caller = OW_NOTICE_CALLER,
                                         .id = id,
                                         .destination = audience->intent->destination,
                                         .intent = audience->intent->name,
                                         .subject = subject};
    struct ow_operation *known = NULL;
    enum ow_code code = ow_store_find(it->tx->store, identity.caller, id, &known, err);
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

static void open_report(struct occasion *it)
{
    it->report = ow_notice_content(it->operation, it->intent, it->concern, "", NULL);
    json_object_update_new(it->report,
                           json_pack("{s[] s{} s{}}", "notices", "withheld", "unfilled"));
    if (!it->tx->concerns)
        it->tx->concerns = json_array();
    json_array_append_new(it->tx->concerns, it->report);
}

static bool listens(const struct ow_audience *audience, const struct ow_operation *operation,
                    enum ow_concern concern)
{
    return (audience->concerns & 1U << concern) && !ow_is_notice(operation) &&
           ow_audience_follows(audience, operation);
}

static enum ow_code raise_concern(struct ow_transaction *tx, const struct ow_operation *operation,
                                  enum ow_concern concern, struct ow_error *err)
{
    const struct ow_config *config = tx->config;
    struct occasion it = {tx, operation, ow_intent_of(config, operation), concern, NULL, false};
    open_report(&it);
    char *name =
        ow_format("%" PRId64 ".%zu", operation->serial, ow_concern_occasion(operation, concern));
    enum ow_code code = OW_OK;
    for (size_t i = 0; code == OW_OK && i < config->audience_count; i++)
        if (listens(&config->audiences[i], operation, concern))
            code = tell_audience(&it, &config->audiences[i], name, err);
    free(name);
    return code;
}

static enum ow_code announce(struct ow_transaction *tx, const struct ow_operation *operation,
                             size_t length, const struct ow_audience *audience,
                             struct ow_error *err)
{
    struct ow_completion found;
    if (ow_completion_find(tx, audience, operation, length, &found, err) != OW_OK)
        return err->code;
    if (!found.is_due && !found.falls_short)
        return OW_OK;
    struct occasion it = {tx,
                          operation,
                          ow_intent_of(tx->config, operation),
                          OW_CONCERN_COMPLETE,
                          NULL,
                          found.may_have_been_told};
    open_report(&it);
    if (found.is_due)
        return tell_audience(&it, audience, found.digest.text, err);
    json_object_set_new(json_object_get(it.report, "withheld"), audience->name,
                        json_sprintf("it is complete, but only %s and not %s; see `reached`",
                                     ow_state_names[ow_facts_state(&operation->facts)],
                                     ow_level_names[found.level]));
    return OW_OK;
}

enum ow_code ow_store_with_notices(struct ow_transaction *tx, struct ow_operation *operation,
                                   const json_t *content, struct ow_error *err)
{
    const struct ow_config *config = tx->config;
    size_t length = operation->stored_length;
    unsigned concerns = ow_concerns_since(operation, length);
    enum ow_code code = operation->serial == 0 ? ow_store_insert(tx->store, operation, content, err)
                                               : ow_store_append(tx->store, operation, err);
    for (enum ow_concern concern = 0; code == OW_OK && concerns >> concern; concern++)
        if (concerns & 1U << concern)
            code = raise_concern(tx, operation, concern, err);
    for (size_t i = 0; code == OW_OK && operation->facts.complete && i < config->audience_count;
         i++)
        if (listens(&config->audiences[i], operation, OW_CONCERN_COMPLETE))
            code = announce(tx, operation, length, &config->audiences[i], err);
    return code;
}
