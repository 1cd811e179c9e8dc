/* All that a person needs to decide on one operation, read in one transaction. */
#include "engine/transactions/review.h"
#include "base/diff.h"
#include "base/json.h"
#include "base/json_write.h"
#include "core/action.h"
#include "core/decide.h"
#include "core/hold.h"
#include "engine/transactions/subject.h"
#include "engine/views/offers.h"
#include "engine/views/outline.h"
#include "engine/views/views.h"
#include "report/report.h"

/* Each search for the shortest difference is bounded, but all other work waits for their sum. */
enum { FIELDS_SEARCHED_MAX = 32 };
enum { RIVALS_MAX = 20 };

/* `as_json` keeps "1" apart from 1, and "" from no field at all. */
static json_t *text_of(json_t *value, bool as_json)
{
    if (!value)
        return json_string("");
    if (!as_json)
        return json_incref(value);
    struct ow_text text = {0};
    ow_text_add_canonical_json(&text, value);
    json_t *string = json_stringn(text.bytes, text.length);
    ow_text_free(&text);
    return string;
}

static bool is_prose(const json_t *value)
{
    return !value || json_string_length(value) > 0;
}

static json_t *difference_of(json_t *before, json_t *after)
{
    json_t *names = json_copy(after);
    json_object_update_missing(names, before);
    json_t *fields = json_array();
    for (void *each = json_object_iter(names); each; each = json_object_iter_next(names, each)) {
        const char *name = json_object_iter_key(each);
        json_t *old = json_object_get(before, name);
        json_t *new = json_object_get(after, name);
        if (json_equal(old, new))
            continue;
        bool as_json = !is_prose(old) || !is_prose(new);
        json_t *old_text = text_of(old, as_json);
        json_t *new_text = text_of(new, as_json);
        json_t *runs = json_array_size(fields) < FIELDS_SEARCHED_MAX
                           ? ow_diff(old_text, new_text)
                           : ow_diff_whole(old_text, new_text);
        json_array_append_new(fields, json_pack("{ss so}", "field", name, "runs", runs));
        json_decref(old_text);
        json_decref(new_text);
    }
    json_decref(names);
    return fields;
}

enum ow_code ow_view_add_previous(struct ow_transaction *tx, const struct ow_query *query,
                                  json_t *own, struct ow_error *err)
{
    struct ow_operation *published = NULL;
    json_t *content = NULL;
    enum ow_code code =
        ow_subject_baseline(tx->store, query->operation,
                            query->actor.roles ? NULL : query->actor.caller, &published, err);
    if (code == OW_OK && published)
        code = ow_store_content(tx->store, published->serial, &content, err);
    if (code == OW_OK && published) {
        bool has_both = json_is_object(content) && json_is_object(own);
        json_object_set_new(tx->document, "previous",
                            json_pack("{ss ss ss ss so*}", "id", published->identity.id, "caller",
                                      published->identity.caller, "version",
                                      published->identity.version, "created_at",
                                      ow_time_format(published->facts.created_at).text,
                                      "difference", has_both ? difference_of(content, own) : NULL));
    }
    json_decref(content);
    ow_operation_free(published);
    return code;
}

/* Adds each time that an approver said no to `*other`. Pruning keeps only the last. */
static enum ow_code add_rejections_of(struct ow_transaction *tx, struct ow_operation **other,
                                      void *rejections, struct ow_error *err)
{
    (void)tx, (void)err;
    const struct ow_identity *identity = &(*other)->identity;
    const struct ow_facts *facts = &(*other)->facts;
    for (const struct ow_entry *entry = (*other)->evidence;
         entry < (*other)->evidence + facts->length; entry++) {
        bool is_pruned = entry->kind == OW_ENTRY_PRUNED && facts->ended;
        if ((is_pruned || entry->kind == OW_ENTRY_ENDED) && entry->by &&
            (is_pruned ? facts->end_state : entry->state) == OW_STATE_DENIED)
            json_array_append_new(
                rejections,
                json_pack("{ss ss ss ss* ss}", "id", identity->id, "caller", identity->caller, "by",
                          entry->by, "note", entry->detail, "at",
                          ow_time_format(is_pruned ? facts->closed_at : entry->at).text));
    }
    return OW_OK;
}

