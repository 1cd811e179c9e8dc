#include "routes/bench.h"

#include <string.h>

#include "base/file.h"
#include "base/json.h"
#include "base/json_write.h"

int bench_set_up(void **state)
{
    ow_json_init();
    struct bench *bench = ow_alloc(1, sizeof *bench);
    *bench = (struct bench){.loop = event_base_new(), .limits = OW_DEFAULT_LIMITS};
    struct ow_error err;
    if (ow_folder_make_temporary(&bench->folder, &err) != OW_OK)
        fail_msg("%s", err.message);
    ow_secrets_add(&bench->secrets, SECRET);
    bench_restart(bench);
    *state = bench;
    return 0;
}

int bench_tear_down(void **state)
{
    struct bench *bench = *state;
    ow_routes_free(bench->routes);
    event_base_free(bench->loop);
    ow_secrets_free(&bench->secrets);
    ow_folder_remove(bench->folder);
    free(bench->folder);
    free(bench->detail);
    free(bench->value);
    free(bench);
    return 0;
}

void bench_restart(struct bench *bench)
{
    ow_routes_free(bench->routes);
    bench->routes = ow_routes_new(bench->loop, &bench->limits, &bench->secrets);
}

static char *swap(char *text, char from, char to)
{
    for (char *at = text; (at = strchr(at, from));)
        *at = to;
    return text;
}

json_t *json_of(const char *text)
{
    char *quoted = swap(ow_copy(text), '\'', '"');
    json_t *json = NULL;
    struct ow_error err;
    if (ow_json_parse(quoted, strlen(quoted), &json, &err) != OW_OK)
        fail_msg("%s: %s", text, err.message);
    free(quoted);
    return json;
}

struct ow_call bench_call(const struct bench *bench, enum ow_transport transport)
{
    return (struct ow_call){
        .transport = transport, .timeout_ms = PATIENCE_MS, .folder = bench->folder};
}

static void note(struct bench *bench, int answer, const char *detail, const json_t *value)
{
    free(bench->detail);
    free(bench->value);
    bench->callbacks++;
    bench->answer = answer;
    bench->detail = ow_copy(detail);
    bench->value = value ? swap(ow_json_write(value), '"', '\'') : ow_copy("");
}

static void on_sent(void *context, const struct ow_outcome *outcome)
{
    struct bench *bench = context;
    note(bench, (int)outcome->verdict, outcome->detail, outcome->result);
    bench->retry_after_ms = outcome->retry_after_ms;
}

static void on_looked(void *bench, const struct ow_sighting *sighting)
{
    note(bench, (int)sighting->finding, sighting->detail, sighting->matches);
}

static void on_answered(void *bench, bool ok, const char *detail)
{
    note(bench, ok, detail, NULL);
}

static void on_compared(void *context, bool ok, const char *detail, int64_t retry_after_ms)
{
    struct bench *bench = context;
    note(bench, ok, detail, NULL);
    bench->retry_after_ms = retry_after_ms;
}

static void on_subprocess_done(void *bench, json_t *output, const char *detail)
{
    note(bench, output != NULL, detail, output);
}

/* Also shows that the callback comes once, never early, and that nothing keeps the loop alive. */
static void await_callback(struct bench *bench)
{
    assert_int_equal(bench->callbacks, 0);
    event_base_dispatch(bench->loop);
    assert_int_equal(bench->callbacks, 1);
    bench->callbacks = 0;
}

void bench_start_send(struct bench *bench, const struct ow_route *route, json_t *request)
{
    struct ow_sending sending = {route, request, KEY, ow_now() + route->call.timeout_ms, NULL};
    ow_routes_send(bench->routes, &sending, on_sent, bench);
    json_decref(request);
}

void bench_send(struct bench *bench, const struct ow_route *route, json_t *request)
{
    bench_start_send(bench, route, request);
    await_callback(bench);
}

void bench_look(struct bench *bench, const struct ow_lookup *lookup, json_t *request,
                const char *conditions)
{
    json_t *match = json_of(conditions);
    ow_routes_look(bench->routes, lookup, &(struct ow_question){request, match, KEY, 0}, on_looked,
                   bench);
    json_decref(match);
    json_decref(request);
    await_callback(bench);
}

void bench_read_back(struct bench *bench, const struct ow_call *call, json_t *request,
                     const char *conditions)
{
    json_t *expect = json_of(conditions);
    ow_routes_read_back(bench->routes, call, &(struct ow_question){request, expect, KEY, 0},
                        on_compared, bench);
    json_decref(expect);
    json_decref(request);
    await_callback(bench);
}

void bench_probe(struct bench *bench, const struct ow_call *call, json_t *request)
{
    ow_routes_probe(bench->routes, call, request, on_answered, bench);
    json_decref(request);
    await_callback(bench);
}

void bench_run_subprocess(struct bench *bench, const struct ow_subprocess *subprocess)
{
    ow_routes_run_subprocess(bench->routes, subprocess, on_subprocess_done, bench);
    await_callback(bench);
}

void bench_expect(const struct bench *bench, const char *name, int answer, const char *detail,
                  const char *value)
{
    if (bench->answer != answer || !strstr(bench->detail, detail) ||
        (value && !ow_same(bench->value, value)) || strstr(bench->detail, "s3c"))
        fail_msg("%s: got %d, \"%s\", %s; want %d, \"%s\", %s", name, bench->answer, bench->detail,
                 bench->value, answer, detail, value ? value : "any value");
}
