#include "config/template.h"

#include <string.h>

#include "base/json.h"
#include "fixture.h"
#include "unit.h"

#define URL(rest) ROUTE("http: {url: 'http://h" rest "'}")
#define FILE_AT(path) ROUTE("file: {path: '" path "', text: x}")

static const struct ow_identity identity = {"local", "a1", "d", "i", "slug", "sha256:0"};

static json_t *render_request(const char *yaml, const char *content_yaml)
{
    struct ow_config *config = load(yaml);
    json_t *content = from_yaml(content_yaml);
    const struct ow_values values = {.identity = &identity, .key = "K", .content = content};
    json_t *request = NULL;
    struct ow_error err;
    if (ow_template_render(first_intent(config)->steps->routes->call.request, &values, &request,
                           &err) != OW_OK)
        fail_msg("%s\n%s", yaml, err.message);
    json_decref(content);
    ow_config_free(config);
    return request;
}

static void values_are_written_for_their_place(void **unused)
{
    static const struct {
        const char *name, *yaml, *content, *pointer, *expected;
    } rows[] = {
        {"a route posts by default", URL("/"), "{}", "", "{method: POST, url: 'http://h/'}"},
        {"the operation's fields",
         HTTP("body: '{{op.id}} {{op.caller}} {{op.destination}} {{op.intent}} {{ op.subject }} "
              "{{op.version}} {{op.key}} {{op.created_at}}'"),
         "{}", "/body", "a1 local d i slug sha256:0 K 1970-01-01T00:00:00.000Z"},
        {"a lone placeholder keeps its type in JSON",
         HTTP("json: ['{{content.a}}', '{{content.b}}', 'n{{content.a.0}}', 1, '1']"),
         "{a: [2], b: null}", "/json", "[[2], null, n2, 1, '1']"},
        {"in text, a structure is JSON", HTTP("body: '{{content}}'"), "{a: 1}", "/body",
         "'{\"a\":1}'"},
        {"an absent optional value leaves its key out, or its text empty",
         HTTP("json: {a: '{{content.x?}}', b: '<{{content.x?}}>'}"), "{}", "/json", "{b: <>}"},
        {"an absent optional header is left out", HTTP("headers: {A: '{{content.x?}}', B: 1}"),
         "{}", "/headers", "{B: '1'}"},
        {"an absent optional argument keeps its position",
         ROUTE("exec: {argv: [x, '{{content.x?}}', y]}"), "{}", "/argv", "[x, '', y]"},
        {"a caller's value is never expanded", HTTP("body: '{{content.a}}'"),
         "{a: '{{op.key}} ${HOME}'}", "/body", "'{{op.key}} ${HOME}'"},
        {"nor is the environment's", HTTP("json: '${BRACES}'"), "{}", "/json", "'{{op.key}}/${A}'"},
        {"the signs themselves can be written",
         HTTP("body: \"$${A} ${1} ${{op.key}} {{'{{'}}a}} {{{op.key}}}\""), "{}", "/body",
         "'${A} ${1} $K {{a}} {K}'"},
        {"a URL encodes the caller's value, and not the environment's",
         URL("/${PART}/{{content.a}}?q={{content.b}}"), "{a: '../x y?', b: ..}", "/url",
         "http://h/v1/a/..%2Fx%20y%3F?q=.."},
        {"items are chosen by any of their names, in the order asked for",
         HTTP("json: \"{{content.a | where 'name slug' content.b | pluck 'id'}}\""),
         "{a: [{id: 1, name: R&amp;D}, [{id: 2, slug: x}], {id: 3}], b: [X, y, r&d]}", "/json",
         "[2, 1]"},
        {"the names that no item has",
         HTTP("json: \"{{content.a | lacking 'name' content.b | first}}\""),
         "{a: [{name: x}], b: [x, y, z]}", "/json", "y"},
        {"filters run from left to right", HTTP("body: '{{content.a | html | json | percent}}'"),
         "{a: <}", "/body", "'%22%26lt%3B%22'"},
        {"`or` takes the first value that there is",
         HTTP(
             "json: [\"{{content.x | or content.n | or content.a}}\", \"{{content.x | or '|'}}\"]"),
         "{a: 1, n: null}", "/json", "[1, '|']"},
        {"other filters pass absence on", HTTP("json: {a: '{{content.x? | utc}}'}"), "{}", "/json",
         "{}"},
        {"`list` reads words however they are given",
         HTTP("json: ['{{content.a | list}}', '{{content.b | list}}', '{{content.x | list}}']"),
         "{a: ' a b,, c ', b: ['d, e', 1, null]}", "/json", "[[a b, c], ['d, e', '1'], []]"},
        {"`entities` leaves scripts and comments alone",
         HTTP("body: \"{{content.a | entities '['}}\""), "{a: '[<SCRIPT>[</script><!--[-->[é'}",
         "/body", "'&#091;<SCRIPT>[</script><!--[-->&#091;é'"},
        {"`replace` replaces all", HTTP("body: \"{{content.a | replace 'ab' op.key}}\""),
         "{a: ababa}", "/body", "KKa"},
        {"`time` keeps a date local, and `utc` does not",
         HTTP("body: '{{content.a | time}} {{content.b | time}} {{content.b | utc}}'"),
         "{a: 4 March 2026, b: '2026-03-04 09:30 +0100'}", "/body",
         "2026-03-04T00:00:00 2026-03-04T09:30:00+01:00 2026-03-04T08:30:00.000Z"},
        {"`pick` chooses by a test",
         HTTP("body: \"{{content.a | is_future | pick 'y' 'n'}}{{content.x | is_future | pick 'y' "
              "'n'}}{{content.a | is 'b' | pick 'y' 'n'}}\""),
         "{a: 2999-01-01}", "/body", "ynn"},
        {"`matches` asks about the whole text",
         HTTP("body: \"{{content.a | matches 'x|[0-9]+'}} {{content.b | matches 'x|[0-9]+'}}\""),
         "{a: 2024, b: x2024}", "/body", "\"true false\""},
        {"`trim` drops blanks at both ends, and `at_most` counts characters",
         HTTP("body: \"{{content.a | trim | at_most '3'}}\""), "{a: \" é é\\r\\n\"}", "/body",
         "é é"},
        {"`text` spells any value", HTTP("json: ['{{content.a | text}}']"), "{a: [1]}", "/json",
         "['[1]']"},
        {"a body may hold NUL", HTTP("body: '{{content.a}}'"), "{a: \"a\\0b\"}", "/body",
         "\"a\\0b\""},
        {"basic authentication is a header", HTTP("auth: {basic: {user: bot, password: 1234}}"),
         "{}", "/auth", "{header: Basic Ym90OjEyMzQ=}"},
    };
    (void)unused;
    setenv("BRACES", "{{op.key}}/${A}", 1);
    setenv("PART", "v1/a", 1);
    for (size_t i = 0; i < OW_COUNT(rows); i++) {
        json_t *request = render_request(rows[i].yaml, rows[i].content);
        assert_json(rows[i].name, ow_json_pointer(request, rows[i].pointer), rows[i].expected);
        json_decref(request);
    }
}

