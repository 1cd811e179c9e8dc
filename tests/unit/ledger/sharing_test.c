/* The locks by which several processes share one file. */
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ledger/fixture.h"
#include "ledger/sqlite/connection.h"

static int drive_and_stop_with_the_lock(const struct fixture *fixture)
{
    struct ow_error err;
    struct ow_store *store = open_and_begin(fixture);
    struct ow_operation *operation = new_operation("driven", "", "v1");
    operation->driver = ow_store_worker(store);
    ASSERT_OK(ow_store_insert(store, operation, json_null(), &err));
    ASSERT_OK(ow_store_end(store, &err));
    ASSERT_OK(ow_store_begin(store, OW_WRITES, &err));
    ASSERT_OK(insert_id(store, "uncommitted", &err));
    return raise(SIGSTOP);
}

static void a_stopped_worker_keeps_its_life_and_lock_until_it_dies(void **state)
{
    const struct fixture *fixture = *state;
    struct ow_error err;
    int status = 0;
    pid_t child = start_child(drive_and_stop_with_the_lock, fixture);
    assert_true(waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status));
    int64_t worker = outside_sql(fixture->path, "SELECT driver FROM operation");
    assert_in_range(worker, 1, (INT64_C(1) << 53) - 1);

    struct ow_store *store = NULL;
    ASSERT_OK(ow_store_open(fixture->path, OW_OPEN_OR_MAKE, &store, &err));
    assert_true(ow_store_worker_lives(store, worker));
    assert_true(ledger_has(fixture, "driven"));
    assert_int_equal(ow_lock_take(ow_sqlite_of(store)->lock, 5, &err), OW_UNAVAILABLE);
    assert_mentions(err.message, "is locked");

    kill(child, SIGKILL);
    await_child(child);
    assert_false(ow_store_worker_lives(store, worker));
    ASSERT_OK(ow_store_begin(store, OW_WRITES, &err));
    commit_and_close(store);
    assert_false(ledger_has(fixture, "uncommitted"));
}

static void a_link_and_a_relative_path_find_the_same_lock(void **state)
{
    const struct fixture *fixture = *state;
    struct ow_error err;
    struct ow_store *linked = NULL;
    char *start = getcwd(NULL, 0);
    assert_int_equal(chdir(fixture->folder), 0);
    assert_int_equal(symlink("ledger.db", ":memory:"), 0);
    ASSERT_OK(ow_store_open(":memory:", OW_OPEN_OR_MAKE, &linked, &err));
    assert_int_equal(chdir(start), 0);
    free(start);

    struct ow_store *direct = open_and_begin(fixture);
    int64_t worker = ow_store_worker(direct);
    assert_true(ow_store_worker_lives(linked, worker));
    assert_int_equal(ow_lock_take(ow_sqlite_of(linked)->lock, 0, &err), OW_UNAVAILABLE);
    commit_and_close(direct);
    assert_false(ow_store_worker_lives(linked, worker));
    ow_store_close(linked);
}

static void a_writer_yields_to_one_that_waits_but_not_for_ever(void **state)
{
    const struct fixture *fixture = *state;
    struct ow_error err;
    struct ow_lock *lock = NULL;
    ASSERT_OK(ow_lock_open(fixture->path, &lock, &err));
    char *path = ow_format("%s.lock", fixture->path);
    int waiter = open(path, O_RDWR);
    assert_int_equal(fcntl(waiter, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK, .l_len = 1}), 0);

    assert_int_equal(ow_lock_take(lock, 5, &err), OW_UNAVAILABLE);
    ASSERT_OK(ow_lock_take(lock, OW_LOCK_PATIENCE_MS, &err));
    close(waiter);
    free(path);
    ow_lock_close(lock);
}

/* SQLite's methods for the main file, to which only a checkpoint writes. */
struct watch {
    sqlite3_io_methods methods;
    const sqlite3_io_methods *real;
    struct ow_lock *rival;
    size_t writes;
    size_t intrusions;
};

static int write_while_a_rival_tries(sqlite3_file *file, const void *bytes, int count,
                                     sqlite3_int64 offset)
{
    struct watch *watch = (struct watch *)file->pMethods;
    struct ow_error err;
    if (watch->writes++ == 0 && ow_lock_take(watch->rival, 0, &err) == OW_OK) {
        watch->intrusions++;
        ow_lock_release(watch->rival);
    }
    return watch->real->xWrite(file, bytes, count, offset);
}

/* A commit by a rival in the middle of a checkpoint is what makes SQLite lose rows. */
static void no_rival_can_write_during_a_checkpoint(void **state)
{
    const struct fixture *fixture = *state;
    struct ow_error err;
    sqlite3_file *file = NULL;
    struct ow_store *store = open_and_begin(fixture);
    sqlite3_file_control(ow_sqlite_of(store)->database, "main", SQLITE_FCNTL_FILE_POINTER,
                         (void *)&file);
    struct watch watch = {.methods = *file->pMethods, .real = file->pMethods};
    watch.methods.xWrite = write_while_a_rival_tries;
    file->pMethods = &watch.methods;
    ASSERT_OK(ow_lock_open(fixture->path, &watch.rival, &err));

    sqlite3_wal_autocheckpoint(ow_sqlite_of(store)->database, 1);
    ASSERT_OK(insert_id(store, "folded in by its commit", &err));
    ASSERT_OK(ow_store_end(store, &err));
    assert_true(watch.writes > 0);

    watch.writes = 0;
    sqlite3_wal_autocheckpoint(ow_sqlite_of(store)->database, 0);
    ASSERT_OK(ow_store_begin(store, OW_WRITES, &err));
    ASSERT_OK(insert_id(store, "folded in by the close", &err));
    commit_and_close(store);
    assert_true(watch.writes > 0);
    assert_int_equal(watch.intrusions, 0);
    ow_lock_close(watch.rival);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_stopped_worker_keeps_its_life_and_lock_until_it_dies),
        FIXTURE_TEST(a_link_and_a_relative_path_find_the_same_lock),
        FIXTURE_TEST(a_writer_yields_to_one_that_waits_but_not_for_ever),
        FIXTURE_TEST(no_rival_can_write_during_a_checkpoint),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