/* Of the same content: under any id, and on any subject or none. */
static enum ow_code add_rejections(struct ow_transaction *tx, const struct ow_query *query,
                                   struct ow_error *err)
{
    json_t *rejections = json_array();
    struct ow_selection alike = ow_on_subject(&query->operation->identity, 0);
    alike.caller = query->actor.roles ? NULL : query->actor.caller;
    alike.version = query->operation->identity.version;
    json_object_set_new(tx->document, "rejections", rejections);
    if (!query->intent || !ow_needs_approval(&query->operation->facts, query->intent))
        return OW_OK;
    alike.subject = NULL;
    if (ow_operations_visit(tx, &alike, add_rejections_of, rejections, err) != OW_OK)
        return err->code;
    alike.subject = "";
    return ow_operations_visit(tx, &alike, add_rejections_of, rejections, err);
}

static enum ow_code add_rival(struct ow_transaction *tx, struct ow_operation **other, void *own,
                              struct ow_error *err)
{
    (void)err;
    const struct ow_identity *identity = &(*other)->identity;
    if ((*other)->serial != ((const struct ow_operation *)own)->serial)
        json_array_append_new(
            json_object_get(tx->document, "rivals"),
            json_pack("{ss ss ss ss sb}", "id", identity->id, "caller", identity->caller, "state",
                      ow_state_names[ow_facts_state(&(*other)->facts)], "created_at",
                      ow_time_format((*other)->facts.created_at).text, "is_newer",
                      (*other)->serial > ((const struct ow_operation *)own)->serial));
    return OW_OK;
}

/* What it means to the others on its subject, and they to it. */
static enum ow_code add_neighbours(struct ow_transaction *tx, const struct ow_query *query,
                                   struct ow_error *err)
{
    const struct ow_operation *operation = query->operation;
    if (!query->intent || query->intent->is_relayed)
        return OW_OK;
    enum ow_hold hold = ow_facts_state(&operation->facts) == OW_STATE_ABANDONED
                            ? ow_hold_by(operation, operation, query->intent, tx->now)
                            : OW_HOLD_NONE;
    if (hold != OW_HOLD_NONE)
        json_object_set_new(tx->document, "holds",
                            json_string(hold == OW_HOLD_SAME_CONTENT ? "content" : "subject"));
    if (!*operation->identity.subject || !ow_facts_open(&operation->facts))
        return OW_OK;
    struct ow_selection unsettled = ow_on_subject(&operation->identity, OW_MARK_UNSETTLED);
    unsettled.caller = query->actor.roles ? NULL : query->actor.caller;
    unsettled.limit = RIVALS_MAX;
    json_object_set_new(tx->document, "rivals", json_array());
    return ow_operations_visit(tx, &unsettled, add_rival, query->operation, err);
}

/* A mere caller sees no target and no request: with a webhook's address, it could go round us. */
enum ow_code ow_view_review(struct ow_transaction *tx, struct ow_query *query, struct ow_error *err)
{
    json_t *content = NULL;
    int64_t revision = 0;
    if (ow_view_record(tx, query, err) != OW_OK ||
        ow_review_revision(tx->store, query->operation, &revision, err) != OW_OK ||
        ow_store_content(tx->store, query->operation->serial, &content, err) != OW_OK)
        return err->code;
    const struct ow_config *config = tx->config;
    const struct ow_operation *operation = query->operation;
    const struct ow_destination *destination =
        query->intent && query->actor.roles
            ? ow_config_destination(config, operation->identity.destination)
            : NULL;
    json_t *actions = ow_offers_of(tx, query);
    const struct ow_step_facts *doubtful = ow_step_to_resolve(&operation->facts);
    tx->document = json_pack(
        "{so sI sO? ss* so ss* so}", "operation", ow_record_of(operation, query->intent, true),
        "revision", (json_int_t)revision, "content", content, "target",
        destination ? destination->target : NULL, "actions", actions, "step_in_doubt",
        doubtful ? doubtful->name : NULL, "evidence", ow_evidence_to_show(operation));
    const struct ow_step_facts *by_hand = ow_step_to_correct(&operation->facts);
    ow_json_set_text(tx->document, "step_to_correct", by_hand ? by_hand->name : NULL);
    if (query->intent && !query->intent->is_relayed) {
        json_t *plan = ow_outline_operation(config, query->intent, operation,
                                            query->actor.roles ? content : NULL);
        if (!ow_same(operation->facts.plan, query->intent->plan.text))
            json_object_set_new(plan, "has_changed", json_true());
        json_object_set_new(tx->document, "plan", plan);
    }
    enum ow_code code = ow_view_add_previous(tx, query, content, err);
    json_decref(content);
    if (code == OW_OK)
        code = add_neighbours(tx, query, err);
    return code == OW_OK ? add_rejections(tx, query, err) : code;
}
