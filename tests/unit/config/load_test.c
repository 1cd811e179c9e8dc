#include <string.h>

#include "base/clock.h"
#include "fixture.h"
#include "unit.h"

#define SITE(keys) \
    "destinations: {d: {recipe: site, with: {content: a, public: b, url: 'http://h'}, override: " \
    "{" keys "}}}"
#define NOTICE(of, more) ROUTE("exec: {argv: [x]}") "\nnotices: {n: {to: d, of: " of "}}\n" more

static const char tracker[] =
    "ledger: ./state/l.db\n"
    "retry: {attempts: 3, patience: 2s}\n"
    "limits: {content: 1.5MiB, json_depth: 8, headers: 2kB}\n"
    "destinations:\n"
    "  tracker:\n"
    "    target: https://bot:hunter22@tracker.example/\n"
    "    approval: {}\n"
    "    ca_file: test.yaml\n"
    "    retry: {attempts: 7}\n"
    "    intents:\n"
    "      create:\n"
    "        per_subject: once\n"
    "        hold_window: off\n"
    "        steps:\n"
    "          - name: create\n"
    "            creates: true\n"
    "            routes:\n"
    "              - name: api\n"
    "                http:\n"
    "                  url: https://tracker.example/items\n"
    "                  json: ['{{content.title}}', '{{content.by.name?}}']\n"
    "                contract: {key: {scope: tracker, lifetime: 24h}}\n"
    "                result: {id: /id}\n"
    "                verdicts: {rejected: [5xx], throttled: [503]}\n"
    "            lookup:\n"
    "              exec: {argv: [list]}\n"
    "              items: ''\n"
    "              timeout: 5s\n"
    "              paging: none\n"
    "              absence_is_proof_after: 10m\n"
    "        verify:\n"
    "          readback: {http: {url: 'https://tracker.example/items/{{result.id}}'}}\n";

static void settings_reach_their_structs(void **unused)
{
    struct ow_config *config = load(tracker);
    const struct ow_intent *intent = first_intent(config);
    const struct ow_route *route = intent->steps->routes;
    const struct ow_lookup *lookup = intent->steps->lookup;
    (void)unused;
    assert_in_folder(config->ledger, "/state/l.db");
    assert_string_equal(config->listen, "127.0.0.1:7411");
    assert_true(config->limits.content_bytes == 3 << 19 && config->limits.json_depth == 8);
    assert_true(config->limits.header_bytes == 2000 && config->limits.answer_bytes == 16 << 20);
    assert_string_equal(config->destinations->target, "https://tracker.example");
    assert_true(intent->needs_approval && intent->approval_ms == OW_DAY_MS);
    assert_true(intent->retry.attempts == 7 && intent->retry.patience_ms == 2000);
    assert_int_equal(intent->retry.first_delay_ms, 200);
    assert_true(intent->per_subject == OW_PER_SUBJECT_ONCE && !intent->holds_repeats);
    assert_true(intent->steps->creates && intent->steps->reaches == OW_REACHED_SAVED);
    assert_true(route->contract.kind == OW_CONTRACT_KEY &&
                route->contract.lifetime_ms == OW_DAY_MS);
    assert_int_equal(route->call.timeout_ms, 30000);
    assert_in_folder(route->call.ca_file, "/test.yaml");
    assert_true(route->call.reading.rules[0].lowest == 503 &&
                route->call.reading.rules[0].verdict == OW_VERDICT_THROTTLED);
    assert_true(route->call.reading.rules[1].lowest == 500 &&
                route->call.reading.rules[1].highest == 599);
    assert_true(lookup->call.transport == OW_TRANSPORT_EXEC && lookup->call.timeout_ms == 5000);
    assert_true(lookup->proves_absence && !lookup->follows_links && ow_same(lookup->items, ""));
    assert_int_equal(intent->check.kind, OW_CHECK_READBACK);
    assert_json("schema", intent->schema,
                "{type: object, required: [title],"
                " properties: {title: {}, by: {type: object, properties: {name: {}}}}}");
    ow_config_free(config);
}

