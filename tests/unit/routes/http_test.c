#include <string.h>
#include <time.h>

#include "routes/bench.h"
#include "routes/server.h"

#define CREATED "{\"id\":7}"
#define SCRIPT(...) ((const struct reply[]){__VA_ARGS__, {0}})

static json_t *post_to(const struct server *server)
{
    return json_pack("{s:s, s:s, s:{s:s}}", "method", "POST", "url", server_url(server), "json",
                     "title", "Hello");
}

static struct traffic hang_up_and_count(struct bench *bench, struct server *server)
{
    bench_restart(bench);
    return server_stop(server);
}

static void each_answer_has_its_verdict_after_one_request(void **state)
{
    static const struct {
        const char *name;
        const char *head, *body;
        enum ow_verdict verdict;
        const char *detail, *result;
    } rows[] = {
        {"a 201 with its result", "201 Created", CREATED, OW_VERDICT_APPLIED, "HTTP 201",
         "{'id':7}"},
        {"a byte-order mark", "200 OK", "\uFEFF" CREATED, OW_VERDICT_APPLIED, "", "{'id':7}"},
        {"an interim answer first", "103 Hints\r\n\r\nHTTP/1.1 200 OK", CREATED, OW_VERDICT_APPLIED,
         "HTTP 200", "{'id':7}"},
        {"a secret in the result", "200 OK", "{\"id\":\"" SECRET "\"}", OW_VERDICT_APPLIED, "",
         "{'id':'[hidden]'}"},
        {"a missing field", "200 OK", "{}", OW_VERDICT_UNKNOWN, "\"id\" is missing", ""},
        {"a null field", "200 OK", "{\"id\":null}", OW_VERDICT_UNKNOWN, "\"id\" is missing", ""},
        {"a page in place of JSON", "200 OK", "<html>", OW_VERDICT_UNKNOWN, "not valid JSON", ""},
        {"a 202 may never run", "202 Accepted", CREATED, OW_VERDICT_UNKNOWN, "HTTP 202", ""},
        {"a redirect is not followed", "307 Go\r\nLocation: /b", "", OW_VERDICT_UNKNOWN, "HTTP 307",
         ""},
        {"a 401", "401 No\r\nWWW-Authenticate: Basic", "bad " SECRET, OW_VERDICT_DENIED,
         "HTTP 401: bad [hidden]", ""},
        {"a 403 with an escaped secret", "403 No", "[\"s3cret\\/token\"]", OW_VERDICT_DENIED,
         "[hidden]", ""},
        {"a 407", "407 No", "", OW_VERDICT_DENIED, "HTTP 407", ""},
        {"a 408", "408 Late", "", OW_VERDICT_UNKNOWN, "HTTP 408", ""},
        {"a 409", "409 Conflict", "", OW_VERDICT_UNKNOWN, "HTTP 409", ""},
        {"a 422 says why", "422 No", "{\"message\":\"title is\\nrequired\"}", OW_VERDICT_REJECTED,
         "HTTP 422: title is required", ""},
        {"a 422 lists why", "422 No",
         "{\"message\":\"Bad\",\"errors\":[{\"message\":\"too long\"}]}", OW_VERDICT_REJECTED,
         "HTTP 422: Bad: too long", ""},
        {"a 429", "429 Later", "", OW_VERDICT_THROTTLED, "HTTP 429", ""},
        {"a 500", "500 Oops", "", OW_VERDICT_UNKNOWN, "HTTP 500", ""},
        {"the route's own rule", "503 Later", "", OW_VERDICT_THROTTLED, "HTTP 503", ""},
        {"no answer", NULL, "", OW_VERDICT_UNKNOWN, "connection closed", ""},
        {"not HTTP", NULL, "hello\r\n", OW_VERDICT_UNKNOWN, "127.0.0.1", ""},
        {"half a head", NULL, "HTTP/1.1 400 No\r\nServer: x\r\n", OW_VERDICT_UNKNOWN,
         "connection closed", ""},
        {"a success cut short", NULL, "HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n" CREATED,
         OW_VERDICT_UNKNOWN, "cut short", ""},
        {"a denial cut short", NULL, "HTTP/1.1 403 No\r\nContent-Length: 99\r\n\r\ns3cret/to",
         OW_VERDICT_DENIED, "cut short", ""},
    };
    struct bench *bench = *state;
    json_t *result = json_of("{'id': '/id'}");
    struct ow_route route = {.call = bench_call(bench, OW_TRANSPORT_HTTP), .result = result};
    const struct ow_verdict_rule rule = {
        .lowest = 503, .highest = 503, .verdict = OW_VERDICT_THROTTLED};
    route.call.reading = (struct ow_reading){.rules = &rule, .rule_count = 1};
    for (size_t i = 0; i < OW_COUNT(rows); i++) {
        struct server *server = server_start(SCRIPT({rows[i].head, rows[i].body, HANG_UP}), NULL);
        bench_send(bench, &route, post_to(server));
        assert_int_equal(server_stop(server).requests, 1);
        bench_expect(bench, rows[i].name, (int)rows[i].verdict, rows[i].detail, rows[i].result);
    }
    json_decref(result);
}

