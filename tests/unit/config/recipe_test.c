#include "base/json.h"
#include "config/template.h"
#include "fixture.h"
#include "unit.h"

#define WITH(values) "destinations:\n  d:\n    recipe: mine.yaml\n    with: {" values "}"
#define SITE(values) \
    "destinations:\n  d:\n    recipe: site\n    with:\n      content: ./c/\n      public: /p\n" \
    "      " values

static const char recipe[] = "with:\n"
                             "  url: {type: url, required: true}\n"
                             "  api: {type: url, default: '{{with.url}}'}\n"
                             "  code: {secret: true}\n"
                             "  hook: {}\n"
                             "  note: {}\n"
                             "  tags: {type: list}\n"
                             "  size: {type: any, default: 3}\n"
                             "retry: {attempts: 2, patience: 5s}\n"
                             "intents:\n"
                             "  i:\n"
                             "    steps:\n"
                             "      - name: s\n"
                             "        routes:\n"
                             "          - name: api\n"
                             "            http:\n"
                             "              url: '{{with.api}}/x'\n"
                             "              json:\n"
                             "                code: '{{with.code?}}'\n"
                             "                note: '{{with.note?}}'\n"
                             "                tags: [first, '{{with.tags?}}']\n"
                             "                size: '{{with.size}}'\n"
                             "                when: {when: not with.hook, then: now}\n"
                             "          - when: with.hook\n"
                             "            name: hook\n"
                             "            http: {url: '{{with.hook}}', body: '{{with.code}}'}\n";

static void assert_renders(const struct ow_template *template, const char *pointer,
                           const char *expected)
{
    const struct ow_identity identity = {"local", "a1", "d", "i", "a b", "sha256:0"};
    const struct ow_values values = {.identity = &identity};
    json_t *rendered = NULL;
    struct ow_error err;
    assert_int_equal(ow_template_render(template, &values, &rendered, &err), OW_OK);
    assert_json(pointer, ow_json_pointer(rendered, pointer), expected);
    json_decref(rendered);
}

static void absent_parameters_leave_their_parts_out(void **unused)
{
    (void)unused;
    write_file("mine.yaml", recipe);
    struct ow_config *config = load("retry: {attempts: 4}\n" WITH("url: 'http://h/a/'"));
    const struct ow_intent *intent = first_intent(config);
    assert_string_equal(config->destinations->target, "http://h/a");
    assert_true(intent->retry.attempts == 4 && intent->retry.patience_ms == 5000);
    assert_int_equal(intent->steps->route_count, 1);
    assert_renders(
        intent->steps->routes->call.request, "",
        "{method: POST, url: 'http://h/a/x', json: {tags: [first], size: 3, when: now}}");
    ow_config_free(config);
}

static void given_parameters_are_data(void **unused)
{
    (void)unused;
    write_file("mine.yaml", recipe);
    struct ow_config *config = load(WITH("url: 'http://h', hook: 'http://w/', code: 'a{{b c',"
                                         "note: 007, tags: ['{{op.id}}', 2], size: [1]"));
    assert_int_equal(first_intent(config)->steps->route_count, 2);
    assert_renders(first_intent(config)->steps->routes->call.request, "/json",
                   "{code: 'a{{b c', note: '007', tags: [first, '{{op.id}}', 2], size: [1]}");
    ow_config_free(config);
}

static void a_secret_parameter_is_hidden_and_no_part_of_the_plan(void **unused)
{
    (void)unused;
    write_file("mine.yaml", recipe);
    struct ow_config *before = load(WITH("url: 'http://h', code: 123456"));
    struct ow_config *after = load(WITH("url: 'http://h/', code: other"));
    assert_string_equal(first_intent(before)->plan.text, first_intent(after)->plan.text);
    assert_string_equal(before->secrets.values[0], "123456");
    ow_config_free(before);
    ow_config_free(after);
}

