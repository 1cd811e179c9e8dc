#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "ledger/upkeep/whole.h"

enum { STRETCH = 256 };

enum ow_code ow_ledger_check_exists(const char *location, struct ow_error *err)
{
    if (ow_is_url(location) || access(location, F_OK) == 0)
        return OW_OK;
    return ow_fail(err, OW_INVALID, "there is no ledger at %s (%s); check its path", location,
                   strerror(errno));
}

enum ow_code ow_store_open_existing(const char *location, struct ow_store **out,
                                    struct ow_error *err)
{
    *out = NULL;
    if (ow_ledger_check_exists(location, err) != OW_OK)
        return err->code;
    return ow_store_open(location, OW_OPEN_EXISTING, out, err);
}

enum ow_code ow_ledger_change(const char *location, ow_ledger_work *work, void *context,
                              struct ow_error *err)
{
    struct ow_store *store = NULL;
    bool is_done = ow_store_open_existing(location, &store, err) == OW_OK &&
                   ow_store_begin(store, OW_WRITES, err) == OW_OK &&
                   ow_store_conclude(store, work(store, context, err), err) == OW_OK;
    ow_store_close(store);
    return is_done ? OW_OK : err->code;
}

enum ow_code ow_store_conclude(struct ow_store *store, enum ow_code code, struct ow_error *err)
{
    if (code == OW_OK || ow_store_is_spoiled(store))
        return ow_store_end(store, err);
    ow_store_spoil(store, err);
    ow_store_end(store, &(struct ow_error){0});
    return code;
}

enum ow_code ow_store_walk(struct ow_store *store, enum ow_access access, ow_stretch_work *work,
                           void *context, struct ow_error *err)
{
    if (ow_store_begin(store, OW_READS, err) != OW_OK)
        return err->code;
    int64_t newest = ow_store_last_serial(store);
    enum ow_code code = ow_store_end(store, err);
    for (int64_t first = 1; code == OW_OK && first <= newest; first += STRETCH) {
        if (ow_store_begin(store, access, err) != OW_OK)
            return err->code;
        code = work(store, first, ow_earlier(first + STRETCH - 1, newest), context, err);
        code = ow_store_conclude(store, code, err);
    }
    return code;
}
