/* Making a ledger, and meeting files and disks that are not what they should be. */
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/file.h"
#include "ledger/fixture.h"

static void write_text(const struct fixture *fixture, const char *text)
{
    struct ow_error err;
    ASSERT_OK(ow_file_write(fixture->path, text, strlen(text), 0644, &err));
}

static struct ow_hex digest_of(const char *path)
{
    static char bytes[1 << 18];
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    size_t length = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    assert_true(length < sizeof bytes);
    return ow_sha256(bytes, length);
}

static void assert_private(const char *path)
{
    static const char *const suffixes[] = {"", "-wal", "-shm", ".lock"};
    for (size_t i = 0; i < OW_COUNT(suffixes); i++) {
        char *name = ow_format("%s%s", path, suffixes[i]);
        struct stat status;
        if (stat(name, &status) != 0 || (status.st_mode & 0777) != 0600)
            fail_msg("%s is missing, or is not private", name);
        free(name);
    }
}

static void assert_refused(const struct fixture *fixture, const char *location, enum ow_code code,
                           const char *words)
{
    struct ow_error err = {0};
    struct ow_ledger *ledger = NULL;
    ow_ledger_open(fixture->loop, location, OW_OPEN_OR_MAKE, &ledger, &err);
    assert_mentions(err.message, words);
    assert_int_equal(err.code, code);
    assert_null(ledger);
}

static void a_new_ledger_is_private_and_gets_its_folder(void **state)
{
    struct fixture nested = *(struct fixture *)*state;
    nested.path = ow_format("%s/a/b?/ledger.db", nested.folder);
    struct ow_ledger *ledger = open_ledger(&nested);
    assert_private(nested.path);
    ow_ledger_close(ledger);
    free(nested.path);
}

static void an_empty_file_becomes_a_private_ledger(void **state)
{
    const struct fixture *fixture = *state;
    write_text(fixture, "");
    struct ow_ledger *ledger = open_ledger(fixture);
    assert_private(fixture->path);
    ow_ledger_close(ledger);
}

static void make_note(const struct fixture *fixture)
{
    write_text(fixture, "Buy milk.\n");
}

static void make_blank_line(const struct fixture *fixture)
{
    write_text(fixture, "\n");
}

static void make_foreign(const struct fixture *fixture)
{
    outside_sql(fixture->path, "CREATE TABLE bookmark (url)");
}

static void make_newer(const struct fixture *fixture)
{
    ow_ledger_close(open_ledger(fixture));
    outside_sql(fixture->path, "PRAGMA user_version = 1000");
}

static void make_truncated(const struct fixture *fixture)
{
    ow_ledger_close(open_ledger(fixture));
    assert_int_equal(truncate(fixture->path, 6000), 0);
}

static void a_file_that_cannot_be_used_is_named_and_left_untouched(void **state)
{
    static const struct {
        void (*make)(const struct fixture *);
        enum ow_code code;
        const char *words;
    } rows[] = {
        {make_note, OW_INVALID, "is not a ledger"},
        {make_blank_line, OW_INVALID, "is not a ledger"},
        {make_foreign, OW_INVALID, "another program's database"},
        {make_newer, OW_INVALID, "upgrade onceward"},
        {make_truncated, OW_UNAVAILABLE, "is damaged"},
    };
    const struct fixture *fixture = *state;
    for (size_t i = 0; i < OW_COUNT(rows); i++) {
        rows[i].make(fixture);
        struct ow_hex before = digest_of(fixture->path);
        assert_refused(fixture, fixture->path, rows[i].code, rows[i].words);
        assert_string_equal(digest_of(fixture->path).text, before.text);
        assert_int_equal(unlink(fixture->path), 0);
    }
}

static void a_place_that_is_no_file_is_refused(void **state)
{
    const struct fixture *fixture = *state;
    assert_refused(fixture, fixture->folder, OW_INVALID, "is a folder");
    assert_refused(fixture, "", OW_INVALID, "is empty");
    assert_refused(fixture, "mysql:///ledger", OW_INVALID, "begins with postgresql://");
    assert_int_equal(mkfifo(fixture->path, 0600), 0);
    assert_refused(fixture, fixture->path, OW_INVALID, "is not a ledger");
}

