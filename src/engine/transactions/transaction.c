#include "engine/transactions/transaction.h"

#include <stdatomic.h>

#include "core/decide.h"
#include "core/hold.h"
#include "core/relay.h"

enum { NEW_ID_DIGITS = 12 };

struct ow_slots *ow_slots_of(const struct ow_transaction *tx, const struct ow_intent *intent)
{
    const struct ow_config *config = tx->config;
    if (intent->is_relayed)
        return &tx->slots[config->destination_count];
    return &tx->slots[ow_config_destination(config, intent->destination) - config->destinations];
}

bool ow_slots_take(struct ow_slots *slots)
{
    size_t count = slots->free;
    while (count > 0)
        if (atomic_compare_exchange_weak(&slots->free, &count, count - 1))
            return true;
    return false;
}

/* Nobody chose the name of a proxy's caller, so its key alone is enough, if only one has it. */
static enum ow_code find_relayed(struct ow_store *store, const struct ow_identity *sought,
                                 struct ow_operation **out, struct ow_error *err)
{
    struct ow_namesakes namesakes = {0};
    enum ow_code code = ow_store_namesakes(store, sought, true, &namesakes, err);
    if (code == OW_OK && namesakes.others.count > 1)
        code = ow_fail(err, OW_NOT_FOUND,
                       "several other callers have an operation \"%.200s\"; name the caller, as "
                       "`onceward list` shows it",
                       sought->id);
    if (code == OW_OK && namesakes.others.count == 1)
        code = ow_store_load(store, namesakes.others.values[0], out, err);
    free(namesakes.others.values);
    if (*out && !ow_is_relayed(&(*out)->facts)) {
        code = ow_fail(
            err, OW_NOT_FOUND,
            "the caller %.100s has no operation \"%.200s\", but %.100s has; to mean that one, "
            "name its caller with --caller, or ?caller= in a URL",
            sought->caller, sought->id, (*out)->identity.caller);
        ow_operation_free(*out);
        *out = NULL;
    }
    return code;
}

enum ow_code ow_operation_find(struct ow_transaction *tx, const struct ow_actor *actor,
                               const struct ow_reference *reference, struct ow_operation **out,
                               struct ow_error *err)
{
    const struct ow_identity sought = {
        .caller = reference->caller ? reference->caller : actor->caller, .id = reference->id};
    if (ow_store_find(tx->store, sought.caller, sought.id, out, err) != OW_OK ||
        (!*out && actor->roles && !reference->caller &&
         find_relayed(tx->store, &sought, out, err) != OW_OK))
        return err->code;
    if (*out)
        return OW_OK;
    ow_fail(err, OW_NOT_FOUND,
            "this ledger has no operation \"%.200s\" of the caller %.100s, so nothing was sent "
            "under that id from here",
            sought.id, sought.caller);
    return OW_NOT_FOUND;
}

enum ow_code ow_operations_exist(struct ow_store *store, struct ow_selection selection, bool *found,
                                 struct ow_error *err)
{
    struct ow_serials serials = {0};
    selection.limit = 1;
    enum ow_code code = ow_store_select(store, &selection, &serials, err);
    *found = serials.count > 0;
    free(serials.values);
    return code;
}

enum ow_code ow_operations_visit(struct ow_transaction *tx, const struct ow_selection *selection,
                                 ow_visitor *visit, void *context, struct ow_error *err)
{
    struct ow_serials serials = {0};
    enum ow_code code = ow_store_select(tx->store, selection, &serials, err);
    for (size_t i = 0; code == OW_OK && i < serials.count; i++) {
        struct ow_operation *other = NULL;
        code = ow_store_load(tx->store, serials.values[i], &other, err);
        if (code == OW_OK && other)
            code = visit(tx, &other, context, err);
        ow_operation_free(other);
    }
    free(serials.values);
    return code;
}

void ow_write_off_lost_attempt(const struct ow_transaction *tx, struct ow_operation *operation)
{
    const struct ow_attempt *out = ow_facts_attempt_out(&operation->facts);
    if (!out)
        return;
    enum ow_sender sender = ow_store_worker_lives(tx->store, out->worker) ? OW_SENDER_LIVES
                            : ow_store_sees_deaths(tx->store)             ? OW_SENDER_DIED
                                                                          : OW_SENDER_VANISHED;
    struct ow_entry verdict;
    if (ow_attempt_is_lost(&operation->facts, ow_intent_of(tx->config, operation), sender, tx->now,
                           tx->clock, &verdict))
        ow_operation_append(operation, &verdict);
}

void ow_name_holder(struct ow_transaction *tx, const char *caller,
                    const struct ow_operation *holder)
{
    char *name = ow_name_for(caller, holder);
    tx->document = json_pack("{ss}", "held_by", name);
    free(name);
}

char *ow_id_new(const char *prefix)
{
    return ow_format("%s-%s", prefix, ow_random_hex(NEW_ID_DIGITS).text);
}
