#include "engine/views/denials.h"

#include "base/json.h"

enum { DENIALS_MAX = 50, CANDIDATES_MAX = 10 };

static void explain_by(const struct ow_operation *operation, json_t *denial)
{
    const struct ow_facts *facts = &operation->facts;
    for (size_t i = facts->attempt_count; i > 0; i--) {
        const struct ow_attempt *attempt = &facts->attempts[i - 1];
        if (attempt->verdict != OW_VERDICT_DENIED ||
            !ow_same(attempt->route, ow_json_text(denial, "route")) ||
            !ow_same(facts->steps[attempt->step].name, ow_json_text(denial, "step")))
            continue;
        json_object_update_new(denial, json_pack("{ss ss ss ss*}", "id", operation->identity.id,
                                                 "caller", operation->identity.caller, "at",
                                                 ow_time_format(attempt->began_at).text, "detail",
                                                 attempt->detail));
        return;
    }
}

static bool is_explained(const json_t *denial)
{
    return json_object_get(denial, "id") != NULL;
}

static enum ow_code explain_among(struct ow_store *store, const struct ow_selection *candidates,
                                  json_t *denial, struct ow_error *err)
{
    struct ow_serials serials = {0};
    enum ow_code code = ow_store_browse(store, candidates, &serials, err);
    for (size_t i = 0; code == OW_OK && i < serials.count && !is_explained(denial); i++) {
        struct ow_operation *operation = NULL;
        code = ow_store_load(store, serials.values[i], &operation, err);
        if (operation)
            explain_by(operation, denial);
        ow_operation_free(operation);
    }
    free(serials.values);
    return code;
}

/* The ledger keeps only a denial's scope, so its operation is sought among the latest there. */
static enum ow_code explain(struct ow_store *store, struct ow_selection candidates, json_t *denial,
                            struct ow_error *err)
{
    const char *scope = ow_json_text(denial, "scope");
    candidates.subject = *scope ? scope : NULL;
    if (explain_among(store, &candidates, denial, err) != OW_OK)
        return err->code;
    if (is_explained(denial) || !*scope)
        return OW_OK;
    candidates.subject = "";
    candidates.version = scope;
    return explain_among(store, &candidates, denial, err);
}

enum ow_code ow_denials_show(struct ow_store *store, const struct ow_intent *intent,
                             const char *caller, json_t *shown, struct ow_error *err)
{
    const struct ow_selection candidates = {
        .caller = caller,
        .destination = intent->destination,
        .intent = intent->name,
        .states = 1U << OW_STATE_DENIED | 1U << OW_STATE_UNKNOWN | 1U << OW_STATE_ABANDONED,
        .limit = CANDIDATES_MAX};
    json_t *denials = NULL;
    enum ow_code code = ow_store_denials(store, intent, DENIALS_MAX, &denials, err);
    for (size_t i = 0; code == OW_OK && i < json_array_size(denials); i++) {
        json_t *denial = json_array_get(denials, i);
        code = explain(store, candidates, denial, err);
        if (!caller || is_explained(denial))
            json_array_append(shown, denial);
    }
    json_decref(denials);
    return code;
}
