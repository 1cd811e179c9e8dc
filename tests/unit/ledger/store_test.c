#include <stdio.h>

#include "ledger/database.h"
#include "ledger/fixture.h"

static const struct ow_entry resumed = {.kind = OW_ENTRY_RESUMED, .at = 2, .by = "local"};
static const struct ow_entry paused = {
    .kind = OW_ENTRY_PAUSED, .at = 2, .pause = OW_PAUSE_APPROVAL};
static const struct ow_entry completed = {.kind = OW_ENTRY_COMPLETED, .at = 100};
static const struct ow_entry abandoned = {
    .kind = OW_ENTRY_ENDED, .at = 200, .state = OW_STATE_ABANDONED, .by = "local"};

static void assert_same_evidence(const struct ow_operation *one, const struct ow_operation *other)
{
    json_t *lists[] = {ow_operation_evidence(one), ow_operation_evidence(other)};
    assert_true(json_equal(lists[0], lists[1]));
    json_decref(lists[0]);
    json_decref(lists[1]);
}

/* Stores `operation`, then appends `next` if there is one, and frees it. */
static void add(struct ow_store *store, struct ow_operation *operation, const struct ow_entry *next)
{
    struct ow_error err;
    ASSERT_OK(ow_store_insert(store, operation, json_null(), &err));
    if (next) {
        ow_operation_append(operation, next);
        ASSERT_OK(ow_store_append(store, operation, &err));
    }
    ow_operation_free(operation);
}

static void an_operation_reads_back_as_it_was_stored(void **state)
{
    struct ow_error err;
    struct ow_operation *stored = new_operation("it's \"é\"", "007", "v1");
    stored->driver = 42;
    stored->lease_end_at = 9000;
    json_t *content = json_pack("{s:f, s:s#}", "z", 0.1, "a", "x\0y", 3);
    struct ow_store *store = open_and_begin(*state);
    ASSERT_OK(ow_store_insert(store, stored, content, &err));
    commit_and_close(store);

    struct ow_operation *found = NULL;
    json_t *found_content = NULL;
    store = open_and_begin(*state);
    ASSERT_OK(ow_store_find(store, "another", stored->identity.id, &found, &err));
    assert_null(found);
    ASSERT_OK(ow_store_find(store, "local", stored->identity.id, &found, &err));
    ASSERT_OK(ow_store_content(store, found->serial, &found_content, &err));
    commit_and_close(store);

    assert_string_equal(found->identity.subject, "007");
    assert_int_equal(found->serial, stored->serial);
    assert_int_equal(found->driver, 42);
    assert_int_equal(found->lease_end_at, 9000);
    assert_same_evidence(found, stored);
    assert_true(json_equal(found_content, content));
    json_decref(found_content);
    json_decref(content);
    ow_operation_free(found);
    ow_operation_free(stored);
}

static void of_two_appends_to_the_same_record_only_the_first_lands(void **state)
{
    struct ow_error err;
    struct ow_operation *first = NULL;
    struct ow_operation *second = NULL;
    struct ow_store *store = open_and_begin(*state);
    add(store, new_operation("a", "", "v1"), NULL);
    ASSERT_OK(ow_store_load(store, 1, &first, &err));
    ASSERT_OK(ow_store_load(store, 1, &second, &err));
    ow_operation_append(first, &resumed);
    ow_operation_append(second, &completed);

    ASSERT_OK(ow_store_append(store, first, &err));
    ASSERT_OK(ow_store_end(store, &err));
    ASSERT_OK(ow_store_begin(store, OW_WRITES, &err));
    ow_store_append(store, second, &err);
    assert_int_equal(ow_store_end(store, &err), OW_UNAVAILABLE);
    assert_mentions(err.message, "changed meanwhile");
    ow_operation_free(second);
    ASSERT_OK(ow_store_begin(store, OW_READS, &err));
    ASSERT_OK(ow_store_load(store, 1, &second, &err));
    assert_same_evidence(second, first);
    commit_and_close(store);
    ow_operation_free(second);
    ow_operation_free(first);
}

static void a_record_that_lost_an_entry_is_not_believed(void **state)
{
    const struct fixture *fixture = *state;
    struct ow_error err;
    struct ow_store *store = open_and_begin(fixture);
    add(store, new_operation("a", "", "v1"), &resumed);
    commit_and_close(store);
    outside_sql(fixture->path, "DELETE FROM evidence WHERE entry LIKE '%resumed%'");

    struct ow_operation *operation = NULL;
    store = open_and_begin(fixture);
    assert_int_equal(ow_store_load(store, 1, &operation, &err), OW_UNAVAILABLE);
    assert_null(operation);
    assert_mentions(err.message, "damaged");
    commit_and_close(store);
}

