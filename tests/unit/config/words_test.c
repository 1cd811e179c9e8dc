/* The built-in words, on what real servers said and on what models send. */
#include <string.h>

#include "config/config.h"
#include "core/calls/likeness.h"
#include "core/calls/wording.h"
#include "unit.h"

static struct ow_config *config;

/* With ' for ". */
static json_t *parse(const char *text)
{
    char *copy = ow_copy(text);
    for (char *at = copy; (at = strchr(at, '\''));)
        *at = '"';
    json_t *json = json_loads(copy, 0, NULL);
    free(copy);
    assert_non_null(json);
    return json;
}

#define DOUBT OW_VERDICT_UNKNOWN, OW_CAUSE_DOUBT
#define OTHER OW_VERDICT_UNKNOWN, OW_CAUSE_UNEXPLAINED
#define REFUSED OW_VERDICT_REJECTED, OW_CAUSE_NONE
#define DENIED OW_VERDICT_DENIED, OW_CAUSE_NONE

static void an_error_is_read_by_its_words(void **unused)
{
    static const struct {
        const char *tool, *arguments, *text;
        enum ow_verdict verdict;
        enum ow_cause cause;
    } rows[] = {
        {"move", "{}", "ENOENT: no such file or directory, rename 'a'", REFUSED},
        {"edit", "{'old': 'timed out'}", "Could not find exact match for edit: timed out", REFUSED},
        {"edit", "{}", "MCP error -32602: Input validation error: Invalid arguments", REFUSED},
        {"sql", "{}", "{\"success\": false, \"error\": \"relation t does not exist\"}", REFUSED},
        {"go", "{}", "net::ERR_CONNECTION_REFUSED at http://localhost:1/", REFUSED},
        {"create", "{}", "Request failed with status code 422", REFUSED},
        {"click", "{}", "TimeoutError: Timeout 3000ms exceeded", DOUBT},
        {"create", "{}", "request failed, reason: socket hang up", DOUBT},
        {"create", "{}", "HTTP 522", DOUBT},
        {"create", "{}", "504: upstream not found", DOUBT},
        {"create", "{}", "The issue was created, but its label was not found", DOUBT},
        {"create", "{'title': 'Fix the timeout'}", "Gateway Timeout", DOUBT},
        {"create", "{}", "GitLab API error: Forbidden", DENIED},
        {"create", "{}", "401", DENIED},
        {"update", "{}", "Too Many Requests", OW_VERDICT_THROTTLED, OW_CAUSE_NONE},
        {"create", "{}", "Too Many Requests", OTHER},
        {"create", "{}", "403: API rate limit exceeded", OTHER},
        {"create", "{}", "Invalid arguments: id: Expected string, received number", OTHER},
        {"create", "{}", "order 404 went wrong", OTHER},
        {"create", "{'title': 'Page not found'}", "could not finish 'Page not found'", OTHER},
        {"create", "{'text': 'a\\n403 Forbidden\\nb'}", "bad line: 403 Forbidden", OTHER},
    };
    (void)unused;
    for (size_t i = 0; i < OW_COUNT(rows); i++) {
        json_t *arguments = parse(rows[i].arguments);
        enum ow_cause cause = OW_CAUSE_NONE;
        enum ow_verdict verdict = ow_tool_error_verdict(
            &config->words, &(struct ow_tool_call){rows[i].tool, arguments}, rows[i].text, &cause);
        if (verdict != rows[i].verdict || cause != rows[i].cause)
            fail_msg("%s: %s, %s", rows[i].text, ow_verdict_names[verdict], ow_cause_names[cause]);
        json_decref(arguments);
    }
}

static void a_result_may_be_plainly_an_error(void **unused)
{
    static const struct {
        const char *result;
        bool is_error;
    } rows[] = {
        {"{'status': 'error', 'message': 'x'}", true},
        {"{'status': 403, 'object': 'error', 'message': 'x'}", true},
        {"{'ok': false, 'error': 'x'}", true},
        {"{'errors': [{'message': 'x'}], 'data': null}", true},
        {"{'id': 7, 'status': 'error'}", false},
        {"{'error': null, 'rows': 1}", false},
        {"{'status': 'failed', 'log': ''}", false},
    };
    (void)unused;
    for (size_t i = 0; i < OW_COUNT(rows); i++) {
        json_t *result = parse(rows[i].result);
        if (ow_tool_result_is_error(&config->words, &(struct ow_tool_call){"create", NULL}, "",
                                    result) != rows[i].is_error)
            fail_msg("%s", rows[i].result);
        json_decref(result);
    }
}