static void a_reused_connection_that_dies_causes_no_second_request(void **state)
{
    static const enum afterwards endings[] = {HANG_UP, GO_AWAY};
    struct bench *bench = *state;
    struct ow_route route = {.call = bench_call(bench, OW_TRANSPORT_HTTP),
                             .contract.kind = OW_CONTRACT_KEY};
    for (size_t i = 0; i < OW_COUNT(endings); i++) {
        struct server *server = server_start(
            SCRIPT({"200 OK", "", KEEP_OPEN}, {NULL, "", endings[i]}, {"200 OK", "", HANG_UP}),
            NULL);
        bench_send(bench, &route, post_to(server));
        bench_expect(bench, "with no result, no JSON is needed", OW_VERDICT_APPLIED, "", "{}");
        bench_send(bench, &route, post_to(server));
        assert_int_equal(hang_up_and_count(bench, server).requests, 2);
        bench_expect(bench, "the second send", OW_VERDICT_UNKNOWN, "connection closed", "");
    }
}

static void only_a_send_with_a_contract_reuses_an_idle_connection(void **state)
{
    struct bench *bench = *state;
    struct ow_route route = {.call = bench_call(bench, OW_TRANSPORT_HTTP)};
    for (size_t has_contract = 0; has_contract <= 1; has_contract++) {
        route.contract.kind = has_contract ? OW_CONTRACT_NATURAL : OW_CONTRACT_NONE;
        struct server *server = server_start(SCRIPT({"200 OK", "", KEEP_OPEN}), NULL);
        for (int i = 0; i < 3; i++)
            bench_send(bench, &route, post_to(server));
        nanosleep(&(struct timespec){.tv_sec = 1, .tv_nsec = 100000000}, NULL);
        bench_send(bench, &route, post_to(server));
        assert_int_equal(hang_up_and_count(bench, server).connections, has_contract ? 1 : 2);
    }
}

static void what_cannot_leave_is_not_sent(void **state)
{
    struct bench *bench = *state;
    struct ow_route route = {.call = bench_call(bench, OW_TRANSPORT_HTTP)};
    struct server *server = server_start(NULL, NULL);
    bench_send(bench, &route, post_to(server));
    bench_expect(bench, "a closed port", OW_VERDICT_NOT_SENT, "connection refused (127.0.0.1:", "");
    bench_probe(bench, &route.call, post_to(server));
    bench_expect(bench, "its probe", false, "connection refused", "");
    server_stop(server);

    server = server_start(SCRIPT({"200 OK", "", HANG_UP}), NULL);
    json_t *request = post_to(server);
    json_object_set_new(request, "headers", json_of("{'A': 'b\\r\\nC: d'}"));
    bench_send(bench, &route, request);
    bench_expect(bench, "a line break in a header", OW_VERDICT_NOT_SENT, "line break", "");
    bench_send(bench, &route,
               json_pack("{s:s, s:s+}", "method", "GET", "url", "file://", bench->folder));
    bench_expect(bench, "another scheme", OW_VERDICT_NOT_SENT, "file", "");
    bench_probe(bench, &route.call, post_to(server));
    bench_expect(bench, "a probe", true, "ready", "");
    route.call.timeout_ms = 0;
    bench_send(bench, &route, post_to(server));
    bench_expect(bench, "a deadline that has passed", OW_VERDICT_NOT_SENT, "timed out", "");
    assert_int_equal(server_stop(server).requests, 0);
}

