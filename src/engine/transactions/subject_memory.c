#include "engine/transactions/subject_memory.h"

static struct ow_subject subject_of(const struct ow_operation *operation)
{
    const struct ow_identity *identity = &operation->identity;
    return (struct ow_subject){identity->destination, identity->intent, identity->subject};
}

/* Until a renaming has applied a step, the old subject has what is known. */
static enum ow_code recall(struct ow_store *store, const struct ow_operation *operation,
                           const char *key, json_t **memory, struct ow_error *err)
{
    struct ow_subject subject = subject_of(operation);
    enum ow_code code = ow_store_subject(store, &subject, memory, err);
    subject.name = ow_facts_formerly(&operation->facts);
    if (code != OW_OK || !subject.name || json_object_size(json_object_get(*memory, key)) > 0)
        return code;
    json_decref(*memory);
    *memory = NULL;
    return ow_store_subject(store, &subject, memory, err);
}

enum ow_code ow_subject_created(struct ow_store *store, const struct ow_operation *operation,
                                const char *step, json_t **out, struct ow_error *err)
{
    json_t *memory = NULL;
    if (recall(store, operation, "created", &memory, err) != OW_OK)
        return err->code;
    *out = json_incref(json_object_get(json_object_get(memory, "created"), step));
    json_decref(memory);
    return OW_OK;
}

const char *ow_item_id(const struct ow_facts *facts, size_t item)
{
    return item
               ? json_string_value(json_array_get(json_object_get(facts->about, "items"), item - 1))
               : NULL;
}

/* Items are kept as the subjects of a name that no intent can have. */
#define ITEMS_OF_INTENT "%s items"

enum ow_code ow_item_recall(struct ow_store *store, const struct ow_identity *identity,
                            const char *id, json_t **out, struct ow_error *err)
{
    char *intent = ow_format(ITEMS_OF_INTENT, identity->intent);
    json_t *memory = NULL;
    enum ow_code code = ow_store_subject(
        store, &(struct ow_subject){identity->destination, intent, id}, &memory, err);
    *out = json_incref(json_object_get(memory, "last"));
    json_decref(memory);
    free(intent);
    return code;
}

enum ow_code ow_item_remember(struct ow_store *store, const struct ow_identity *identity,
                              const char *id, json_t *result, struct ow_error *err)
{
    char *intent = ow_format(ITEMS_OF_INTENT, identity->intent);
    json_t *memory = json_pack("{sO*}", "last", result);
    enum ow_code code = ow_store_set_subject(
        store, &(struct ow_subject){identity->destination, intent, id}, memory, err);
    json_decref(memory);
    free(intent);
    return code;
}

static const char *step_yet_to_create(const struct ow_intent *intent, const json_t *created)
{
    for (size_t i = 0; i < intent->step_count; i++)
        if (intent->steps[i].creates && !json_object_get(created, intent->steps[i].name))
            return intent->steps[i].name;
    return NULL;
}

enum ow_code ow_subject_check_names(struct ow_store *store, const struct ow_operation *operation,
                                    const struct ow_intent *intent, struct ow_error *err)
{
    struct ow_subject subject = subject_of(operation);
    json_t *memory = NULL;
    if (!*subject.name || !step_yet_to_create(intent, NULL))
        return OW_OK;
    enum ow_code code = ow_store_subject(store, &subject, &memory, err);
    json_t *created = json_object_get(memory, "created");
    const char *pending = step_yet_to_create(intent, created);
    const char *name = NULL;
    const json_t *result = NULL;
    json_object_foreach (created, name, result) {
        if (pending && !ow_intent_step(intent, name))
            code = ow_fail(err, OW_INVALID,
                           "nothing was sent: this subject was made by the step %s, which the "
                           "configuration no longer has, so the step %s would make it again. Give "
                           "the step its name back, or name what exists with `onceward adopt`",
                           name, pending);
    }
    json_decref(memory);
    return code;
}

static bool is_news(const struct ow_operation *operation, const struct ow_step_facts *step)
{
    return step->applied && !step->skipped && step->applied_seq > operation->stored_length;
}

static json_t *result_of(const struct ow_step_facts *step)
{
    return step->result ? json_copy(step->result) : json_object();
}

