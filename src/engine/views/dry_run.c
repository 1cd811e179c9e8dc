#include "engine/views/dry_run.h"

#include "base/json.h"
#include "engine/transactions/article/admission.h"
#include "engine/transactions/article/succession.h"
#include "engine/transactions/subject.h"
#include "engine/views/views.h"
#include "report/report.h"

static bool stands(const struct ow_facts *facts)
{
    return facts->complete && !facts->has_lapsed && !facts->released;
}

/* Adds what readers have now, whoever sent it. */
static enum ow_code add_current(struct ow_transaction *tx, const struct ow_turn *turn,
                                bool sees_all, struct ow_error *err)
{
    const struct ow_identity *identity = &turn->operation->identity;
    struct ow_operation *newest = NULL;
    if (ow_subject_newest_published(tx->store, ow_on_subject(identity, 0), &newest, err) != OW_OK)
        return err->code;
    if (!newest)
        return OW_OK;
    /* A version that is still on its way would land on it. */
    struct ow_operation *last = NULL;
    enum ow_code code = ow_store_newest(tx->store, ow_on_subject(identity, 0), &last, err);
    bool is_same = ow_same(newest->identity.version, identity->version);
    bool is_last = last && (last->serial == newest->serial || !turn->is_new);
    json_object_set_new(tx->document, "is_current",
                        json_boolean(is_same && is_last && stands(&newest->facts)));
    json_object_set_new(
        tx->document, "is_unpublished",
        json_boolean(last && ow_facts_withdraw(&newest->facts) && last->serial == newest->serial));
    json_t *result = ow_facts_result(&newest->facts);
    if (sees_all || is_same || ow_same(newest->identity.caller, identity->caller))
        ow_json_set_text(tx->document, "url", ow_json_text(result, "url"));
    json_decref(result);
    ow_operation_free(last);
    ow_operation_free(newest);
    return code;
}

static enum ow_code describe_repeat(struct ow_transaction *tx, const struct ow_turn *turn,
                                    struct ow_error *err)
{
    const struct ow_facts *facts = &turn->operation->facts;
    struct ow_operation *newer = NULL;
    if (ow_subject_replacement(tx->store, turn->operation, turn->intent, &newer, err) != OW_OK)
        return err->code;
    bool goes_on = ow_facts_open(facts) || facts->has_lapsed;
    json_object_update_new(tx->document,
                           json_pack("{ss sb so}", "change", goes_on ? "resume" : "none",
                                     "is_overtaken", newer != NULL, "operation",
                                     ow_record_of(turn->operation, turn->intent, true)));
    ow_operation_free(newer);
    return OW_OK;
}

static enum ow_code describe_new(struct ow_transaction *tx, const struct ow_turn *turn,
                                 struct ow_error *err)
{
    const struct ow_operation *operation = turn->operation;
    json_t *about = NULL;
    if (turn->intent->per_subject == OW_PER_SUBJECT_LATEST &&
        ow_succession_describe(tx->store, operation, &about, err) != OW_OK) {
        json_decref(about);
        return err->code;
    }
    ow_json_set_text(tx->document, "change",
                     about && !ow_succession_creates(about) ? "replace" : "create");
    json_object_set_new(tx->document, "needs_approval",
                        json_boolean(ow_needs_approval(&operation->facts, turn->intent)));
    json_object_set(tx->document, "notes", json_object_get(operation->facts.about, "notes"));
    json_decref(about);
    return OW_OK;
}

enum ow_code ow_view_dry_run(struct ow_transaction *tx, struct ow_submission *submission,
                             unsigned roles, struct ow_turn *turn, struct ow_error *err)
{
    enum ow_code code = ow_submission_run(tx, submission, turn, err);
    const char *subject = ow_json_text(submission->request, "subject");
    if (code == OW_INVALID && !tx->document && submission->article &&
        ow_admission_is_held_back(submission->article, subject ? subject : ""))
        tx->document = json_pack("{sb}", "held_back", true);
    if (code != OW_OK || !turn->operation)
        return code;

    const struct ow_identity *identity = &turn->operation->identity;
    tx->document = json_pack("{ss ss ss ss sb}", "destination", identity->destination, "intent",
                             identity->intent, "subject", identity->subject, "version",
                             identity->version, "is_current", false);
    code = turn->is_new ? describe_new(tx, turn, err) : describe_repeat(tx, turn, err);
    bool is_latest = turn->intent->per_subject == OW_PER_SUBJECT_LATEST;
    const struct ow_query query = {.actor = {identity->caller, roles},
                                   .operation = turn->operation};
    if (code == OW_OK && is_latest)
        code = add_current(tx, turn, roles != 0, err);
    if (code == OW_OK && is_latest && ow_facts_open(&turn->operation->facts))
        code = ow_view_add_previous(tx, &query, turn->content, err);
    turn->is_new = false; /* Or the loop would count it as accepted. */
    return code;
}
