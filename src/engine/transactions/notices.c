#include "engine/transactions/notices.h"

#include <inttypes.h>

#include "base/json.h"
#include "config/notices.h"
#include "config/template.h"
#include "engine/transactions/target.h"
#include "report/report.h"

struct occasion {
    struct ow_transaction *tx;
    const struct ow_operation *operation;
    const struct ow_intent *intent; /* The operation's; may be NULL. */
    enum ow_concern concern;
    json_t *report; /* Its element of the transaction's `concerns`. */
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

static json_t *content_for(const struct occasion *it, const struct ow_audience *audience,
                           bool is_last)
{
    char *postscript = ow_format("Notices of this kind have reached their limit of %zu in an hour, "
                                 "so the next may not be sent. The console has them all.\n",
                                 audience->per_hour);
    json_t *content = ow_notice_content(it->operation, it->intent, it->concern, it->tx->console_url,
                                        is_last ? postscript : NULL);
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
        ow_target_bind(it->tx, intent->destination, err) != OW_OK)
        return err->code;
    struct ow_operation *notice = ow_operation_new(&identity);
    ow_operation_append(notice, &(struct ow_entry){.kind = OW_ENTRY_ACCEPTED,
                                                   .at = it->tx->now,
                                                   .plan = intent->plan.text,
                                                   .steps = intent->step_count});
    enum ow_code code = ow_store_insert(it->tx->store, notice, content, err);
    json_array_append_new(json_object_get(it->report, "notices"), json_integer(notice->serial));
    ow_operation_free(notice);
    return code;
}

static enum ow_code make_notice(const struct occasion *it, const struct ow_audience *audience,
                                const struct ow_identity *identity, struct ow_error *err)
{
    size_t room = 0;
    if (find_room(it->tx, identity, audience->per_hour, &room, err) != OW_OK)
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

static enum ow_code raise_concern(struct occasion it, struct ow_error *err)
{
    const struct ow_config *config = it.tx->config;
    it.report = ow_notice_content(it.operation, it.intent, it.concern, "", NULL);
    json_object_update_new(it.report, json_pack("{s[] s{}}", "notices", "withheld"));
    if (!it.tx->concerns)
        it.tx->concerns = json_array();
    json_array_append_new(it.tx->concerns, it.report);
    if (ow_is_notice(it.operation))
        return OW_OK;
    for (size_t i = 0; i < config->audience_count; i++)
        if ((config->audiences[i].concerns & 1U << it.concern) &&
            tell_audience(&it, &config->audiences[i], err) != OW_OK)
            return err->code;
    return OW_OK;
}

enum ow_code ow_store_with_notices(struct ow_transaction *tx, struct ow_operation *operation,
                                   const json_t *content, struct ow_error *err)
{
    unsigned concerns = ow_concerns_since(operation, operation->stored_length);
    enum ow_code code = operation->serial == 0 ? ow_store_insert(tx->store, operation, content, err)
                                               : ow_store_append(tx->store, operation, err);
    for (enum ow_concern concern = 0; code == OW_OK && concerns >> concern; concern++)
        if (concerns & 1U << concern)
            code =
                raise_concern((struct occasion){tx, operation, ow_intent_of(tx->config, operation),
                                                concern, NULL},
                              err);
    return code;
}