enum { HISTORY = 1000 };

/* Serials 1 to 5 are the ones of interest. The many after them must cost a query nothing. */
static struct ow_store *store_with_history(const struct fixture *fixture)
{
    struct ow_store *store = open_and_begin(fixture);
    add(store, new_operation("1", "", "v1"), &completed);
    add(store, new_operation("2", "", "v1"), NULL);
    add(store, new_operation("3", "rare", "v1"), &abandoned);
    add(store, new_operation("4", "rare", "v2"), &completed);
    add(store, new_operation("5", "busy", "v2"), &paused);
    for (int i = 0; i < 2 * HISTORY; i++) {
        char id[32];
        snprintf(id, sizeof id, "old-%d", i);
        add(store, new_operation(id, i % 2 ? "busy" : "", "v1"),
            &(struct ow_entry){.kind = OW_ENTRY_COMPLETED, .at = 50});
    }
    struct ow_error err;
    ASSERT_OK(ow_store_end(store, &err));
    outside_sql(fixture->path, "VACUUM"); /* PostgreSQL's indexes keep dead rows until then. */
    ASSERT_OK(ow_store_begin(store, OW_WRITES, &err));
    steps_taken(store);
    return store;
}

#define OF(name) .destination = "blog", .intent = "publish", .subject = (name)

static void selections_find_their_rows_without_reading_the_history(void **state)
{
    static const struct {
        const char *name;
        struct ow_selection selection;
        const char *want;
    } rows[] = {
        {"a repeat, open or just closed", {OF(""), .version = "v1", .open_since_at = 100}, "2 1"},
        {"a repeat outside the window", {OF(""), .version = "v1", .open_since_at = 101}, "2"},
        {"other content is no repeat", {OF(""), .version = "v2", .open_since_at = 1}, ""},
        {"abandoned is unsettled", {OF("rare"), .marks = OW_MARK_UNSETTLED}, "3"},
        {"unsettled in a long history", {OF("busy"), .marks = OW_MARK_UNSETTLED}, "5"},
        {"the newest occupant", {OF("rare"), .marks = OW_MARK_OCCUPIES, .limit = 1}, "4"},
        {"the newest of many", {OF("busy"), .caller = "local", .limit = 1}, "2005"},
        {"all marks must hold", {OF("rare"), .marks = OW_MARK_OCCUPIES | OW_MARK_SENT}, ""},
        {"after a serial", {OF("busy"), .after_serial = 2003}, "2005"},
        {"before a serial", {OF("busy"), .before_serial = 8}, "7 5"},
        {"a subject alone", {.subject = "rare"}, "4 3"},
        {"another destination", {.destination = "shop", .subject = "rare"}, ""},
        {"another intent", {.intent = "delete", .subject = "rare"}, ""},
        {"another caller", {.caller = "bot", .subject = "rare"}, ""},
        {"what is open", {.marks = OW_MARK_OPEN}, "5 2"},
        {"what needs an operator", {.marks = OW_MARK_NEEDS_OPERATOR}, "5"},
        {"a common state", {.states = 1 << OW_STATE_SAVED, .before_serial = 6}, "4 1"},
        {"a page of everything", {.before_serial = 1000, .limit = 2}, "999 998"},
    };
    struct ow_error err;
    struct ow_store *store = store_with_history(*state);
    for (size_t i = 0; i < OW_COUNT(rows); i++) {
        struct ow_serials got;
        ASSERT_OK(ow_store_select(store, &rows[i].selection, &got, &err));
        assert_serials(rows[i].name, got, rows[i].want);
        if (steps_taken(store) >= HISTORY)
            fail_msg("%s: it read the history", rows[i].name);
    }
    commit_and_close(store);
}

static void the_census_and_orphans_read_only_what_is_open(void **state)
{
    struct ow_error err;
    json_t *census = NULL;
    struct ow_serials orphans;
    struct ow_store *store = store_with_history(*state);
    ASSERT_OK(ow_store_census(store, &census, &err));
    ASSERT_OK(ow_store_orphans(store, 0, &orphans, &err));
    assert_in_range(steps_taken(store), 1, HISTORY);
    commit_and_close(store);

    assert_serials("running, not paused", orphans, "2");
    json_t *want = json_pack("{s{sisi} si si}", "open", "awaiting_approval", 1, "queued", 1,
                             "need_operator", 1, "duplicated", 0);
    assert_int_equal(json_object_size(census), 1);
    assert_true(json_equal(json_object_iter_value(json_object_iter(census)), want));
    json_decref(want);
    json_decref(census);
}

