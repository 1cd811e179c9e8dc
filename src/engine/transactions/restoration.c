#include "engine/transactions/restoration.h"

#include "engine/transactions/denials.h"

#define NEW_MS (7 * OW_DAY_MS)

enum ow_code ow_ledger_age_read(struct ow_store *store, int64_t now, struct ow_ledger_age *out,
                                struct ow_error *err)
{
    struct ow_operation *first = NULL;
    struct ow_restoration restoration;
    if (ow_store_restoration(store, &restoration, err) != OW_OK)
        return err->code;
    /* Damage to one operation must not keep the ledger from opening. */
    struct ow_error ignored;
    bool is_empty = ow_store_oldest(store, &first, &ignored) == OW_OK && !first;
    int64_t began_at =
        first && !restoration.has_gap ? ow_later(first->facts.created_at, restoration.at) : now;
    *out =
        (struct ow_ledger_age){is_empty && !restoration.at, restoration.has_gap, began_at + NEW_MS};
    ow_operation_free(first);
    return OW_OK;
}

enum ow_code ow_gap_check(struct ow_transaction *tx, struct ow_error *err)
{
    struct ow_restoration restoration = {0};
    if (tx->age.may_have_gap && ow_store_restoration(tx->store, &restoration, err) != OW_OK)
        return err->code;
    if (!restoration.has_gap)
        return OW_OK;
    return ow_fail(
        err, OW_UNAVAILABLE,
        "nothing was recorded or sent: the ledger is from a backup, and does not know whether "
        "this was sent after that. An operator must look at what the destinations got since, "
        "and then run `onceward restore --confirm`");
}

enum ow_code ow_gap_close(struct ow_transaction *tx, struct ow_error *err)
{
    struct ow_restoration restoration;
    if (ow_store_restoration(tx->store, &restoration, err) != OW_OK)
        return err->code;
    if (!restoration.has_gap)
        return ow_fail(err, OW_WRONG_STATE,
                       "there is nothing to confirm: the ledger %s has no gap from a restore",
                       tx->config->ledger_name);
    if (ow_denials_presume(tx, err) != OW_OK)
        return err->code;
    return ow_store_set_restoration(tx->store, (struct ow_restoration){tx->now, false}, err);
}