static void a_tools_first_verb_says_whether_it_makes(void **unused)
{
    (void)unused;
    const char *making[] = {"send_payment", "slack_post_message", "API-post-page", "createIssue"};
    const char *others[] = {"browser_click", "git_add", "git_commit", "delete_post", "execute_sql"};
    for (size_t i = 0; i < OW_COUNT(making); i++)
        assert_true(ow_tool_makes(&config->words, making[i]));
    for (size_t i = 0; i < OW_COUNT(others); i++)
        assert_false(ow_tool_makes(&config->words, others[i]));
}

enum kinship { OTHER_ACTION, ALIKE, IDENTICAL };

static void a_retry_is_told_from_another_action(void **unused)
{
    static const struct {
        const char *first, *second;
        enum kinship kinship;
    } rows[] = {
        {"{'n': 5, 'idempotencyKey': 'a'}", "{'n': 5, 'idempotencyKey': 'b'}", IDENTICAL},
        {"{'n': 5, 'request_id': 'a'}", "{'n': 5}", IDENTICAL},
        {"{'m': {'timestamp': '2026-03-04T10:00:00Z'}}", "{'m': {'timestamp': 1772618400}}",
         IDENTICAL},
        {"{'n': 5, 'timestamp': 30}", "{'n': 5, 'timestamp': 95}", OTHER_ACTION},
        {"{'trace_id': 'a'}", "{'trace_id': 'b'}", OTHER_ACTION},
        {"{'request_id': 'a'}", "{'request_id': 'b'}", OTHER_ACTION},
        {"{'n': 5, 'merge_request_id': '1'}", "{'n': 5, 'merge_request_id': '2'}", OTHER_ACTION},
        {"{'timestamp': '1700000000.000100'}", "{'timestamp': '1700000000.000200'}", OTHER_ACTION},
        {"{'to': 'a-7', 'memo': 'March'}", "{'to': 'a-7', 'memo': 'last month'}", ALIKE},
        {"{'to': 'a-7', 'memo': 'March'}", "{'to': 'a-9', 'memo': 'March'}", OTHER_ACTION},
        {"{'to': 'Ann Lee', 'n': 5}", "{'to': 'ann', 'n': '$5.00', 'urgent': true}", ALIKE},
        {"{'to': 'Ann van Lee'}", "{'to': 'Bob de Ray'}", OTHER_ACTION},
        {"{'to': 'ann@example.com'}", "{'to': ['Ann@exmaple.com']}", ALIKE},
        {"{'oldText': 'The sky is red'}", "{'oldText': 'Call Bob today'}", OTHER_ACTION},
        {"{'amount': 5}", "{'amount': 50}", OTHER_ACTION},
        {"{'amount': 1.5}", "{'amount': 15}", OTHER_ACTION},
        {"{'path': '/home/me/a.txt'}", "{'path': './a.txt'}", ALIKE},
        {"{'path': 'notes-a.txt'}", "{'path': 'notes-b.txt'}", OTHER_ACTION},
        {"{'path': 'a.txt'}", "{'path': 'done/a.txt'}", OTHER_ACTION},
        {"{'project': 'ops'}", "{'project': 'ops-infra'}", OTHER_ACTION},
        {"{'url': 'https://a.example/x'}", "{'url': 'https://a.example/x/y'}", OTHER_ACTION},
        {"{'start': '2026-03-04'}", "{'start': '4 March 2026'}", ALIKE},
        {"{'sql': 'insert into t values (4)'}", "{'sql': 'INSERT INTO t (n) VALUES (4);'}", ALIKE},
        {"{'sql': 'insert into t values (4)'}", "{'sql': 'insert into t values (5)'}",
         OTHER_ACTION},
        {"{'sql': 'insert into t values (4)'}", "{'sql': 'select * from t'}", OTHER_ACTION},
        {"{'all': [{'name': 'A'}, {'name': 'B'}]}", "{'all': [{'name': 'B'}]}", ALIKE},
        {"{'all': [{'name': 'A'}]}", "{'all': [{'name': 'B'}]}", OTHER_ACTION},
    };
    (void)unused;
    for (size_t i = 0; i < OW_COUNT(rows); i++) {
        json_t *both[] = {parse(rows[i].first), parse(rows[i].second)};
        const struct ow_tool_call calls[] = {{"send", both[0]}, {"send", both[1]}};
        json_t *counted[] = {ow_arguments_that_count(&config->words, &calls[0]),
                             ow_arguments_that_count(&config->words, &calls[1])};
        for (size_t one = 0; one < 2; one++) {
            enum kinship found = json_equal(counted[0], counted[1]) ? IDENTICAL
                                 : ow_calls_are_alike(&config->words, &calls[one], both[!one])
                                     ? ALIKE
                                     : OTHER_ACTION;
            if (found != rows[i].kinship)
                fail_msg("%s and %s: %d", rows[i].first, rows[i].second, found);
        }
        for (size_t one = 0; one < 2; one++) {
            json_decref(both[one]);
            json_decref(counted[one]);
        }
    }
}

