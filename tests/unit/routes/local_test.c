/* The transports that act on this machine: `exec`, with subprocesses, and `file`. */
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "routes/bench.h"

static json_t *shell(const char *script)
{
    return json_pack("{s:[s,s,s]}", "argv", "sh", "-c", script);
}

static void each_ending_has_its_verdict(void **state)
{
    static const struct {
        const char *name, *script;
        enum ow_verdict verdict;
        const char *detail, *result;
    } rows[] = {
        {"a result", "echo '{\"id\": 7}'; echo noise >&2", OW_VERDICT_APPLIED, "exit status 0",
         "{'id':7}"},
        {"no result", "true", OW_VERDICT_UNKNOWN, "empty", ""},
        {"a failure", "echo no disk >&2; exit 1", OW_VERDICT_UNKNOWN, "exit status 1: no disk", ""},
        {"a listed status", "echo no title; exit 3", OW_VERDICT_REJECTED, "exit status 3: no title",
         ""},
        {"a program that started", "exit 127", OW_VERDICT_UNKNOWN, "exit status 127", ""},
        {"a signal that we ignore", "kill -PIPE $$", OW_VERDICT_UNKNOWN, "signal 13", ""},
        {"a signal that we block", "kill -USR1 $$", OW_VERDICT_UNKNOWN, "ended by signal", ""},
        {"the end of long errors", "yes " SECRET " | head -n 50000 >&2; echo at last >&2; exit 1",
         OW_VERDICT_UNKNOWN, "[hidden] at last", ""},
        {"a secret at the cut of errors that are not UTF-8",
         "printf '\\377" SECRET "%0292d' 0 >&2; exit 1", OW_VERDICT_UNKNOWN, ": …[hidden]000", ""},
        {"endless output", "yes", OW_VERDICT_UNKNOWN, "larger than the limit", ""},
    };
    struct bench *bench = *state;
    json_t *result = json_of("{'id': '/id'}");
    struct ow_route route = {.call = bench_call(bench, OW_TRANSPORT_EXEC), .result = result};
    const struct ow_verdict_rule rule = {.lowest = 2, .highest = 4, .verdict = OW_VERDICT_REJECTED};
    route.call.reading = (struct ow_reading){.rules = &rule, .rule_count = 1};
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGUSR1);
    sigprocmask(SIG_BLOCK, &blocked, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGCHLD, SIG_IGN);
    bench->limits.answer_bytes = 1 << 20;
    for (size_t i = 0; i < OW_COUNT(rows); i++) {
        bench_send(bench, &route, shell(rows[i].script));
        bench_expect(bench, rows[i].name, (int)rows[i].verdict, rows[i].detail, rows[i].result);
    }
    json_decref(result);
}

static void a_program_that_cannot_start_is_not_sent(void **state)
{
    static const struct {
        const char *request, *detail;
    } rows[] = {
        {"{'argv': ['onceward-no-such-program']}", "no such program"},
        {"{'argv': ['sh'], 'env': {'PATH': 'bin'}}", "no such program"},
        {"{'argv': ['./missing']}", "No such file"},
        {"{'argv': ['./']}", "Permission denied"},
        {"{'argv': ['echo', 'a\\u0000b']}", "NUL"},
    };
    struct bench *bench = *state;
    struct ow_route route = {.call = bench_call(bench, OW_TRANSPORT_EXEC)};
    for (size_t i = 0; i < OW_COUNT(rows); i++) {
        bench_send(bench, &route, json_of(rows[i].request));
        bench_expect(bench, rows[i].request, OW_VERDICT_NOT_SENT, rows[i].detail, "");
        bench_probe(bench, &route.call, json_of(rows[i].request));
        bench_expect(bench, rows[i].request, false, rows[i].detail, "");
    }
    bench_probe(bench, &route.call, shell("touch ran"));
    bench_expect(bench, "a probe", true, "ready", "");
    bench_send(bench, &route, shell("test ! -e ran && echo 'exit 0' >plain && chmod +x plain"));
    bench_expect(bench, "the probe ran nothing", OW_VERDICT_APPLIED, "", "{}");
    bench_send(bench, &route, json_of("{'argv': ['./plain']}"));
    bench_expect(bench, "no shell steps in", OW_VERDICT_NOT_SENT, "Exec format error", "");
}

