/* The ledger as the event loop sees it. Work runs on the ledger's own thread, inside a transaction;
 * whatever has queued meanwhile shares that transaction and its one fsync. The loop hears of the
 * outcome only after the commit. */
#pragma once

#include <event2/event.h>

#include "ledger/store.h"

struct ow_ledger;

enum ow_access {
    OW_READS,
    OW_WRITES,
    OW_NOTES, /* Writes that are safe to lose in a power cut, and so are worth no fsync. */
};

/* Runs on the ledger's thread. Work that refuses must do so before it writes: if it fails after a
 * write, or the store itself fails, everything in the transaction is undone and fails. */
typedef enum ow_code ow_ledger_work(struct ow_store *store, void *context, struct ow_error *err);

/* Runs on the loop, never before ow_ledger_run() returns. With OW_OK, all that the work read and
 * wrote is durable. After OW_UNAVAILABLE, its writes may or may not be in the ledger. */
typedef void ow_ledger_done(void *context, const struct ow_error *err);

/* A set of these. */
enum ow_opening {
    OW_OPEN_EXISTING = 0, /* OW_NOT_FOUND if it is missing or empty. */
    OW_OPEN_OR_MAKE = 1,  /* A file gets mode 0600, and its folder is made too. */
    OW_OPEN_TO_READ = 2,  /* A file that cannot be written will do. */
};

/* Opens the ledger at a path or a postgresql:// URL. It blocks. What is no ledger, or is of a newer
 * format, is left untouched and is OW_INVALID. */
enum ow_code ow_ledger_open(struct event_base *loop, const char *location, unsigned opening,
                            struct ow_ledger **out, struct ow_error *err);

/* Finishes the queued work, calls no more `done`, and ends this worker's life. Accepts NULL. */
void ow_ledger_close(struct ow_ledger *ledger);

enum { OW_LOCKS_MAX = 5 };

/* Keys, of 62 bits, for all that work may write or decide by. On PostgreSQL, transactions that
 * share none run side by side. Work with none has the whole ledger to itself, as all work has on
 * SQLite. */
struct ow_locks {
    size_t count;
    int64_t keys[OW_LOCKS_MAX];
};

/* What work says of itself beforehand; all of it is optional. It will first ask for the operation
 * with that serial, else for those with that id, which is borrowed until the work runs. */
struct ow_hint {
    int64_t serial;
    const char *id;
    struct ow_locks locks;
};

/* Work runs in the order in which it was queued, and so does `done`. But work that waits for
 * another process's lock is passed by work that shares no lock with it. A transaction that only
 * reads takes no lock, and one that changes nothing makes no fsync. */
void ow_ledger_run(struct ow_ledger *ledger, enum ow_access access, struct ow_hint hint,
                   ow_ledger_work *work, ow_ledger_done *done, void *context);

/* As ow_ledger_run(), but it blocks until the commit: for start-up and for tests. */
enum ow_code ow_ledger_run_now(struct ow_ledger *ledger, enum ow_access access,
                               ow_ledger_work *work, void *context, struct ow_error *err);

/* Takes `*operation`, which may be NULL and must be from a committed transaction. One with long
 * evidence, or whose verdict is still to come, is kept, so that the next load reads only what is
 * new. `ledger` may be NULL. */
void ow_ledger_recycle(struct ow_ledger *ledger, struct ow_operation **operation);

enum { OW_COMMIT_BOUNDS = 10 };
extern const uint64_t ow_commit_bounds_us[OW_COMMIT_BOUNDS];

struct ow_ledger_counts {
    uint64_t commits; /* That changed something. */
    uint64_t commit_us;
    uint64_t commits_within[OW_COMMIT_BOUNDS]; /* That took no longer than each bound. */
};

struct ow_ledger_counts ow_ledger_counts(const struct ow_ledger *ledger);
