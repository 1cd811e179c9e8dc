#include "base/json.h"
#include "engine/transactions/input.h"
#include "engine/transactions/requests.h"
#include "engine/transactions/subject.h"
#include "engine/transactions/target.h"

static const struct ow_member adopt_members[] = {
    {"if_new", JSON_TRUE, false},       {"result", JSON_OBJECT, true},
    {"destination", JSON_STRING, true}, {"intent", JSON_STRING, false},
    {"subject", JSON_STRING, true},     {NULL, JSON_NULL, false},
};
static const struct ow_member *const release_members = adopt_members + 2;

/* Gives `result` to each step that creates; with none, it stands for the subject's last result. */
static enum ow_code assign(const struct ow_intent *intent, json_t *result, json_t *memory,
                           struct ow_error *err)
{
    json_t *created = json_object_get(memory, "created");
    for (size_t i = 0; i < intent->step_count; i++) {
        const struct ow_step *step = &intent->steps[i];
        if (!step->creates)
            continue;
        if (ow_result_check(step, result, err) != OW_OK)
            return err->code;
        json_object_set(created, step->name, result);
    }
    if (json_object_size(created) > 0)
        return OW_OK;
    if (!intent->uses_last_result && intent->find.count == 0)
        return ow_fail(err, OW_INVALID,
                       "%s.%s has no step with `creates: true`, so there is nothing to adopt",
                       intent->destination, intent->name);
    json_object_set(memory, "last", result);
    return ow_result_check(&intent->steps[intent->step_count - 1], result, err);
}

static enum ow_code recall(struct ow_store *store, const struct ow_subject *subject, json_t **known,
                           struct ow_error *err)
{
    json_t *memory = NULL;
    enum ow_code code = ow_store_subject(store, subject, &memory, err);
    json_t *created = json_object_iter_value(json_object_iter(json_object_get(memory, "created")));
    *known = json_incref(created ? created : json_object_get(memory, "last"));
    json_decref(memory);
    return code;
}

static enum ow_code replace_memory(struct ow_transaction *tx, const struct ow_reset *reset,
                                   const struct ow_subject *subject, json_t *memory,
                                   struct ow_error *err)
{
    const char *title = reset->title;
    json_t *result = ow_input_member(reset->request, "result");
    const struct ow_entry release = {
        .kind = OW_ENTRY_RELEASED,
        .at = tx->now,
        .by = reset->actor.caller,
        .detail = result ? "the subject was adopted" : "the subject is gone",
    };
    ow_json_set_text(memory, "title", title);
    if (result)
        json_object_set_new(memory, "adopted", json_true());
    if (ow_target_bind(tx, subject->destination, err) != OW_OK ||
        ow_subject_reset(tx, subject, memory, &release, err) != OW_OK)
        return err->code;
    json_t *summary =
        !result ? json_string("Released. The next operation on this subject starts afresh.")
        : title
            ? json_sprintf("Adopted \"%s\". The next operation on this subject overwrites it and "
                           "creates nothing.",
                           title)
            : json_string(
                  "Adopted. The next operation on this subject takes it over and creates nothing.");
    tx->document = json_pack("{ss ss ss sO* ss* so}", "destination", subject->destination, "intent",
                             subject->intent, "subject", subject->name, "result", result, "title",
                             title, "summary", summary);
    return OW_OK;
}

enum ow_code ow_subject_is_ours(struct ow_store *store, const struct ow_subject *subject, bool *out,
                                struct ow_error *err)
{
    static const unsigned marks[] = {OW_MARK_OCCUPIES | OW_MARK_TOUCHED, OW_MARK_UNSETTLED};
    json_t *memory = NULL;
    enum ow_code code = ow_store_subject(store, subject, &memory, err);
    *out = json_object_size(json_object_get(memory, "created")) > 0 ||
           json_object_get(memory, "last") || ow_json_pointer(memory, "/renamed/is_done");
    json_decref(memory);
    for (size_t i = 0; code == OW_OK && !*out && i < OW_COUNT(marks); i++) {
        const struct ow_selection selection = {.destination = subject->destination,
                                               .intent = subject->intent,
                                               .subject = subject->name,
                                               .marks = marks[i]};
        struct ow_operation *operation = NULL;
        code = ow_store_newest(store, selection, &operation, err);
        *out = operation != NULL;
        ow_operation_free(operation);
    }
    return code;
}

enum ow_code ow_reset_run(struct ow_transaction *tx, struct ow_reset *reset, struct ow_error *err)
{
    const struct ow_intent *intent = reset->intent;
    const struct ow_subject subject = {intent->destination, intent->name,
                                       ow_json_text(reset->request, "subject")};
    bool is_ours = false;
    if (json_is_true(json_object_get(reset->request, "if_new")) &&
        ow_subject_is_ours(tx->store, &subject, &is_ours, err) != OW_OK)
        return err->code;
    if (is_ours)
        return ow_fail(err, OW_WRONG_STATE, "nothing was adopted: the ledger has %.200s already",
                       subject.name);
    json_t *memory = json_pack("{s{}}", "created");
    enum ow_code code = reset->adopts
                            ? assign(intent, ow_input_member(reset->request, "result"), memory, err)
                            : OW_OK;
    if (code == OW_OK && reset->adopts && intent->adopt.count > 0 && !reset->was_read)
        code = recall(tx->store, &subject, &reset->known, err);
    else if (code == OW_OK)
        code = replace_memory(tx, reset, &subject, memory, err);
    json_decref(memory);
    return code;
}

enum ow_code ow_reset_read(const struct ow_config *config, struct ow_reset *reset,
                           struct ow_error *err)
{
    const json_t *request = reset->request;
    if (!(reset->actor.roles & OW_ROLE_OPERATOR))
        return ow_fail(err, OW_FORBIDDEN, "only an operator may adopt or release a subject");
    if (ow_input_check(request, reset->adopts ? adopt_members : release_members, err) != OW_OK ||
        ow_config_intent(config, ow_json_text(request, "destination"),
                         ow_json_text(request, "intent"), &reset->intent, err) != OW_OK)
        return err->code;
    reset->intent = reset->intent->base ? reset->intent->base : reset->intent;
    const char *subject = ow_json_text(request, "subject");
    return *subject ? ow_subject_check(subject, err)
                    : ow_fail(err, OW_INVALID, "the subject is empty");
}