static void nothing_leaves_once_the_deadline_has_passed(void **state)
{
    struct bench *bench = *state;
    struct ow_route route = {.call = bench_call(bench, OW_TRANSPORT_HTTP),
                             .contract.kind = OW_CONTRACT_KEY};
    struct server *server = server_start(SCRIPT({"200 OK", "", KEEP_OPEN}), NULL);
    bench_send(bench, &route,
               post_to(server)); /* With a connection ready, the next leaves at once. */
    route.call.timeout_ms = 20;
    bench_start_send(bench, &route, post_to(server));
    for (int64_t deadline_at = ow_now() + route.call.timeout_ms; ow_now() <= deadline_at;)
        nanosleep(&(struct timespec){.tv_nsec = 5000000}, NULL);
    event_base_dispatch(bench->loop);
    assert_int_equal(hang_up_and_count(bench, server).requests, 1);
    bench_expect(bench, "a stalled sender", OW_VERDICT_NOT_SENT, "timed out", "");
}

static void silence_is_unknown(void **state)
{
    struct bench *bench = *state;
    struct ow_route route = {.call = bench_call(bench, OW_TRANSPORT_HTTP)};
    struct server *server = server_start(SCRIPT({NULL, "", KEEP_OPEN}), NULL);
    route.call.timeout_ms = 25;
    do { /* On a slow machine the time can run out before the request leaves. */
        route.call.timeout_ms *= 2;
        bench_send(bench, &route, post_to(server));
    } while (bench->answer == OW_VERDICT_NOT_SENT && route.call.timeout_ms < PATIENCE_MS);
    server_stop(server);
    bench_expect(bench, "silence", OW_VERDICT_UNKNOWN, "timed out after", "");
}

static void a_request_goes_out_as_written(void **state)
{
    static const struct {
        const char *fields, *has, *lacks;
    } rows[] = {
        {"{'json': {'n': 0.1}}", "application/json\r\nContent-Length: 9\r\n\r\n{\"n\":0.1}",
         "Expect"},
        {"{'form': {'a b': 'c&d', 'e': ''}}", "\r\n\r\na%20b=c%26d&e=", "json"},
        {"{'body': 'x', 'headers': {'content-type': 'a/b'}}", "content-type: a/b", "text/plain"},
        {"{'headers': {'Empty': ''}}", "Empty:\r\nContent-Length: 0", "Content-Type"},
        {"{'method': 'DELETE'}", "DELETE /a/../b?c HTTP/1.1", "Content-"},
        {"{'method': 'HEAD'}", "HEAD /", "Content-"},
    };
    struct bench *bench = *state;
    struct ow_route route = {.call = bench_call(bench, OW_TRANSPORT_HTTP)};
    struct server *proxy = server_start(NULL, NULL);
    setenv("http_proxy", server_url(proxy), 1);
    unsetenv("no_proxy");
    unsetenv("NO_PROXY");
    for (size_t i = 0; i < OW_COUNT(rows); i++) {
        struct server *server = server_start(SCRIPT({"200 OK", "", HANG_UP}), NULL);
        json_t *request =
            json_pack("{s:s, s:s+}", "method", "PUT", "url", server_url(server), "/a/../b?c");
        json_object_update_new(request, json_of(rows[i].fields));
        bench_send(bench, &route, request);
        struct traffic traffic = server_stop(server);
        bench_expect(bench, rows[i].fields, OW_VERDICT_APPLIED, "", "{}");
        if (!strstr(traffic.last_request, rows[i].has) ||
            strstr(traffic.last_request, rows[i].lacks))
            fail_msg("%s: %s", rows[i].fields, traffic.last_request);
    }
    unsetenv("http_proxy");
    server_stop(proxy);
}

