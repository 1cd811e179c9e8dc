#include "engine/transactions/target.h"

#include "engine/transactions/transaction.h"

#include "config/credentials.h"

/* Whether the ledger has anything that is true only of the place that it knows. */
static enum ow_code is_in_use(struct ow_store *store, const char *destination, bool *in_use,
                              struct ow_error *err)
{
    const struct ow_selection touched = {.destination = destination, .marks = OW_MARK_TOUCHED};
    enum ow_code code = ow_operations_exist(store, touched, in_use, err);
    return code == OW_OK && !*in_use ? ow_store_has_subjects(store, destination, in_use, err)
                                     : code;
}

static enum ow_code compare(struct ow_store *store, const struct ow_destination *destination,
                            bool *is_news, bool *is_first, struct ow_error *err)
{
    bool in_use = false;
    char *known = NULL;
    *is_news = false;
    if (!destination->target)
        return OW_OK;

    enum ow_code code = ow_store_target(store, destination->name, &known, err);
    *is_news = !ow_same(known, destination->target);
    *is_first = !known;
    /* A ledger may hold a webhook's whole address, which the next send replaces. */
    if (known && *is_news && destination->target_is_cut) {
        char *whole = known;
        known = ow_url_origin(whole);
        free(whole);
    }
    if (code == OW_OK && known && !ow_same(known, destination->target) &&
        !ow_same(known, destination->former_target))
        code = is_in_use(store, destination->name, &in_use, err);
    if (code == OW_OK && in_use)
        code =
            ow_fail(err, OW_INVALID,
                    "the ledger knows the destination %s with the target %s, not %s. For another "
                    "place, give it another name; for a place that only moved, add `target: %s`",
                    destination->name, known, destination->target, known);
    free(known);
    return code;
}

enum ow_code ow_target_check(struct ow_store *store, const struct ow_destination *destination,
                             struct ow_error *err)
{
    return compare(store, destination, &(bool){false}, &(bool){false}, err);
}

enum ow_code ow_target_bind(struct ow_transaction *tx, const char *name, struct ow_error *err)
{
    const struct ow_destination *destination = ow_config_destination(tx->config, name);
    bool is_news = false;
    bool is_first = false;
    if (compare(tx->store, destination, &is_news, &is_first, err) != OW_OK)
        return err->code;
    return is_news ? ow_store_set_target(tx->store, name, destination->target, is_first, err)
                   : OW_OK;
}
