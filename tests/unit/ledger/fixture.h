/* A folder, a ledger, and operations to put there. The ledger is a file in that folder, or is in
 * the database at $ONCEWARD_TEST_POSTGRES, which each test empties. */
#pragma once

#include <sys/types.h>

#include "ledger/ledger.h"
#include "unit.h"

struct fixture {
    char *folder;
    char *path; /* Of the ledger, or its URL. */
    struct event_base *loop;
};

int fixture_setup(void **state);
int fixture_teardown(void **state);
#define FIXTURE_TEST(test) cmocka_unit_test_setup_teardown(test, fixture_setup, fixture_teardown)

/* Evaluates `call`, which reports to the `err` in scope, and fails the test with that message. */
#define ASSERT_OK(call) \
    do { \
        if ((call) != OW_OK) \
            fail_msg("%s", err.message); \
    } while (0)

void assert_mentions(const char *message, const char *words);

/* Both take `serials`, and spell them as "4 1". The caller frees the text. */
char *spell_serials(struct ow_serials serials);
void assert_serials(const char *name, struct ow_serials serials, const char *want);

struct ow_ledger *open_ledger(const struct fixture *fixture);

/* A store inside a transaction that writes; commit_and_close() ends both. */
struct ow_store *open_and_begin(const struct fixture *fixture);
void commit_and_close(struct ow_store *store);

/* Accepted, and not yet stored. */
struct ow_operation *new_operation(const char *id, const char *subject, const char *version);

/* Work whose context is an id. */
ow_ledger_work insert_id;

/* Through a connection of its own. */
bool ledger_has(const struct fixture *fixture, const char *id);

/* Runs SQL as another program would. Returns the first value of its last row, or 0. */
int64_t outside_sql(const char *path, const char *sql);

/* The effort of the database since the last call: steps in SQLite, rows read in PostgreSQL. */
int steps_taken(struct ow_store *store);

/* Runs `body` in a child, which exits with what it returns. No ledger may be open. */
pid_t start_child(int (*body)(const struct fixture *), const struct fixture *fixture);
int await_child(pid_t child);