static void an_orphan_has_no_living_driver_or_no_lease(void **state)
{
    struct ow_error err;
    struct ow_store *store = open_and_begin(*state);
    int64_t self = ow_store_worker(store);
    const struct {
        const char *id;
        int64_t driver;
        int64_t lease_end_at;
    } rows[] = {
        {"driven", self, 500}, {"lapsed", self, 499}, {"dead", self + 1, 500}, {"none", 0, 500}};
    for (size_t i = 0; i < OW_COUNT(rows); i++) {
        struct ow_operation *operation = new_operation(rows[i].id, "", "v1");
        operation->driver = rows[i].driver;
        operation->lease_end_at = rows[i].lease_end_at;
        add(store, operation, NULL);
    }
    struct ow_serials orphans;
    ASSERT_OK(ow_store_orphans(store, 500, &orphans, &err));
    assert_serials("orphans", orphans, "2 3 4");
    commit_and_close(store);
}

static bool stands(struct ow_store *store, const struct ow_denial *denial)
{
    struct ow_error err;
    json_t *standing = NULL;
    ASSERT_OK(ow_store_denials_of(store, denial, &standing, &err));
    bool found = json_integer_value(json_object_get(json_array_get(standing, 0), "position")) == 1;
    json_decref(standing);
    return found;
}

static void a_denial_stands_in_its_scope_until_it_is_lifted(void **state)
{
    const struct ow_denial denial = {"blog", "publish", "save", "api", "post", 1};
    const struct ow_denial other = {"blog", "publish", "save", "api", "", 1};
    struct ow_error err;
    struct ow_store *store = open_and_begin(*state);
    int64_t before = ow_store_changes(store);
    ASSERT_OK(ow_store_set_denial(store, &denial, true, &err));
    ASSERT_OK(ow_store_set_denial(store, &denial, true, &err));
    ASSERT_OK(ow_store_set_denial(store, &other, false, &err));
    assert_int_equal(ow_store_changes(store) - before, 1);
    assert_true(stands(store, &denial));
    assert_false(stands(store, &other));
    ASSERT_OK(ow_store_set_denial(store, &denial, false, &err));
    assert_false(stands(store, &denial));
    commit_and_close(store);
}

static void subjects_and_targets_keep_their_latest_value(void **state)
{
    const struct ow_subject subject = {"blog", "publish", "post"};
    struct ow_error err;
    json_t *memory = NULL;
    json_t *found = NULL;
    char *target = NULL;
    struct ow_store *store = open_and_begin(*state);
    int64_t before = ow_store_changes(store);
    ASSERT_OK(ow_store_target(store, "blog", &target, &err));
    assert_null(target);
    ASSERT_OK(ow_store_subject(store, &subject, &memory, &err));
    ASSERT_OK(ow_store_set_subject(store, &subject, memory, &err));
    ASSERT_OK(ow_store_set_target(store, "blog", "staging", true, &err));
    assert_int_equal(json_object_set_new(memory, "id", json_integer(12)), 0);
    for (int repeat = 0; repeat < 2; repeat++) {
        ASSERT_OK(ow_store_set_subject(store, &subject, memory, &err));
        assert_int_equal(ow_store_changes(store) - before, 3);
    }
    ASSERT_OK(ow_store_set_target(store, "blog", "live", false, &err));
    ASSERT_OK(ow_store_subject(store, &subject, &found, &err));
    ASSERT_OK(ow_store_target(store, "blog", &target, &err));
    commit_and_close(store);
    assert_true(json_equal(found, memory));
    assert_string_equal(target, "live");
    store = open_and_begin(*state);
    /* PostgreSQL's word on it comes only with the commit. */
    (void)ow_store_set_target(store, "blog", "other", true, &err);
    assert_int_not_equal(ow_store_end(store, &err), OW_OK);
    ow_store_close(store);
    free(target);
    json_decref(found);
    json_decref(memory);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(an_operation_reads_back_as_it_was_stored),
        FIXTURE_TEST(of_two_appends_to_the_same_record_only_the_first_lands),
        FIXTURE_TEST(a_record_that_lost_an_entry_is_not_believed),
        FIXTURE_TEST(selections_find_their_rows_without_reading_the_history),
        FIXTURE_TEST(the_census_and_orphans_read_only_what_is_open),
        FIXTURE_TEST(an_orphan_has_no_living_driver_or_no_lease),
        FIXTURE_TEST(a_denial_stands_in_its_scope_until_it_is_lifted),
        FIXTURE_TEST(subjects_and_targets_keep_their_latest_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
