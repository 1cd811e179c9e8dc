#include "drill/trial/proxy.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "drill/trial/ground.h"
#include "unit.h"

static const struct ow_route to_a_file = {
    .name = "file", .call = {.transport = OW_TRANSPORT_FILE, .timeout_ms = OW_MINUTE_MS}};
static const struct ow_step step = {.name = "save", .routes = &to_a_file, .route_count = 1};
static const struct ow_intent intent = {.steps = &step, .step_count = 1};
static const struct ow_aim aim = {.what = &(const struct ow_case){0}, .intent = &intent};

static void note_answer(void *is_answered, const struct ow_outcome *outcome)
{
    (void)outcome;
    *(bool *)is_answered = true;
}

static void post_write(struct ow_ground *ground, const char *url, const char *path)
{
    static const struct ow_route by_http = {.call.transport = OW_TRANSPORT_HTTP};
    json_t *post =
        json_pack("{ss ss s{ss ss s{ss ss}}}", "method", "POST", "url", url, "json", "step", "save",
                  "route", "file", "request", "path", path, "text", "written");
    bool is_answered = false;
    ow_routes_send(ground->routes,
                   &(struct ow_sending){&by_http, post, NULL, ow_now() + OW_MINUTE_MS, NULL},
                   note_answer, &is_answered);
    ow_ground_await(ground, &is_answered);
    json_decref(post);
}

static void only_a_write_with_the_secret_is_carried(void **unused)
{
    (void)unused;
    const struct ow_limits limits = OW_DEFAULT_LIMITS;
    const struct ow_secrets secrets = {0};
    struct ow_error err;
    struct ow_fault_proxy proxy;
    struct ow_ground ground = {.loop = event_base_new()};
    ground.routes = ow_routes_new(ground.loop, &limits, &secrets);
    assert_int_equal(ow_folder_make_temporary(&ground.folder, &err), OW_OK);
    assert_int_equal(ow_fault_proxy_open(&proxy, ground.loop, ground.routes, &aim, &err), OW_OK);
    char *path = ow_path_from(ground.folder, "effect");
    char *wrong_url = ow_format("%.*sx", (int)strlen(proxy.url) - 1, proxy.url);

    post_write(&ground, wrong_url, path);
    assert_int_not_equal(access(path, F_OK), 0);
    post_write(&ground, proxy.url, path);
    assert_int_equal(access(path, F_OK), 0);
    assert_int_equal(proxy.traffic[0].applied, 1);

    free(wrong_url);
    free(path);
    ow_fault_proxy_close(&proxy);
    ow_routes_free(ground.routes);
    event_base_free(ground.loop);
    ow_folder_remove(ground.folder);
    free(ground.folder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_a_write_with_the_secret_is_carried)};
    signal(SIGPIPE, SIG_IGN);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
