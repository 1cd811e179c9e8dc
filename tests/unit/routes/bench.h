/* A loop, its routes and a scratch folder, with calls that wait for the callback. JSON is written
 * with ' for ", to spare the backslashes. */
#pragma once

#include "base/clock.h"
#include "routes/routes.h"
#include "unit.h"

#define SECRET "s3cret/token"
#define KEY "0123456789abcdef0123456789abcdef"
#define PATIENCE_MS OW_MINUTE_MS /* For a time-out that must not happen. */

struct bench {
    struct event_base *loop;
    struct ow_routes *routes;
    struct ow_limits limits;
    struct ow_secrets secrets;
    char *folder;

    /* What the last callback was given. */
    size_t callbacks;
    int answer; /* The verdict, the finding, or whether it was ok. */
    char *detail;
    char *value; /* The result, matches or output, as JSON with ' for "; "" for none. */
    int64_t retry_after_ms;
};

int bench_set_up(void **state);
int bench_tear_down(void **state);
#define BENCH_TEST(test) cmocka_unit_test_setup_teardown(test, bench_set_up, bench_tear_down)

/* Frees the routes, and with them every connection and child, and makes new ones. */
void bench_restart(struct bench *bench);

json_t *json_of(const char *text);
struct ow_call bench_call(const struct bench *bench, enum ow_transport transport);

/* These take `request`. */
void bench_start_send(struct bench *bench, const struct ow_route *route, json_t *request);
void bench_send(struct bench *bench, const struct ow_route *route, json_t *request);
void bench_look(struct bench *bench, const struct ow_lookup *lookup, json_t *request,
                const char *conditions);
void bench_read_back(struct bench *bench, const struct ow_call *call, json_t *request,
                     const char *conditions);
void bench_probe(struct bench *bench, const struct ow_call *call, json_t *request);
void bench_run_subprocess(struct bench *bench, const struct ow_subprocess *subprocess);

/* `detail` need only be a part of it. `value` may be NULL, for any. */
void bench_expect(const struct bench *bench, const char *name, int answer, const char *detail,
                  const char *value);