static void large_exchanges_work_up_to_the_limits(void **state)
{
    struct bench *bench = *state;
    json_t *result = json_of("{'id': '/id'}");
    struct ow_route route = {.call = bench_call(bench, OW_TRANSPORT_HTTP), .result = result};
    char *large = ow_format("{\"id\": 7, \"pad\": [\"%*s\"]}", 2 << 20, "");
    struct server *server = server_start(SCRIPT({"200 OK", large, HANG_UP}), NULL);
    json_t *request = post_to(server);
    json_object_set_new(request, "json", json_string(large));

    bench->limits.answer_bytes = strlen(large);
    bench_send(bench, &route, json_incref(request));
    bench_expect(bench, "at the limit", OW_VERDICT_APPLIED, "", "{'id':7}");
    bench->limits.json_depth = 1;
    bench_send(bench, &route, json_incref(request));
    bench_expect(bench, "too deep", OW_VERDICT_UNKNOWN, "nested deeper", "");
    bench->limits.answer_bytes--;
    bench_send(bench, &route, json_incref(request));
    bench_expect(bench, "one byte more", OW_VERDICT_UNKNOWN, "answer is larger", "");
    bench->limits.header_bytes = 20;
    bench_send(bench, &route, request);
    bench_expect(bench, "long headers", OW_VERDICT_UNKNOWN, "headers are larger", "");

    assert_null(strstr(server_stop(server).last_request, "Expect"));
    free(large);
    json_decref(result);
}

static void retry_after_is_passed_on(void **state)
{
    struct bench *bench = *state;
    struct ow_route route = {.call = bench_call(bench, OW_TRANSPORT_HTTP)};
    struct server *server =
        server_start(SCRIPT({"429 Later\r\nretry-after: 3", "", HANG_UP}), NULL);
    bench_send(bench, &route, post_to(server));
    server_stop(server);
    assert_int_equal(bench->retry_after_ms, 3000);
}

static void https_needs_a_trusted_certificate_for_the_host(void **state)
{
    struct bench *bench = *state;
    char *certificate = ow_format("%s/ca.pem", bench->folder);
    struct ow_route route = {.call = bench_call(bench, OW_TRANSPORT_HTTP)};
    const struct reply *script = SCRIPT({"200 OK", "", HANG_UP});
    struct server *server = server_start(script, &(struct identity){"IP:127.0.0.1", certificate});

    route.call.ca_file = certificate;
    bench_send(bench, &route, post_to(server));
    bench_expect(bench, "trusted", OW_VERDICT_APPLIED, "", "{}");
    bench_probe(bench, &route.call, post_to(server));
    bench_expect(bench, "trusted, probed", true, "", "");

    route.call.ca_file = NULL;
    bench_send(bench, &route, post_to(server));
    bench_expect(bench, "trusted by another route only", OW_VERDICT_NOT_SENT, "certificate", "");
    bench_probe(bench, &route.call, post_to(server));
    bench_expect(bench, "untrusted, probed", false, "certificate", "");
    assert_int_equal(server_stop(server).requests, 1);

    server = server_start(script, &(struct identity){"DNS:other.example", certificate});
    route.call.ca_file = certificate;
    bench_restart(bench); /* The old certificate is cached. */
    bench_send(bench, &route, post_to(server));
    bench_expect(bench, "another host's", OW_VERDICT_NOT_SENT, "host name", "");
    assert_int_equal(server_stop(server).requests, 0);
    free(certificate);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(each_answer_has_its_verdict_after_one_request),
        BENCH_TEST(a_reused_connection_that_dies_causes_no_second_request),
        BENCH_TEST(only_a_send_with_a_contract_reuses_an_idle_connection),
        BENCH_TEST(what_cannot_leave_is_not_sent),
        BENCH_TEST(nothing_leaves_once_the_deadline_has_passed),
        BENCH_TEST(silence_is_unknown),
        BENCH_TEST(a_request_goes_out_as_written),
        BENCH_TEST(large_exchanges_work_up_to_the_limits),
        BENCH_TEST(retry_after_is_passed_on),
        BENCH_TEST(https_needs_a_trusted_certificate_for_the_host),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
