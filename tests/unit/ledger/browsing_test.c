#include <stdio.h>

#include "ledger/database.h"
#include "ledger/fixture.h"

enum { HISTORY = 4000, MIXED = 300 };

static const char *const callers[] = {"local", "bot", "editor"};
static const char *const destinations[] = {"blog", "blog-2", "shop"};
static const char *const intents[] = {"pay", "payout"};
static const struct ow_entry outcomes[] = {
    {.kind = OW_ENTRY_COMPLETED, .at = 2},
    {.kind = OW_ENTRY_ENDED, .at = 2, .state = OW_STATE_DENIED},
    {.kind = OW_ENTRY_ENDED, .at = 2, .state = OW_STATE_CANCELLED},
    {.kind = OW_ENTRY_PAUSED, .at = 2, .pause = OW_PAUSE_APPROVAL},
    {.kind = OW_ENTRY_RESUMED, .at = 2},
};

static void add(struct ow_store *store, struct ow_identity identity, const struct ow_entry *outcome)
{
    struct ow_error err;
    identity.version = "v1";
    struct ow_operation *operation = ow_operation_new(&identity);
    ow_operation_append(operation, &(struct ow_entry){.kind = OW_ENTRY_ACCEPTED, .plan = "p"});
    ow_operation_append(operation, outcome);
    ASSERT_OK(ow_store_insert(store, operation, json_null(), &err));
    ow_operation_free(operation);
}

static size_t draw(unsigned *seed, size_t count)
{
    return (size_t)rand_r(seed) % count;
}

#define ANY(seed, list) ((list)[draw(seed, OW_COUNT(list))])
#define ANY_OR_NONE(seed, list) (draw(seed, 2) ? ANY(seed, list) : NULL)

static void browsing_finds_what_reading_every_row_finds(void **state)
{
    struct ow_error err;
    struct ow_store *store = open_and_begin(*state);
    unsigned seed = 1;
    for (int i = 0; i < MIXED; i++) {
        char id[16];
        snprintf(id, sizeof id, "op-%d", i);
        struct ow_identity identity = {.caller = ANY(&seed, callers), .id = id, .subject = ""};
        identity.destination = ANY(&seed, destinations);
        identity.intent = ANY(&seed, intents);
        add(store, identity, &ANY(&seed, outcomes));
    }
    size_t rows_found = 0;
    for (int i = 0; i < MIXED; i++) {
        struct ow_selection selection = {.limit = 1 + draw(&seed, 20)};
        selection.caller = ANY_OR_NONE(&seed, callers);
        selection.destination = ANY_OR_NONE(&seed, destinations);
        selection.intent = ANY_OR_NONE(&seed, intents);
        selection.states = draw(&seed, 2) ? (unsigned)draw(&seed, 1U << OW_STATE_COUNT) : 0;
        selection.before_serial = (int64_t)draw(&seed, MIXED);
        struct ow_serials want;
        struct ow_serials got;
        ASSERT_OK(ow_store_select(store, &selection, &want, &err));
        ASSERT_OK(ow_store_browse(store, &selection, &got, &err));
        rows_found += want.count;
        char *wanted = spell_serials(want);
        assert_serials("browsing", got, wanted);
        free(wanted);
    }
    assert_true(rows_found > MIXED);
    commit_and_close(store);
}

/* Serials 1 to 4 are rare, and the many after them are all alike. */
static struct ow_store *store_with_history(const struct fixture *fixture)
{
    struct ow_store *store = open_and_begin(fixture);
    add(store, (struct ow_identity){"editor", "a", "blog", "pay", "émile", NULL}, &outcomes[0]);
    add(store, (struct ow_identity){"bot", "old", "shop", "pay", "", NULL}, &outcomes[3]);
    add(store, (struct ow_identity){"bot", "émile-1", "blog", "payout", "émile", NULL},
        &outcomes[1]);
    add(store, (struct ow_identity){"editor", "b", "blog", "pay", "", NULL}, &outcomes[3]);
    for (int i = 0; i < HISTORY; i++) {
        char id[16];
        snprintf(id, sizeof id, "old-%d", i);
        add(store, (struct ow_identity){"bot", id, "blog", "pay", "", NULL}, &outcomes[0]);
    }
    steps_taken(store);
    return store;
}

static void a_rare_filter_does_not_read_the_history(void **state)
{
    static const struct {
        struct ow_selection selection;
        const char *want;
    } rows[] = {
        {{.caller = "editor", .limit = 9}, "4 1"},
        {{.destination = "shop", .limit = 9}, "2"},
        {{.intent = "payout", .limit = 9}, "3"},
        {{.caller = "bot", .states = 1 << OW_STATE_DENIED, .limit = 9}, "3"},
        {{.states = 1 << OW_STATE_CONFIRMED, .limit = 9}, ""},
        {{.destination = "blog", .limit = 2}, "4004 4003"},
    };
    struct ow_error err;
    struct ow_serials got;
    struct ow_store *store = store_with_history(*state);
    for (size_t i = 0; i < OW_COUNT(rows); i++) {
        ASSERT_OK(ow_store_browse(store, &rows[i].selection, &got, &err));
        assert_serials("a rare filter", got, rows[i].want);
        assert_in_range(steps_taken(store), 1, HISTORY);
    }
    ASSERT_OK(ow_store_inbox(store, NULL, &got, &err));
    assert_serials("the whole inbox", got, "2 4");
    ASSERT_OK(ow_store_inbox(store, "editor", &got, &err));
    assert_serials("one caller's inbox", got, "4");
    assert_in_range(steps_taken(store), 1, HISTORY);
    commit_and_close(store);
}

static void a_search_takes_beginnings_and_says_when_it_stopped_short(void **state)
{
    static const struct {
        const char *prefix;
        struct ow_selection selection;
        const char *want;
        bool is_partial;
    } rows[] = {
        {"ém", {.limit = 9}, "3 1", false},
        {"ém", {.caller = "editor", .limit = 9}, "1", false},
        {"%", {.limit = 9}, "", false},
        {"old-399", {.limit = 2}, "4004 4003", false},
        {"old", {.destination = "shop", .limit = 9}, "2", true},
    };
    struct ow_error err;
    struct ow_store *store = store_with_history(*state);
    for (size_t i = 0; i < OW_COUNT(rows); i++) {
        struct ow_serials got;
        bool is_partial = false;
        ASSERT_OK(
            ow_store_search(store, &rows[i].selection, rows[i].prefix, &got, &is_partial, &err));
        assert_serials(rows[i].prefix, got, rows[i].want);
        assert_int_equal(is_partial, rows[i].is_partial);
    }
    commit_and_close(store);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(browsing_finds_what_reading_every_row_finds),
        FIXTURE_TEST(a_rare_filter_does_not_read_the_history),
        FIXTURE_TEST(a_search_takes_beginnings_and_says_when_it_stopped_short),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