static enum ow_code remember_step(struct ow_store *store, const struct ow_subject *subject,
                                  const struct ow_step_facts *step, bool as_last,
                                  struct ow_error *err)
{
    json_t *memory = NULL;
    if (ow_store_subject(store, subject, &memory, err) != OW_OK)
        return err->code;
    if (!json_object_get(memory, "created"))
        json_object_set_new(memory, "created", json_object());
    json_t *created = json_object_get(memory, "created");
    /* The first creation stands: a later one is a duplicate. */
    if (step->creates && !json_object_get(created, step->name))
        json_object_set_new(created, step->name, result_of(step));
    if (as_last)
        json_object_set_new(memory, "last", result_of(step));
    enum ow_code code = ow_store_set_subject(store, subject, memory, err);
    json_decref(memory);
    return code;
}

/* The rest stays, so that the next version still notices what a person had changed. */
static enum ow_code remember_withdrawal(struct ow_store *store, const struct ow_subject *subject,
                                        struct ow_error *err)
{
    json_t *memory = NULL;
    if (ow_store_subject(store, subject, &memory, err) != OW_OK)
        return err->code;
    if (!json_object_get(memory, "last"))
        json_object_set_new(memory, "last", json_object());
    json_object_set_new(json_object_get(memory, "last"), "withdrawn", json_true());
    enum ow_code code = ow_store_set_subject(store, subject, memory, err);
    json_decref(memory);
    return code;
}

enum ow_code ow_subject_remember(struct ow_store *store, const struct ow_operation *operation,
                                 const struct ow_intent *intent, struct ow_error *err)
{
    struct ow_subject subject = subject_of(operation);
    bool as_last = intent && intent->uses_last_result;
    enum ow_code code = OW_OK;
    for (size_t i = 0; code == OW_OK && i < operation->facts.step_count; i++) {
        const struct ow_step_facts *step = &operation->facts.steps[i];
        const char *item = ow_item_id(&operation->facts, step->item);
        if (!is_news(operation, step))
            continue;
        if (item)
            code = ow_item_remember(store, &operation->identity, item, step->result, err);
        else if (ow_facts_withdraw(&operation->facts))
            code = as_last ? remember_withdrawal(store, &subject, err) : OW_OK;
        else if (*subject.name && (step->creates || as_last))
            code = remember_step(store, &subject, step, as_last, err);
    }
    return code;
}

static bool replace(json_t *object, const char *key, const json_t *mistake, json_t *result)
{
    return json_equal(json_object_get(object, key), mistake) &&
           json_object_set(object, key, result) == 0;
}

enum ow_code ow_subject_replace_result(struct ow_store *store, const struct ow_operation *operation,
                                       const struct ow_step_facts *step, const json_t *mistake,
                                       struct ow_error *err)
{
    const char *item = ow_item_id(&operation->facts, step->item);
    char *items = ow_format(ITEMS_OF_INTENT, operation->identity.intent);
    struct ow_subject subject = subject_of(operation);
    if (item)
        subject = (struct ow_subject){subject.destination, items, item};
    json_t *memory = NULL;
    enum ow_code code = ow_store_subject(store, &subject, &memory, err);
    bool was_last = replace(memory, "last", mistake, step->result);
    if (replace(json_object_get(memory, "created"), step->name, mistake, step->result) || was_last)
        code = ow_store_set_subject(store, &subject, memory, err);
    json_decref(memory);
    free(items);
    return code;
}

enum ow_code ow_subject_last_result(struct ow_store *store, const struct ow_operation *operation,
                                    json_t **out, struct ow_error *err)
{
    struct ow_subject subject = subject_of(operation);
    json_t *memory = NULL;
    *out = NULL;
    if (!*subject.name)
        return OW_OK;
    for (size_t i = operation->facts.step_count; i > 0 && !*out; i--)
        if (is_news(operation, &operation->facts.steps[i - 1]) &&
            !operation->facts.steps[i - 1].item)
            *out = result_of(&operation->facts.steps[i - 1]);
    if (*out)
        return OW_OK;
    if (recall(store, operation, "last", &memory, err) != OW_OK)
        return err->code;
    *out = json_incref(json_object_get(memory, "last"));
    json_decref(memory);
    return OW_OK;
}
