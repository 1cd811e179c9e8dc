#include <string.h>

#include "config/credentials.h"
#include "fixture.h"
#include "unit.h"

#define URL(url) ROUTE("http: {url: '" url "'}")
#define RANDOM "Xy9AbCdEf0123456789"
#define EXEC(keys) ROUTE("exec: {argv: [x]}, " keys)
#define VALUE(inside) HTTP("json: \"{{" inside "}}\"")
#define GUARD(inside) EXEC("before: [{if: \"{{" inside "}}\", refuse: no}]")
#define PAGED(paging) LOOKUP("http: {url: 'http://h/'}, items: '', paging: {" paging "}")

struct pair {
    const char *name, *before, *after;
};

static struct ow_hex plan_of(const char *yaml)
{
    struct ow_config *config = load(yaml);
    struct ow_hex plan = first_intent(config)->plan;
    ow_config_free(config);
    return plan;
}

static void assert_pairs(const struct pair *rows, size_t count, bool same)
{
    for (size_t i = 0; i < count; i++)
        if (ow_same(plan_of(rows[i].before).text, plan_of(rows[i].after).text) != same)
            fail_msg("%s: the plan %s", rows[i].name, same ? "changed" : "did not change");
}

static void these_keep_the_plan(void **unused)
{
    static const struct pair rows[] = {
        {"key order and spacing", HTTP("json: {a: 1, b: '{{op.id}}'}"),
         HTTP("json: {b: \"{{ op.id }}\", a: 1}")},
        {"a default written out", URL("http://h/"), HTTP("method: post, headers: {}")},
        {"a header's letter case", HTTP("headers: {Accept: x}"), HTTP("headers: {accept: x}")},
        {"a value moved to the environment", URL("http://host-a/x"), URL("http://${HOST}/x")},
        {"a time-out", EXEC("timeout: 1s"), EXEC("timeout: 2s")},
        {"retries", URL("http://h/"), "retry: {attempts: 9}\n" URL("http://h/")},
        {"the order of verdicts", EXEC("verdicts: {denied: [1], rejected: [2]}"),
         EXEC("verdicts: {rejected: [2], denied: [1]}")},
        {"a token", HTTP("headers: {Authorization: Bearer old}"),
         HTTP("headers: {Authorization: 'Bearer ${HOST}'}")},
        {"another way to authenticate", HTTP("headers: {X-Api-Key: old}"),
         HTTP("auth: {basic: {user: a, password: b}}")},
        {"a URL's user", URL("http://a:b@h/"), URL("http://c:${A_TOKEN}@h/")},
        {"a key in the query", URL("http://h/?key=a&b=1"), URL("http://h/?b=1&key=c")},
        {"a password in a body", HTTP("json: {a: {userPassword: x}}"),
         HTTP("json: {a: {userPassword: y}}")},
        {"a child's password", ROUTE("exec: {argv: [x], env: {PGPASSWORD: a}}"),
         ROUTE("exec: {argv: [x], env: {PGPASSWORD: b}}")},
        {"a token anywhere, by its variable's name", URL("http://h/${A_TOKEN}/x"),
         URL("http://h/${B_TOKEN}/x")},
        {"a name like a webhook's, as ledgers have it", URL("http://h"),
         URL("http://h/acme/stripe-webhooks-v2")},
        {"a signature", URL("http://h/"),
         HTTP("signature: {secret: abcd, headers: {A: '{signature}'}}")},
        {"== for `is` in a guard", GUARD("last.a? | is op.id"), GUARD("last.a? == op.id")},
        {"a number for its text", GUARD("last.a | text | is '0'"), GUARD("last.a == 0")},
        {"`in` for `within`", GUARD("op.id | lower | within last.a"),
         GUARD("op.id | lower in last.a")},
        {"`if` for `pick` after a test", VALUE("last.a? | is 'b' | pick op.id last.c | lower"),
         VALUE("(op.id if last.a == 'b' else last.c?) | lower")},
    };
    (void)unused;
    assert_pairs(rows, OW_COUNT(rows), true);
}

static void these_change_the_plan(void **unused)
{
    static const struct pair rows[] = {
        {"a host from the environment", URL("http://${HOST}/"), URL("http://${OTHER_HOST}/")},
        {"a URL whose variable speaks of tokens", URL("http://h${TOKEN_URL}"), URL("http://h")},
        {"a query", URL("http://h/?a=1"), URL("http://h/?a=2")},
        {"a template", HTTP("body: '{{content.a}}'"), HTTP("body: '{{content.a?}}'")},
        {"a type", HTTP("json: 1"), HTTP("json: '1'")},
        {"the idempotency key", HTTP("headers: {Idempotency-Key: '{{op.key}}'}"), URL("http://h/")},
        {"a placeholder under a credential's name", HTTP("form: {ClientToken: '{{op.key}}'}"),
         HTTP("form: {ClientToken: '{{op.id}}'}")},
        {"a project's key", HTTP("json: {project: {key: AAAA}}"),
         HTTP("json: {project: {key: B}}")},
        {"a contract", EXEC("contract: none"), EXEC("contract: natural")},
        {"a key's lifetime", EXEC("contract: {key: {scope: a, lifetime: 1h}}"),
         EXEC("contract: {key: {scope: a, lifetime: 2h}}")},
        {"a verdict", EXEC("verdicts: {denied: [1]}"), EXEC("verdicts: {rejected: [1]}")},
        {"a lookup's match", LOOKUP("exec: {argv: [x]}, match: {/token: a}"),
         LOOKUP("exec: {argv: [x]}, match: {/token: b}")},
        {"proof of absence", LOOKUP("exec: {argv: [x]}"),
         LOOKUP("exec: {argv: [x]}, paging: link, absence_is_proof_after: 0s")},
        {"== for `is` where absence would be left out", VALUE("last.a? | is 'b'"),
         VALUE("last.a? == 'b'")},
        {"`if` for `pick` on what may be empty", VALUE("last.a | pick 'b' 'c'"),
         VALUE("'b' if last.a else 'c'")},
        {"an operator", GUARD("last.a < 1"), GUARD("last.a <= 1")},
        {"a literal", GUARD("1 < last.a"), GUARD("2 < last.a")},
        {"grouping", GUARD("last.a and (last.b or last.c)"), GUARD("last.a and last.b or last.c")},
        {"a kind of paging", PAGED("offset: a"), PAGED("page: a")},
        {"the end of a list", PAGED("token: /a, parameter: a"),
         PAGED("token: /a, parameter: a, more: /b")},
    };
    (void)unused;
    assert_pairs(rows, OW_COUNT(rows), false);
}