static void a_child_gets_the_key_and_nothing_private(void **state)
{
    struct bench *bench = *state;
    json_t *result = json_of("{'seen': ''}");
    struct ow_route route = {.call = bench_call(bench, OW_TRANSPORT_EXEC), .result = result};
    setenv("ONCEWARD_TOKEN", "private", 1);
    setenv("ONCEWARD_KEY", "stale", 1);
    setenv("KEPT", "ours", 1);
    setenv("CHANGED", "ours", 1);
    assert_int_equal(dup2(STDOUT_FILENO, 9), 9);
    json_t *request = shell("test ! -e /dev/fd/9 && "
                            "echo \\\"$ONCEWARD_KEY ${ONCEWARD_TOKEN-none} $KEPT $CHANGED\\\"");
    json_object_set_new(request, "env", json_of("{'CHANGED': '$(its)'}"));
    bench_send(bench, &route, request);
    close(9);
    bench_expect(bench, "the environment", OW_VERDICT_APPLIED, "",
                 "{'seen':'" KEY " none ours $(its)'}");
    json_decref(result);
}

static void large_input_blocks_nothing(void **state)
{
    struct bench *bench = *state;
    json_t *result = json_of("{'id': '/id'}");
    struct ow_route route = {.call = bench_call(bench, OW_TRANSPORT_EXEC), .result = result};
    char *large = ow_format("{%*s\"id\": 7}", 4 << 20, "");
    bench_send(bench, &route, json_pack("{s:[s], s:s}", "argv", "cat", "stdin", large));
    bench_expect(bench, "echoed", OW_VERDICT_APPLIED, "", "{'id':7}");
    bench_send(bench, &route,
               json_pack("{s:[s,s], s:s}", "argv", "echo", "{\"id\": 8}", "stdin", large));
    bench_expect(bench, "left unread", OW_VERDICT_APPLIED, "", "{'id':8}");
    free(large);
    json_decref(result);
}

static char *make_fifo(const struct bench *bench)
{
    char *path = ow_format("%s/fifo", bench->folder);
    assert_int_equal(mkfifo(path, 0600), 0);
    return path;
}

static void a_grandchild_that_keeps_the_pipe_is_not_awaited(void **state)
{
    struct bench *bench = *state;
    struct ow_route route = {.call = bench_call(bench, OW_TRANSPORT_EXEC)};
    char *fifo = make_fifo(bench);
    bench_send(bench, &route, shell("cat fifo &"));
    bench_expect(bench, "it exited", OW_VERDICT_APPLIED, "", "{}");
    close(open(fifo, O_WRONLY)); /* Lets the grandchild end. */
    free(fifo);
}

/* Returns a descriptor that reads as ended once the grandchild is gone. */
static int start_with_grandchild(struct bench *bench, const struct ow_route *route)
{
    char *fifo = make_fifo(bench);
    bench_start_send(bench, route, shell("(exec >fifo; sleep 30; echo survived) & wait"));
    int descriptor = open(fifo, O_RDONLY);
    free(fifo);
    return descriptor;
}

static void expect_no_survivor(int descriptor)
{
    char byte = 0;
    assert_int_equal(read(descriptor, &byte, 1), 0);
    close(descriptor);
    assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
}

static void the_time_out_ends_the_whole_group(void **state)
{
    struct bench *bench = *state;
    struct ow_route route = {.call = bench_call(bench, OW_TRANSPORT_EXEC)};
    route.call.timeout_ms = OW_SECOND_MS;
    int grandchild = start_with_grandchild(bench, &route);
    event_base_dispatch(bench->loop);
    bench_expect(bench, "a slow child", OW_VERDICT_UNKNOWN, "timed out after 1s", "");
    expect_no_survivor(grandchild);
}

