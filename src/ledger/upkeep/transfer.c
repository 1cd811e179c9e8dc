/* Backing up, restoring and moving: each is one copy, from one transaction into another. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/digest.h"
#include "base/file.h"
#include "core/restoring.h"
#include "ledger/changes.h"
#include "ledger/sqlite/upkeep.h"
#include "ledger/upkeep/whole.h"

static enum ow_code distrust(struct ow_store *store, int64_t serial,
                             const struct ow_intents *intents, struct ow_error *err)
{
    struct ow_operation *operation = NULL;
    if (ow_store_load(store, serial, &operation, err) != OW_OK)
        return err->code;
    ow_distrust(operation, intents->of ? intents->of(intents->context, operation) : NULL, ow_now());
    operation->driver = operation->lease_end_at = 0;
    enum ow_code code = ow_store_append(store, operation, err);
    ow_operation_free(operation);
    return code;
}

/* Counts what the ledger holds. With `intents`, it also distrusts what is open, and notes the gap.
 */
static enum ow_code take_stock(struct ow_store *store, const struct ow_intents *intents,
                               struct ow_inventory *out, struct ow_error *err)
{
    struct ow_serials open = {0};
    struct ow_operation *newest = NULL;
    int64_t count = ow_sql_number(store, "SELECT count(*) FROM operation");
    enum ow_code code = ow_store_load(store, ow_store_last_serial(store), &newest, err);
    if (code == OW_OK)
        code = ow_store_select(store, &(struct ow_selection){.marks = OW_MARK_OPEN}, &open, err);
    for (size_t i = 0; intents && code == OW_OK && i < open.count; i++)
        code = distrust(store, open.values[i], intents, err);
    if (intents && code == OW_OK)
        code = ow_store_set_restoration(store, (struct ow_restoration){ow_now(), true}, err);
    *out = (struct ow_inventory){(size_t)count, open.count, newest ? newest->facts.created_at : 0};
    ow_operation_free(newest);
    free(open.values);
    return code;
}

/* Opens the ledger that is to be filled, and leaves it inside a transaction. */
static enum ow_code begin_filling(const char *location, struct ow_store **out, struct ow_error *err)
{
    if (ow_store_open(location, OW_OPEN_OR_MAKE, out, err) != OW_OK ||
        ow_store_begin(*out, OW_WRITES, err) != OW_OK)
        return err->code;
    if (ow_store_is_empty(*out))
        return OW_OK;
    ow_fail(err, OW_WRONG_STATE,
            "the ledger %s is not empty, and was left as it is: it may know of sends that nothing "
            "else does. Name a new one with --ledger",
            (*out)->name);
    return ow_store_conclude(*out, err->code, err);
}

static enum ow_code copy_in_doubt(struct ow_store *from, struct ow_store *to,
                                  const struct ow_intents *intents, struct ow_inventory *out,
                                  struct ow_error *err)
{
    enum ow_code code = ow_store_begin(from, OW_READS, err);
    if (code == OW_OK)
        code = ow_store_conclude(from, ow_store_copy(from, to, err), err);
    if (code == OW_OK)
        code = take_stock(to, intents, out, err);
    return ow_store_conclude(to, code, err);
}

/* What is open is distrusted in the backup itself, since somebody may just copy it into place. */
static enum ow_code write_draft(const char *location, const char *draft, struct ow_inventory *out,
                                struct ow_error *err)
{
    struct ow_store *from = NULL;
    struct ow_store *to = NULL;
    bool is_written = ow_ledger_check_exists(location, err) == OW_OK &&
                      ow_store_open(location, OW_OPEN_TO_READ, &from, err) == OW_OK &&
                      begin_filling(draft, &to, err) == OW_OK &&
                      copy_in_doubt(from, to, &(struct ow_intents){0}, out, err) == OW_OK &&
                      ow_sqlite_seal(to, err) == OW_OK;
    ow_store_close(to);
    ow_store_close(from);
    return is_written ? OW_OK : err->code;
}

enum ow_code ow_ledger_back_up(const char *location, const char *path, struct ow_inventory *out,
                               struct ow_error *err)
{
    if (ow_is_url(path))
        return ow_fail(err, OW_INVALID, "a backup is a file; give a path, not a URL");
    if (access(path, F_OK) == 0)
        return ow_fail(err, OW_INVALID, "%s exists already, and was left as it is; name a new file",
                       path);
    char *folder = ow_path_folder(path);
    char *workshop = ow_format("%s/.onceward-%s", folder, ow_random_hex(16).text);
    char *draft = ow_format("%s/backup", workshop);
    enum ow_code code = write_draft(location, draft, out, err);
    if (code == OW_OK && (rename(draft, path) != 0 || !ow_folder_sync(folder)))
        code = ow_fail(err, OW_UNAVAILABLE, "cannot write %s: %s", path, strerror(errno));
    ow_folder_remove(workshop);
    free(draft);
    free(workshop);
    free(folder);
    return code;
}