static void the_programs_own_path_is_no_part_of_the_plan(void **unused)
{
    struct ow_hex plan = plan_of("");
    const struct ow_config_source moved = {.path = "test.yaml", .program = "/opt/onceward"};
    struct ow_config *config = NULL;
    struct ow_error err;
    (void)unused;
    assert_int_equal(ow_config_load(&moved, &config, &err), OW_OK);
    assert_string_equal(first_intent(config)->plan.text, plan.text);
    ow_config_free(config);
}

static void credentials_are_hidden_in_echoes(void **unused)
{
    static const struct {
        const char *name, *yaml, *echo, *shown;
    } rows[] = {
        {"a bearer's token", HTTP("headers: {Authorization: Bearer s3cret}"), "s3cret", "[hidden]"},
        {"basic authentication, but not its user",
         HTTP("auth: {basic: {user: editor, password: s3cret}}"),
         "editor s3cret ZWRpdG9yOnMzY3JldA==", "editor [hidden] [hidden]"},
        {"a URL's password, however spelled", URL("http://editor:s3%63ret@h/"),
         "s3%63ret s3cret ZWRpdG9yOnMzY3JldA==", "[hidden] [hidden] [hidden]"},
        {"a query's token", URL("http://h/?state=open&access_token=s3cret"), "open s3cret",
         "open [hidden]"},
        {"a form's password", HTTP("form: {password: s3cret, title: hello}"), "hello s3cret",
         "hello [hidden]"},
        {"a variable named like one", HTTP("body: '${A_TOKEN} ${HOST}'"), "aaa/aaa host-a",
         "[hidden] host-a"},
        {"a webhook's path before a placeholder", URL("http://h/hooks/" RANDOM "?t={{op.id}}"),
         "h/hooks/" RANDOM "?t=1", "h[hidden]?t=1"},
        {"and after one", URL("http://h/hooks/{{op.id}}/" RANDOM), "h/hooks/1/" RANDOM,
         "h/hooks/1[hidden]"},
        {"but not a name", URL("http://h/acme/stripe-webhooks-v2/{{op.id}}?a=1"),
         "h/acme/stripe-webhooks-v2/1", "h/acme/stripe-webhooks-v2/1"},
    };
    (void)unused;
    for (size_t i = 0; i < OW_COUNT(rows); i++) {
        struct ow_config *config = load(rows[i].yaml);
        char *shown = ow_secrets_excerpt(&config->secrets, rows[i].echo, strlen(rows[i].echo), 99);
        if (!ow_same(shown, rows[i].shown))
            fail_msg("%s: got %s", rows[i].name, shown);
        free(shown);
        ow_config_free(config);
    }
}

static void a_name_is_told_from_a_webhooks_secret(void **unused)
{
    static const struct {
        const char *origin, *path;
        bool is_name;
    } rows[] = {
        {"http://h", "/acme/stripe-webhooks-v2", true},
        {"http://h", "/api/v1/repos/Acme/StripeWebhookRelay/issues", true},
        {"http://h", "/123456789012/webhook-events.fifo", true},
        {"http://hooks.h", "/acme/stripe-webhooks-v2", false},
        {"http://h", "/api/webhook/open-the-garage-2", false},
        {"http://h", "/bot/open-the-garage-2/webhook", false},
        {"http://h", "/bot/" RANDOM "/webhook", false},
        {"http://h", "/bot/" RANDOM "?kind=webhook", false},
        {"http://h", "/api/hook_" RANDOM, false},
        {"http://h", "/api/webhook-3f2a9c1e-77b0", false},
        {"http://h", "/garage-door-hook-2", false},
        {"http://h", "/api/github-webhook-v2/Xy9AbC", false},
        {"http://h", "/api/github-webhook-v2?code=abcdef", false},
    };
    (void)unused;
    for (size_t i = 0; i < OW_COUNT(rows); i++) {
        char *url = ow_format("%s%s", rows[i].origin, rows[i].path);
        struct ow_secrets secrets = {0};
        char *shown = ow_public_url(url, &secrets);
        if (!ow_same(shown, rows[i].is_name ? url : rows[i].origin) ||
            (secrets.count == 0) != rows[i].is_name)
            fail_msg("%s: got %s", url, shown);
        ow_secrets_free(&secrets);
        free(shown);
        free(url);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(these_keep_the_plan),
        cmocka_unit_test(these_change_the_plan),
        cmocka_unit_test(the_programs_own_path_is_no_part_of_the_plan),
        cmocka_unit_test(credentials_are_hidden_in_echoes),
        cmocka_unit_test(a_name_is_told_from_a_webhooks_secret),
    };
    setenv("HOST", "host-a", 1);
    setenv("OTHER_HOST", "host-b", 1);
    setenv("TOKEN_URL", "/a", 1);
    setenv("A_TOKEN", "aaa/aaa", 1);
    setenv("B_TOKEN", "bbbbbbb", 1);
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
