/* The grammar of conditions in placeholders. */
#include <string.h>

#include "base/json.h"
#include "config/template.h"
#include "fixture.h"
#include "unit.h"

#define CONTENT \
    "{n: 12, s: '12', zero: 0, word: abc, empty: '', none: null, no: false, list: [a, 7], " \
    "big: 9007199254740993, date: '2026-03-04', 'a b': 1}"

static const struct ow_identity identity = {"local", "a1", "d", "i", "slug", "sha256:0"};

static char *in_json(const char *inside)
{
    return ow_format(HTTP("json: {a: \"{{%s}}\"}"), inside);
}

/* The route's request, or NULL. */
static json_t *render(const char *yaml, struct ow_values values, struct ow_error *err)
{
    struct ow_config *config = load(yaml);
    json_t *content = from_yaml(CONTENT);
    json_t *request = NULL;
    values.identity = &identity;
    values.content = content;
    (void)ow_template_render(first_intent(config)->steps->routes->call.request, &values, &request,
                             err);
    json_decref(content);
    ow_config_free(config);
    return request;
}

static void conditions_give_these_values(void **unused)
{
    static const struct {
        const char *inside, *expected; /* NULL: the key is left out. */
    } rows[] = {
        {"content.n == content.s", "true"},
        {"content.n | is content.s", "true"},
        {"content.n==12.0", "true"},
        {"content.big == 9007199254740992", "false"},
        {"content.big > 9007199254740992", "true"},
        {"content.no == false", "true"},
        {"content.x == content.y", "false"},
        {"content.x != 1", "true"},
        {"content.a b == 1", "true"},
        {"content.s > 9", "true"},
        {"content.n < 12", "false"},
        {"content.n <= 12", "true"},
        {"content.n >= -1.5", "true"},
        {"content.date < '2026-10-01'", "true"},
        {"content.x < 1 or content.x >= 1", "false"},
        {"'7' in content.list", "true"},
        {"'7' | within content.list", "true"},
        {"'bc' in content.word", "true"},
        {"content.empty in content.word", "false"},
        {"content.word not in ['a', 'b']", "true"},
        {"content.word in []", "false"},
        {"not content.empty and not content.none and not content.no and not content.x", "true"},
        {"not content.zero", "false"},
        {"not content.n == 1", "true"},
        {"true or false and false", "true"},
        {"(true or false) and false", "false"},
        {"content.n and content.word", "abc"},
        {"content.empty or content.word", "abc"},
        {"content.empty | or content.word", "''"},
        {"content.x or content.y?", NULL},
        {"'a' if content.empty else 'b'", "b"},
        {"content.empty | pick 'a' 'b'", "a"},
        {"1 if content.no else 2 if content.x else content.list", "[a, 7]"},
        {"content.n if content.no", NULL},
        {"content.x? if content.n else 1", NULL},
        {"('A' if content.n else 'B') | lower", "a"},
        {"content.word | replace 'a' ('x' if content.n else 'y')", "xbc"},
        {"content.no and content.word > 1", "false"},
        {"content.word | utc if content.no else 1", "1"},
    };
    (void)unused;
    for (size_t i = 0; i < OW_COUNT(rows); i++) {
        char *yaml = in_json(rows[i].inside);
        struct ow_error err;
        json_t *request = render(yaml, (struct ow_values){0}, &err);
        if (!request)
            fail_msg("%s: %s", rows[i].inside, err.message);
        assert_json(rows[i].inside,
                    ow_json_pointer(request, rows[i].expected ? "/json/a" : "/json"),
                    rows[i].expected ? rows[i].expected : "{}");
        json_decref(request);
        free(yaml);
    }
}

static void these_cannot_be_worked_out(void **unused)
{
    static const char *const rows[][2] = {
        {"content.word < 100", "content.word cannot be compared"},
        {"content.list > 1", "content.list cannot be compared"},
        {"content.x or content.y", "content.x or content.y is missing"},
        {"content.x if content.n else 1", "is missing"},
    };
    (void)unused;
    for (size_t i = 0; i < OW_COUNT(rows); i++) {
        char *yaml = in_json(rows[i][0]);
        struct ow_error err = {0};
        if (render(yaml, (struct ow_values){0}, &err) || !strstr(err.message, rows[i][1]))
            fail_msg("%s: got \"%s\"", rows[i][0], err.message);
        free(yaml);
    }
}