static void freeing_ends_children_without_a_callback(void **state)
{
    struct bench *bench = *state;
    struct ow_route route = {.call = bench_call(bench, OW_TRANSPORT_EXEC)};
    int grandchild = start_with_grandchild(bench, &route);
    bench_restart(bench);
    event_base_dispatch(bench->loop);
    assert_int_equal(bench->callbacks, 0);
    expect_no_survivor(grandchild);
}

static void a_lookup_answers_on_standard_output(void **state)
{
    struct bench *bench = *state;
    struct ow_lookup lookup = {
        .call = bench_call(bench, OW_TRANSPORT_EXEC), .items = "", .follows_links = true};
    bench_look(bench, &lookup, shell("echo [1, 2, 2]"), "{'': 2}");
    bench_expect(bench, "twins on one page", OW_LOOKUP_FOUND, "2 matches", "[{},{}]");
    bench_look(bench, &lookup, shell("echo []"), "{'': 2}");
    bench_expect(bench, "none", OW_LOOKUP_NO_MATCH, "", "");
    bench_look(bench, &lookup, shell("echo []; exit 1"), "{'': 2}");
    bench_expect(bench, "a failure", OW_LOOKUP_FAILED, "exit status 1", "");
}

static void a_subprocess_gives_its_json_unchanged(void **state)
{
    struct bench *bench = *state;
    json_t *input = json_of("{'html': '" SECRET "'}");
    struct ow_subprocess subprocess = {(const char *[]){"cat", NULL}, input, PATIENCE_MS, 100};
    bench_run_subprocess(bench, &subprocess);
    bench_expect(bench, "its output", true, "", "{'html':'" SECRET "'}");
    subprocess.output_bytes_max = 5;
    bench_run_subprocess(bench, &subprocess);
    bench_expect(bench, "too much", false, "limit of 5 bytes", "");
    subprocess.argv = (const char *[]){"echo", "hi", NULL};
    bench_run_subprocess(bench, &subprocess);
    bench_expect(bench, "words", false, "not JSON", "");
    json_decref(input);
}

static void a_file_is_replaced_or_left_alone(void **state)
{
    struct bench *bench = *state;
    struct ow_route route = {.call = bench_call(bench, OW_TRANSPORT_FILE)};
    bench_probe(bench, &route.call, json_of("{'path': 'new/a.md'}"));
    bench_expect(bench, "a folder that could be made", true, "ready", "");
    bench_send(bench, &route, json_of("{'path': 'new/a.md', 'text': 'one'}"));
    bench_send(bench, &route, json_of("{'path': 'new/a.md', 'text': 'two'}"));
    bench_expect(bench, "replaced", OW_VERDICT_APPLIED, "", "{}");
    bench_send(bench, &route, json_of("{'path': 'new/a.md/b', 'text': 'three'}"));
    bench_expect(bench, "under a file", OW_VERDICT_REJECTED, "Not a directory", "");
    bench_probe(bench, &route.call, json_of("{'path': 'new/a.md/b'}"));
    bench_expect(bench, "its probe", false, "not a folder", "");
    bench_send(bench, &route, json_of("{'path': 'new', 'text': 'four'}"));
    bench_expect(bench, "over a folder", OW_VERDICT_REJECTED, "cannot write", "");

    char *path = ow_path_from(bench->folder, "new/a.md");
    struct ow_text text = {0};
    struct ow_error err;
    assert_int_equal(ow_file_read_text(path, 100, &text, &err), OW_OK);
    assert_string_equal(text.bytes, "two");
    ow_text_free(&text);
    free(path);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(each_ending_has_its_verdict),
        BENCH_TEST(a_program_that_cannot_start_is_not_sent),
        BENCH_TEST(a_child_gets_the_key_and_nothing_private),
        BENCH_TEST(large_input_blocks_nothing),
        BENCH_TEST(a_grandchild_that_keeps_the_pipe_is_not_awaited),
        BENCH_TEST(the_time_out_ends_the_whole_group),
        BENCH_TEST(freeing_ends_children_without_a_callback),
        BENCH_TEST(a_lookup_answers_on_standard_output),
        BENCH_TEST(a_subprocess_gives_its_json_unchanged),
        BENCH_TEST(a_file_is_replaced_or_left_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