static enum ow_code check_unused(struct ow_store *store, struct ow_error *err)
{
    if (ow_sqlite_is_alone(store))
        return OW_OK;
    return ow_fail(err, OW_WRONG_STATE,
                   "nothing was changed: %s is in use. Stop every onceward that has it open",
                   store->name);
}

static enum ow_code restore_in_place(const char *location, const struct ow_intents *intents,
                                     struct ow_inventory *out, struct ow_error *err)
{
    struct ow_store *store = NULL;
    bool is_done = ow_store_open_existing(location, &store, err) == OW_OK &&
                   (ow_is_url(location) || check_unused(store, err) == OW_OK) &&
                   ow_store_begin(store, OW_WRITES, err) == OW_OK;
    if (is_done) {
        ow_store_begin_era(store, err); /* A failure spoils the transaction. */
        is_done = ow_store_conclude(store, take_stock(store, intents, out, err), err) == OW_OK;
    }
    ow_store_close(store);
    return is_done ? OW_OK : err->code;
}

static enum ow_code check_is_path(const char *path, struct ow_error *err)
{
    if (!ow_is_url(path))
        return OW_OK;
    return ow_fail(err, OW_INVALID, "name the file to read; the ledger to fill is --ledger");
}

enum ow_code ow_ledger_restore(const char *location, const char *path,
                               const struct ow_intents *intents, struct ow_inventory *out,
                               struct ow_error *err)
{
    if (!path)
        return restore_in_place(location, intents, out, err);
    if (check_is_path(path, err) != OW_OK)
        return err->code;
    struct ow_store *from = ow_sqlite_open_to_read(path);
    struct ow_store *to = NULL;
    bool is_done = ow_store_outcome(from, err) == OW_OK &&
                   begin_filling(location, &to, err) == OW_OK &&
                   (ow_is_url(location) || check_unused(to, err) == OW_OK ||
                    ow_store_conclude(to, err->code, err) == OW_OK) &&
                   copy_in_doubt(from, to, intents, out, err) == OW_OK;
    ow_store_close(to);
    ow_store_close(from);
    return is_done ? OW_OK : err->code;
}

/* The old ledger is retired before the new one is committed, so that never are both in use. */
static enum ow_code hand_over(struct ow_store *from, struct ow_store *to, struct ow_inventory *out,
                              struct ow_error *err)
{
    if (check_unused(from, err) != OW_OK || ow_store_begin(from, OW_WRITES, err) != OW_OK)
        return ow_store_conclude(to, err->code, err);
    enum ow_code code = ow_store_copy(from, to, err);
    if (code == OW_OK)
        code = take_stock(to, NULL, out, err);
    ow_sqlite_retire(from);
    if (ow_store_conclude(from, code, err) != OW_OK)
        return ow_store_conclude(to, err->code, err);
    if (ow_store_end(to, err) == OW_OK)
        return OW_OK;
    return ow_fail(err, OW_UNAVAILABLE,
                   "%s is retired, but may not have arrived. If the new ledger is empty, fill it "
                   "from that file with `onceward restore`. The cause: %s",
                   from->name, err->message);
}

enum ow_code ow_ledger_move(const char *location, const char *path, struct ow_inventory *out,
                            struct ow_error *err)
{
    struct ow_store *from = NULL;
    struct ow_store *to = NULL;
    bool is_done =
        check_is_path(path, err) == OW_OK && ow_store_open_existing(path, &from, err) == OW_OK &&
        begin_filling(location, &to, err) == OW_OK && hand_over(from, to, out, err) == OW_OK;
    ow_store_close(to);
    ow_store_close(from);
    return is_done ? OW_OK : err->code;
}

enum ow_code ow_ledger_make_empty(const char *location, struct ow_error *err)
{
    struct ow_store *store = NULL;
    bool is_done =
        begin_filling(location, &store, err) == OW_OK && ow_store_end(store, err) == OW_OK;
    ow_store_close(store);
    return is_done ? OW_OK : err->code;
}
