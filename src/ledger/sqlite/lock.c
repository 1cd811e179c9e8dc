#include "ledger/sqlite/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/platform.h"

enum {
    TURN_BYTE = 0,
    VOUCHING_BYTE = 1,
    FIRST_WORKER = 2,
    WORKER_BITS = 52, /* So that an id is exact in any reader of JSON. */
    /* The turn is a courtesy: a process that was stopped while it held it must not block all. */
    TURN_PATIENCE_US = 100000,
    NAP_US_MIN = 50,
    NAP_US_MAX = 2000,
};

struct ow_lock {
    char *path;
    int descriptor;
    int64_t worker;
};

static bool begin_life(struct ow_lock *lock)
{
    uint64_t random = 0;
    if (getentropy(&random, sizeof random) != 0)
        return false;
    lock->worker = FIRST_WORKER + (int64_t)(random >> (64 - WORKER_BITS));
    return ow_byte_lock(lock->descriptor, lock->worker, F_WRLCK);
}

enum ow_code ow_lock_open(const char *ledger_path, struct ow_lock **out, struct ow_error *err)
{
    struct ow_lock *lock = ow_alloc(1, sizeof *lock);
    lock->path = ow_format("%s.lock", ledger_path);
    lock->descriptor = open(lock->path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (lock->descriptor >= 0 && begin_life(lock)) {
        *out = lock;
        return OW_OK;
    }
    ow_fail(err, OW_UNAVAILABLE,
            "cannot use the ledger's lock %s: %s; keep the ledger in a local folder that you may "
            "write to",
            lock->path, strerror(errno));
    ow_lock_close(lock);
    *out = NULL;
    return err->code;
}

void ow_lock_close(struct ow_lock *lock)
{
    if (!lock)
        return;
    if (lock->descriptor >= 0) {
        /* A child that has not yet reached its exec would keep the life going. */
        ow_byte_lock(lock->descriptor, lock->worker, F_UNLCK);
        close(lock->descriptor);
    }
    free(lock->path);
    free(lock);
}

/* It polls, because the kernel offers no wait for a lock that has a time-out. */
enum ow_code ow_lock_take(struct ow_lock *lock, int64_t patience_ms, struct ow_error *err)
{
    bool has_turn = false;
    int failure = EWOULDBLOCK;
    for (int64_t waited_us = 0; waited_us <= patience_ms * 1000;) {
        has_turn = has_turn || ow_byte_lock(lock->descriptor, TURN_BYTE, F_WRLCK);
        if (has_turn || waited_us >= TURN_PATIENCE_US)
            failure = flock(lock->descriptor, LOCK_EX | LOCK_NB) == 0 ? 0 : errno;
        if (failure != EWOULDBLOCK)
            break;
        int64_t nap_us = ow_earlier(NAP_US_MIN + waited_us / 4, NAP_US_MAX);
        nanosleep(&(struct timespec){.tv_nsec = nap_us * 1000}, NULL);
        waited_us += nap_us;
    }
    if (has_turn)
        ow_byte_lock(lock->descriptor, TURN_BYTE, F_UNLCK);
    if (failure == EWOULDBLOCK)
        return ow_fail(err, OW_UNAVAILABLE,
                       "the ledger is locked: another process has held %s for %s; if it is "
                       "stopped, continue it or end it",
                       lock->path, ow_duration_format(patience_ms).text);
    if (failure)
        return ow_fail(err, OW_UNAVAILABLE, "cannot lock %s: %s; keep the ledger on a local disk",
                       lock->path, strerror(failure));
    return OW_OK;
}

void ow_lock_release(struct ow_lock *lock)
{
    flock(lock->descriptor, LOCK_UN);
}

int64_t ow_lock_worker(const struct ow_lock *lock)
{
    return lock->worker;
}

bool ow_lock_worker_lives(const struct ow_lock *lock, int64_t worker)
{
    if (worker < FIRST_WORKER)
        return false;
    /* With no answer, it counts as alive: its lease still runs out. */
    return worker == lock->worker || ow_bytes_are_locked(lock->descriptor, worker, 1) != 0;
}

bool ow_lock_others_live(const struct ow_lock *lock)
{
    return ow_bytes_are_locked(lock->descriptor, FIRST_WORKER, 0) != 0;
}

void ow_lock_vouch(struct ow_lock *lock, bool vouches)
{
    ow_byte_lock(lock->descriptor, VOUCHING_BYTE, vouches ? F_RDLCK : F_UNLCK);
}

bool ow_lock_others_vouch(const struct ow_lock *lock)
{
    return ow_bytes_are_locked(lock->descriptor, VOUCHING_BYTE, 1) > 0;
}