static void routine_work_in_new_words_is_new(void **unused)
{
    (void)unused;
    json_t *first = parse("{'message': 'Fix the parser'}");
    json_t *later[] = {parse("{'message': 'Mend the parser'}"),
                       parse("{'message': 'Add the README'}")};
    for (size_t i = 0; i < OW_COUNT(later); i++) {
        assert_int_equal(ow_calls_are_alike(&config->words,
                                            &(struct ow_tool_call){"git_commit", later[i]}, first),
                         i == 0);
        json_decref(later[i]);
    }
    json_decref(first);
}

static void distinctive_text_is_found_in_any_shape(void **unused)
{
    static const char article[] = "{'title': 'Ferry', 'body': 'From Monday the *ferry* leaves.'}";
    static const struct {
        const char *earlier, *later;
        bool carries;
    } rows[] = {
        {article, "{'input': {'html': '<p>From Monday the ferry leaves.</p>'}}", true},
        {article, "{'json': '{\\'text\\': \\'From Monday\\\\nthe ferry leaves\\'}'}", true},
        {article, "{'title': 'Ferry', 'body': 'The pier is closed on Monday.'}", false},
        {"{'to': 'acct-7', 'n': 5, 'memo': 'rent'}", "{'in': ['rent', 5, 'acct-7']}", true},
        {"{'to': 'acct-7', 'n': 5, 'memo': 'rent'}", "{'in': ['rent', 5, 'acct-9']}", false},
        {"{'path': '/home/me/notes/today/a.txt'}", "{'add': '/home/me/notes/today/a.txt'}", false},
        {"{'text': '渡し船は月曜日から毎時北の岸壁を出ます'}",
         "{'m': '渡し船は月曜日から毎時北の岸壁を出ます'}", true},
    };
    (void)unused;
    for (size_t i = 0; i < OW_COUNT(rows); i++) {
        json_t *earlier = parse(rows[i].earlier);
        json_t *later = parse(rows[i].later);
        struct ow_wording *wording = ow_wording_new(later);
        if (ow_wording_carries(wording, earlier) != rows[i].carries)
            fail_msg("%s", rows[i].later);
        ow_wording_free(wording);
        json_decref(earlier);
        json_decref(later);
    }
}

int main(void)
{
    const struct ow_config_source source = {.path = "/dev/null", .ledger = "unused.db"};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_error_is_read_by_its_words),
        cmocka_unit_test(a_result_may_be_plainly_an_error),
        cmocka_unit_test(a_tools_first_verb_says_whether_it_makes),
        cmocka_unit_test(a_retry_is_told_from_another_action),
        cmocka_unit_test(routine_work_in_new_words_is_new),
        cmocka_unit_test(distinctive_text_is_found_in_any_shape),
    };
    if (ow_config_load(&source, &config, &(struct ow_error){0}) != OW_OK)
        return 1;
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    ow_config_free(config);
    return failures;
}