static void a_mistake_is_named(void **unused)
{
    static const struct {
        const char *name, *yaml, *message;
    } rows[] = {
        {"an unknown key", "\nretry:\n  atempts: 1",
         "test.yaml:3: retry.atempts: unknown key \"atempts\"; did you mean \"attempts\"?"},
        {"an unset variable", "\nledger: ${UNSET_NAME}",
         "test.yaml:2: ledger: the environment variable UNSET_NAME is not set"},
        {"a word for a number", "retry: {attempts: many}",
         "retry.attempts: expected a whole number"},
        {"a duration with no unit", "retry: {patience: 30}", "expected a duration"},
        {"a size with a wrong unit", "limits: {answer: 3 pages}", "expected a size"},
        {"a list for a mapping", "destinations: [a]", "destinations: expected a mapping"},
        {"a file that is no mapping", "hello", "test.yaml:1: expected a mapping"},
        {"an address with no port", "listen: localhost", "expected an address and port"},
        {"a token that is not set", "callers: {a: {token: '${UNSET_NAME}'}}", "UNSET_NAME"},
        {"an empty token", "callers: {a: {token: ''}}", "callers.a.token"},
        {"no token", "callers: {a: {may: [site]}}", "token"},
        {"a token with a space", "callers: {a: {token: 'one two'}}", "without spaces"},
        {"a shared token", "callers: {a: {token: xyzzy}, b: {token: xyzzy}}",
         "a has the same token"},
        {"a misspelt role", "callers: {a: {token: t, roles: [aprover]}}", "\"approver\"?"},
        {"a caller named local", "callers: {local: {token: t}}", "the command line's"},
        {"no caller at all", "callers:", "at least one caller"},
        {"an approval with no value",
         "destinations: {d: {recipe: site, approval: , with: "
         "{content: a, public: b, url: 'http://h'}}}",
         "d.approval: expected a mapping"},
        {"a dot in a destination's name", "destinations: {a.b: {}}", "a name is 1 to"},
        {"no routes", STEP("routes: []"), "expected 1 to 16 routes"},
        {"no transport", ROUTE("timeout: 1s"), "routes[0]: this needs a transport"},
        {"two transports", ROUTE("exec: {argv: [x]}, file: {}"), "exclude each other"},
        {"two bodies", HTTP("json: {}, body: x"), "\"json\" and \"body\" exclude each other"},
        {"no URL", ROUTE("http: {}"), "routes[0].http.url: this key is missing"},
        {"another scheme", ROUTE("http: {url: 'file:///x'}"), "starts with https://"},
        {"a value that could change the host", ROUTE("http: {url: 'http://h{{content.x}}'}"),
         "cannot choose the host"},
        {"a command in one string", ROUTE("exec: {argv: make deploy}"), "expected a list of the"},
        {"a missing authority file", HTTP("ca_file: none.pem"), "ca_file: cannot read"},
        {"one header twice", HTTP("headers: {A: x, a: y}"), "given twice"},
        {"one header twice for a tool",
         ROUTE("mcp: {url: 'http://h/', tool: t, headers: {A: x, a: y}}"), "given twice"},
        {"no header's name for a tool",
         ROUTE("mcp: {url: 'http://h/', tool: t, headers: {'a b': x}}"), "name of a header"},
        {"an article where there is none",
         "wrap: {s: {t: {lookup: {exec: {argv: [x, '{{article.html}}']}}}}}",
         "only in a destination's intent"},
        {"an override of a step that only a withdrawal has", SITE("step: remove, contract: x"),
         "contract"},
        {"a notice of an unknown server", NOTICE("files", "servers: {mail: {argv: [x]}}"),
         "unknown destination"},
        {"a notice of an unknown intent", NOTICE("d.x", "wrap: {'*': {t: {}}}"), "intent"},
        {"a line break in a header", HTTP("headers: {A: \"x\\n\"}"), "line break"},
        {"two authorizations",
         HTTP("headers: {authorization: x}, auth: {basic: {user: a, password: b}}"), "keep one"},
        {"an unknown placeholder", HTTP("body: '{{op.kye}}'"), "did you mean \"op.key\"?"},
        {"a misspelt content", HTTP("body: '{{contnet.a}}'"), "did you mean \"content.a\"?"},
        {"an open placeholder", HTTP("body: '{{op.key}'"), "not closed"},
        {"a filter without its argument", HTTP("body: '{{op.key | or}}'"), "takes 1 argument;"},
        {"a filter with too many", HTTP("body: '{{op.key | html a}}'"), "takes 0 arguments"},
        {"an unknown name after a filter", HTTP("body: '{{op.key | or op.kye}}'"), "op.key"},
        {"an unknown filter", HTTP("body: '{{op.key | x}}'"), "unknown filter"},
        {"with outside a recipe", HTTP("body: '{{with.url}}'"), "only in a recipe"},
        {"a step's own result", ROUTE("exec: {argv: ['{{result.id}}']}, result: {id: /id}"),
         "needs an earlier step"},
        {"a pointer with no slash", ROUTE("exec: {argv: [x]}, result: {id: id}"),
         "result.id: a JSON pointer starts with a slash; did you mean \"/id\"?"},
        {"a bad escape in a pointer", LOOKUP("exec: {argv: [x]}, match: {/a~b: 1}"), "write ~0"},
        {"a misspelt condition", LOOKUP("exec: {argv: [x]}, match: {/a: {contain: b}}"),
         "did you mean \"contains\"?"},
        {"proof without paging", LOOKUP("exec: {argv: [x]}, absence_is_proof_after: 1m"), "paging"},
        {"a lookup that writes", LOOKUP("file: {path: a, text: b}"), "only writes"},
        {"a key with no lifetime", ROUTE("exec: {argv: [x]}, contract: {key: {scope: a}}"),
         "contract.key.lifetime: this key is missing"},
        {"a status that cannot be", ROUTE("exec: {argv: [x]}, verdicts: {denied: [503]}"), "0-255"},
        {"one status, two verdicts",
         ROUTE("exec: {argv: [x]}, verdicts: {denied: [1-3], rejected: [3-4]}"), "also listed"},
        {"two routes of one name",
         STEP("routes: [{name: r, exec: {argv: [x]}}, {name: r, exec: {argv: [y]}}]"),
         "routes[1].name: duplicate name \"r\""},
        {"two steps of one name",
         STEP("routes: [{name: r, exec: {argv: [x]}}]}, {name: s, "
              "routes: [{name: r, exec: {argv: [x]}}]"),
         "steps[1].name: duplicate name"},
    };
    (void)unused;
    for (size_t i = 0; i < OW_COUNT(rows); i++)
        assert_refused(rows[i].name, rows[i].yaml, rows[i].message);
}

