#include "engine/transactions/audit.h"

#include "engine/transactions/subject.h"

/* Audits are kept as the subjects of a name that no intent can have. */
#define AUDITS_OF_INTENT "%s audits"

/* Details do not count, since they hold such things as a cache's age. */
static bool have_same_outcomes(const json_t *checks, const json_t *others)
{
    bool are_same = json_array_size(checks) == json_array_size(others);
    for (size_t i = 0; are_same && i < json_array_size(checks); i++)
        are_same = json_equal(json_object_get(json_array_get(checks, i), "ok"),
                              json_object_get(json_array_get(others, i), "ok"));
    return are_same;
}

enum ow_code ow_audit_note(struct ow_transaction *tx, struct ow_turn *turn,
                           const struct ow_entry *checks, struct ow_error *err)
{
    struct ow_operation *operation = turn->operation;
    const struct ow_identity *identity = &operation->identity;
    const struct ow_facts *facts = &operation->facts;
    struct ow_operation *newer = NULL;
    if (turn->intent &&
        ow_subject_replacement(tx->store, operation, turn->intent, &newer, err) != OW_OK)
        return err->code;
    /* What was corrected or renamed while the checks ran is no loss. */
    bool is_current = !newer && !facts->released;
    ow_operation_free(newer);
    if (!is_current)
        return OW_OK;
    if (checks->reaches != facts->checked_level ||
        !have_same_outcomes(checks->values, facts->checks))
        ow_operation_append(operation, checks);

    char *intent = ow_format(AUDITS_OF_INTENT, identity->intent);
    json_t *memory =
        json_pack("{sI sI}", "serial", (json_int_t)operation->serial, "at", (json_int_t)checks->at);
    enum ow_code code = ow_store_set_subject(
        tx->store, &(struct ow_subject){identity->destination, intent, identity->subject}, memory,
        err);
    json_decref(memory);
    free(intent);
    return code;
}

enum ow_code ow_audit_last_at(struct ow_store *store, const struct ow_operation *operation,
                              int64_t *at, struct ow_error *err)
{
    const struct ow_identity *identity = &operation->identity;
    char *intent = ow_format(AUDITS_OF_INTENT, identity->intent);
    json_t *memory = NULL;
    enum ow_code code = ow_store_subject(
        store, &(struct ow_subject){identity->destination, intent, identity->subject}, &memory,
        err);
    bool is_its_own = json_integer_value(json_object_get(memory, "serial")) == operation->serial;
    *at = is_its_own ? json_integer_value(json_object_get(memory, "at")) : 0;
    json_decref(memory);
    free(intent);
    return code;
}