static int open_without_rights(const struct fixture *fixture)
{
    enum { NOBODY = 65534 }; /* No mode binds root. */
    assert_true(getuid() != 0 || setuid(NOBODY) == 0);
    assert_refused(fixture, fixture->path, OW_UNAVAILABLE, "is read-only");
    return 0;
}

static void a_read_only_ledger_is_refused(void **state)
{
    const struct fixture *fixture = *state;
    ow_ledger_close(open_ledger(fixture));
    assert_int_equal(chmod(fixture->folder, 0755), 0);
    assert_int_equal(chmod(fixture->path, 0444), 0);
    assert_int_equal(await_child(start_child(open_without_rights, fixture)), 0);
}

static void limit_files_to(rlim_t bytes)
{
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    limit.rlim_cur = bytes < limit.rlim_max ? bytes : limit.rlim_max;
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &limit), 0);
}

static int fill_the_disk(const struct fixture *fixture)
{
    struct ow_error err;
    limit_files_to(0);
    assert_refused(fixture, fixture->path, OW_UNAVAILABLE, "disk is full");
    limit_files_to(RLIM_INFINITY);

    struct ow_ledger *ledger = open_ledger(fixture);
    ASSERT_OK(ow_ledger_run_now(ledger, OW_WRITES, insert_id, "before", &err));
    limit_files_to(0);
    assert_int_equal(ow_ledger_run_now(ledger, OW_WRITES, insert_id, "during", &err),
                     OW_UNAVAILABLE);
    assert_mentions(err.message, "disk is full");
    limit_files_to(RLIM_INFINITY);
    ASSERT_OK(ow_ledger_run_now(ledger, OW_WRITES, insert_id, "after", &err));
    limit_files_to(0);
    ow_ledger_close(ledger);
    return 0;
}

static void a_full_disk_loses_nothing_and_passes(void **state)
{
    assert_int_equal(await_child(start_child(fill_the_disk, *state)), 0);
    assert_true(ledger_has(*state, "before"));
    assert_false(ledger_has(*state, "during"));
    assert_true(ledger_has(*state, "after"));
}

static void nothing_is_written_once_the_file_is_migrated_or_deleted(void **state)
{
    const struct fixture *fixture = *state;
    struct ow_error err;
    struct ow_ledger *ledger = open_ledger(fixture);
    outside_sql(fixture->path, "PRAGMA user_version = 1000");
    assert_int_equal(ow_ledger_run_now(ledger, OW_WRITES, insert_id, "a", &err), OW_UNAVAILABLE);
    assert_mentions(err.message, "upgrade onceward");
    assert_int_equal(unlink(fixture->path), 0);
    assert_int_equal(ow_ledger_run_now(ledger, OW_WRITES, insert_id, "a", &err), OW_UNAVAILABLE);
    assert_mentions(err.message, "moved or deleted");
    ow_ledger_close(ledger);
}

static int write_and_die(const struct fixture *fixture)
{
    struct ow_error err;
    ASSERT_OK(ow_ledger_run_now(open_ledger(fixture), OW_WRITES, insert_id, "a", &err));
    return raise(SIGKILL);
}

static void a_commit_outlives_its_process_and_a_reader_writes_nothing(void **state)
{
    const struct fixture *fixture = *state;
    assert_int_equal(await_child(start_child(write_and_die, fixture)), -SIGKILL);
    struct ow_hex before = digest_of(fixture->path);
    assert_true(ledger_has(fixture, "a"));
    assert_string_equal(digest_of(fixture->path).text, before.text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_new_ledger_is_private_and_gets_its_folder),
        FIXTURE_TEST(an_empty_file_becomes_a_private_ledger),
        FIXTURE_TEST(a_file_that_cannot_be_used_is_named_and_left_untouched),
        FIXTURE_TEST(a_place_that_is_no_file_is_refused),
        FIXTURE_TEST(a_read_only_ledger_is_refused),
        FIXTURE_TEST(a_full_disk_loses_nothing_and_passes),
        FIXTURE_TEST(nothing_is_written_once_the_file_is_migrated_or_deleted),
        FIXTURE_TEST(a_commit_outlives_its_process_and_a_reader_writes_nothing),
    };
    umask(0);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