static void a_notice_can_be_of_a_hosted_server_or_of_what_a_glob_covers(void **unused)
{
    (void)unused;
    ow_config_free(load(NOTICE("files", "servers: {files: {argv: [x]}}")));
    ow_config_free(load(NOTICE("files.write", "wrap: {'*': {write: {}}}")));
    ow_config_free(load(NOTICE("shop", "proxy: {'*': {POST /orders: {}}}")));
}

static enum ow_contract_kind contract_of_removal(const char *yaml)
{
    struct ow_config *config = load(yaml);
    enum ow_contract_kind kind = config->destinations->intents[1].steps->routes->contract.kind;
    ow_config_free(config);
    return kind;
}

static void an_override_changes_a_withdrawal_only_by_name(void **unused)
{
    (void)unused;
    assert_int_equal(contract_of_removal(SITE("step: remove, contract: none")), OW_CONTRACT_NONE);
    assert_int_equal(contract_of_removal(SITE("route: file, contract: none")), OW_CONTRACT_NATURAL);
}

static void assert_ledger(struct ow_config_source source, const char *ledger)
{
    struct ow_config *config = NULL;
    struct ow_error err;
    assert_int_equal(ow_config_load(&source, &config, &err), OW_OK);
    assert_in_folder(config->ledger, ledger);
    ow_config_free(config);
}

static void each_place_outranks_the_one_before(void **unused)
{
    const struct ow_config_source search = {0};
    (void)unused;
    assert_ledger(search, "/.local/state/onceward/onceward.db");
    write_file(".config/onceward/onceward.yaml", "");
    assert_ledger(search, "/.config/onceward/onceward.db");
    write_file("onceward.yaml", "\uFEFFledger: here.db\r\n");
    assert_ledger(search, "/here.db");
    write_file("other/a.yaml", "ledger: a.db");
    setenv("ONCEWARD_CONFIG", "other/a.yaml", 1);
    assert_ledger(search, "/other/a.db");
    assert_ledger((struct ow_config_source){.path = "onceward.yaml"}, "/here.db");
    assert_ledger((struct ow_config_source){.ledger = "named.db"}, "/named.db");
    unsetenv("ONCEWARD_CONFIG");
}

static void no_destinations_means_a_site_beside_the_ledger(void **unused)
{
    static const char *const texts[] = {
        "ledger: s/l.db", "ledger: s/l.db\ndestinations:", "ledger: s/l.db\ndestinations: {}"};
    (void)unused;
    for (size_t i = 0; i < OW_COUNT(texts); i++) {
        struct ow_config *config = load(texts[i]);
        const struct ow_destination *site = ow_config_destination(config, "site");
        assert_in_folder(site->serves.folder, "/s/public");
        assert_string_equal(site->serves.listen, "127.0.0.1:7412");
        ow_config_free(config);
    }
}

static void an_intent_is_found_or_suggested(void **unused)
{
    struct ow_config *config = load(tracker);
    const struct ow_intent *intent = NULL;
    struct ow_error err;
    (void)unused;
    assert_int_equal(ow_config_intent(config, "tracker", NULL, &intent, &err), OW_OK);
    assert_string_equal(intent->name, "create");
    assert_int_equal(ow_config_intent(config, "traker", NULL, &intent, &err), OW_INVALID);
    assert_non_null(strstr(err.message, "did you mean \"tracker\"?"));
    assert_int_equal(ow_config_intent(config, "tracker", "craete", &intent, &err), OW_INVALID);
    assert_non_null(strstr(err.message, "did you mean \"create\"?"));
    ow_config_free(config);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(settings_reach_their_structs),
        cmocka_unit_test(a_mistake_is_named),
        cmocka_unit_test(a_notice_can_be_of_a_hosted_server_or_of_what_a_glob_covers),
        cmocka_unit_test(an_override_changes_a_withdrawal_only_by_name),
        cmocka_unit_test(each_place_outranks_the_one_before),
        cmocka_unit_test(no_destinations_means_a_site_beside_the_ledger),
        cmocka_unit_test(an_intent_is_found_or_suggested),
    };
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