static void a_rehearsal_refuses_what_could_not_be_sent(void **unused)
{
    static const struct {
        const char *name, *yaml, *content, *message;
    } rows[] = {
        {"a missing field", HTTP("json: '{{content.a.b}}'"), "{a: 1}", "content.a.b is missing"},
        {"null in text", HTTP("body: '{{content.a}}'"), "{a: null}", "content.a is null"},
        {"a field that only the lookup uses", LOOKUP("exec: {argv: ['{{content.a}}']}"), "{}",
         "content.a is missing"},
        {"a line break in a header", HTTP("headers: {A: '{{content.a}}'}"), "{a: \"x\\rB: y\"}",
         "line break"},
        {"a dot segment", URL("/{{content.a}}/x"), "{a: ..}", "path segment"},
        {"a dot segment before the query", URL("/{{content.a}}?x"), "{a: .}", "path segment"},
        {"a dot segment of two values", URL("/{{content.a}}{{content.a}}"), "{a: .}", "segment"},
        {"a dot segment with fixed text", URL("/%2E{{content.a}}"), "{a: .}", "segment"},
        {"a dot segment from an absence", URL("/.{{content.a?}}/"), "{}", "segment"},
        {"NUL in a URL", URL("/{{content.a}}"), "{a: \"\\0\"}", "NUL"},
        {"NUL in an argument", ROUTE("exec: {argv: ['{{content.a}}']}"), "{a: \"\\0\"}", "NUL"},
        {"a slash in a file's name", FILE_AT("c/{{content.a}}.md"), "{a: x/y}", "one path segment"},
        {"dots for a file's name", FILE_AT("c/{{content.a}}.md"), "{a: ..}", "one path segment"},
        {"no file's name", FILE_AT("c/{{content.a}}.md"), "{a: ''}", "is empty"},
        {"a value that would be a condition",
         LOOKUP("exec: {argv: [x]}, match: {/a: '{{content.a}}'}"), "{a: {contains: ''}}",
         "read as a condition"},
        {"content that would pose as another condition",
         LOOKUP("exec: {argv: [x]}, match: {/a: '{{content.a}}'}"), "{a: {present: false}}",
         "has the key \"present\""},
        {"a text that is too long", HTTP("body: \"{{content.a | at_most '3'}}\""), "{a: éééé}",
         "content.a has 4 characters; the destination keeps at most 3"},
    };
    (void)unused;
    for (size_t i = 0; i < OW_COUNT(rows); i++) {
        struct ow_config *config = load(rows[i].yaml);
        json_t *content = from_yaml(rows[i].content);
        struct ow_error err = {0};
        if (ow_intent_rehearse(first_intent(config), &identity, content, NULL, &err) !=
                OW_INVALID ||
            !strstr(err.message, rows[i].message))
            fail_msg("%s: got \"%s\"", rows[i].name, err.message);
        json_decref(content);
        ow_config_free(config);
    }
}

static void results_are_encoded_except_in_an_articles_url(void **unused)
{
    struct ow_config *config =
        load("destinations: {d: {intents: {i: {"
             "steps: [{name: s, routes: [{name: r, exec: {argv: [x]}, result: {url: /url}}]}],"
             "verify: {article: {url: '{{result.url}}', origin: 'http://h/blog',"
             "                   listing: 'http://h/?{{result.url}}'}}}}}}");
    const struct ow_intent *intent = first_intent(config);
    json_t *content = from_yaml("{title: a, markdown: b}");
    json_t *result = from_yaml("{url: 'http://h/a'}");
    const struct ow_values values = {.identity = &identity, .content = content, .result = result};
    json_t *article = NULL;
    struct ow_error err;
    (void)unused;
    assert_int_equal(ow_intent_rehearse(intent, &identity, content, NULL, &err), OW_OK);
    assert_int_equal(ow_template_render(intent->check.call.request, &values, &article, &err),
                     OW_OK);
    assert_json("article", article,
                "{url: 'http://h/a', origin: 'http://h', listing: 'http://h/?http%3A%2F%2Fh%2Fa'}");
    json_decref(article);
    json_decref(result);
    json_decref(content);
    ow_config_free(config);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_are_written_for_their_place),
        cmocka_unit_test(a_rehearsal_refuses_what_could_not_be_sent),
        cmocka_unit_test(results_are_encoded_except_in_an_articles_url),
    };
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