static void a_recipe_need_not_declare_its_parameters(void **unused)
{
    (void)unused;
    write_file("mine.yaml", "intents: {i: {steps: [{name: s, routes: [{name: r, "
                            "exec: {argv: ['{{with.a}}', '{{with.a | percent}}']}}]}]}}");
    struct ow_config *config = load(WITH("a: x/y"));
    assert_renders(first_intent(config)->steps->routes->call.request, "/argv", "[x/y, x%2Fy]");
    ow_config_free(config);
}

static void an_error_points_at_whoever_made_it(void **unused)
{
    static const struct {
        const char *name, *yaml, *message;
    } rows[] = {
        {"an unknown recipe", "destinations: {d: {recipe: sight}}", "unknown recipe \"sight\""},
        {"a missing file", "destinations: {d: {recipe: ./no.yaml}}", "d.recipe: cannot read"},
        {"no with", "destinations: {d: {recipe: site}}",
         "test.yaml:1: destinations.d.with.content: this key is missing"},
        {"an unknown parameter", SITE("ur: x"),
         "test.yaml:7: destinations.d.with.ur: unknown key \"ur\"; did you mean \"url\"?"},
        {"a value that fails where it is used", WITH("url: 'ftp://h'"),
         "test.yaml:4: destinations.d.with.url: expected a URL that starts"},
        {"a parameter that another makes necessary", WITH("url: 'http://h', hook: 'http://w'"),
         "test.yaml:4: destinations.d.with.code: this key is missing"},
        {"an item of a list", SITE("url: http://h\n      skip: [canonicle]"),
         "test.yaml:8: destinations.d.with.skip[0]: unknown value \"canonicle\"; did you mean"},
        {"a command in one string", SITE("url: http://h\n      build: hugo"),
         "test.yaml:8: destinations.d.with.build: expected a list"},
    };
    (void)unused;
    write_file("mine.yaml", recipe);
    for (size_t i = 0; i < OW_COUNT(rows); i++)
        assert_refused(rows[i].name, rows[i].yaml, rows[i].message);
    write_file("mine.yaml", "with: {url: {}}\ntarget: '{{with.ulr}}'");
    assert_refused("the recipe's own", WITH("url: x"), "mine.yaml:2: target: unknown parameter");
}

static void the_site_recipe_saves_then_builds(void **unused)
{
    struct ow_config *config = load(SITE("url: http://h/blog/\n      skip: [canonical]"));
    const struct ow_intent *intent = first_intent(config);
    const struct ow_route *build = intent->steps[1].routes;
    char *argv = ow_format("[/bin/onceward, render, --content, %s/c, --public, /p, --url, "
                           "'http://h/blog', '--slug=a b']",
                           getenv("HOME"));
    (void)unused;
    assert_null(config->destinations->serves.folder);
    assert_int_equal(intent->per_subject, OW_PER_SUBJECT_LATEST);
    assert_int_equal(intent->steps[1].reaches, OW_REACHED_DELIVERY_STARTED);
    assert_true(build->call.reading.rules->lowest == 1 &&
                build->call.reading.rules->verdict == OW_VERDICT_REJECTED);
    assert_renders(build->call.request, "/argv", argv);
    assert_renders(intent->steps->provides, "/url", "http://h/blog/a%20b/");
    assert_renders(intent->check.call.request, "",
                   "{url: 'http://h/blog/a%20b/', origin: 'http://h', listing: 'http://h/blog/',"
                   " skip: [canonical]}");
    free(argv);
    ow_config_free(config);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(absent_parameters_leave_their_parts_out),
        cmocka_unit_test(given_parameters_are_data),
        cmocka_unit_test(a_secret_parameter_is_hidden_and_no_part_of_the_plan),
        cmocka_unit_test(a_recipe_need_not_declare_its_parameters),
        cmocka_unit_test(an_error_points_at_whoever_made_it),
        cmocka_unit_test(the_site_recipe_saves_then_builds),
    };
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