static void these_are_refused_on_loading(void **unused)
{
    static const char *const rows[][2] = {
        {"content.a = 1", "a condition has == !="},
        {"content.a == 1 && content.b", "a condition has == !="},
        {"1 < content.a < 3", "\"< 3}}\" cannot stand there"},
        {"content.a ==", "a value is missing"},
        {"not", "a value is missing"},
        {"1 if content.a else", "a value is missing"},
        {"(content.a or content.b", "a ( is not closed"},
        {"content.a in [draft]", "a list is written as in"},
        {"content.a == draft", "\"draft\""},
        {"content.a or contnet.b", "did you mean \"content.b\""},
        {"content.a or with.b", "only in a recipe"},
        {"((((((((((((((((((((((((((((((((1))))))))))))))))))))))))))))))))", "nested deeper"},
    };
    (void)unused;
    for (size_t i = 0; i < OW_COUNT(rows); i++) {
        char *yaml = in_json(rows[i][0]);
        assert_refused(rows[i][0], yaml, rows[i][1]);
        free(yaml);
    }
}

static void a_rehearsal_works_out_only_what_is_known(void **unused)
{
    const char *yaml = HTTP("json: \"{{'new' if last.id > content.n else 'old'}}\"");
    json_t *last = from_yaml("{id: 13}");
    struct ow_error err;
    json_t *early = render(yaml, (struct ow_values){.is_rehearsal = true}, &err);
    json_t *late = render(yaml, (struct ow_values){.is_rehearsal = true, .last = last}, &err);
    (void)unused;
    assert_json("early", json_object_get(early, "json"), OW_HARMLESS_WORD);
    assert_json("late", json_object_get(late, "json"), "new");
    json_decref(early);
    json_decref(late);
    json_decref(last);
}

static void a_recipes_own_values_can_be_compared(void **unused)
{
    write_file(
        "own.yaml",
        "with: {limit: {type: any}, flag: {}, token: {secret: true}}\n"
        "let: {word: '{{content.word}}'}\n"
        "intents: {i: {steps: [{name: s, routes: [{name: r, http: {url: 'http://h/', json: "
        "['{{content.n > with.limit}}', '{{not with.flag}}', \"{{let.word == 'abc'}}\"]}}]}]}}");
    struct ow_error err;
    json_t *request = render("destinations: {d: {recipe: own.yaml, with: {limit: 9}}}",
                             (struct ow_values){0}, &err);
    (void)unused;
    assert_json("own values", json_object_get(request, "json"), "[true, true, true]");
    json_decref(request);

    write_file("own.yaml", "with: {token: {secret: true}}\n"
                           "intents: {i: {steps: [{name: s, routes: [{name: r, http: "
                           "{url: 'http://h/', body: '{{content.a or with.token}}'}}]}]}}");
    assert_refused("a secret, which would enter the plan",
                   "destinations: {d: {recipe: own.yaml, with: {token: s3cret}}}",
                   "is a credential");
}

static void a_test_on_an_absent_value_is_left_out(void **unused)
{
    struct ow_config *config =
        load(LOOKUP("exec: {argv: [x]}, match: {/a: 1, /b: {not: '{{content.x?}}'}, "
                    "/c: {at_least: '{{content.x?}}'}, /d: {not: {at_most: 2}}}"));
    json_t *match = NULL;
    struct ow_error err;
    (void)unused;
    assert_int_equal(ow_template_render(first_intent(config)->steps->lookup->match,
                                        &(struct ow_values){0}, &match, &err),
                     OW_OK);
    assert_json("match", match, "{/a: 1, /d: {not: {at_most: 2}}}");
    json_decref(match);
    ow_config_free(config);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(conditions_give_these_values),
        cmocka_unit_test(these_cannot_be_worked_out),
        cmocka_unit_test(these_are_refused_on_loading),
        cmocka_unit_test(a_rehearsal_works_out_only_what_is_known),
        cmocka_unit_test(a_recipes_own_values_can_be_compared),
        cmocka_unit_test(a_test_on_an_absent_value_is_left_out),
    };
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
