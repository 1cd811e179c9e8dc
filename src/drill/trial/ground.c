#include "drill/trial/ground.h"

#include "base/clock.h"

/* Room for content that grows as HTML, and again as JSON. */
enum { OUTPUT_PER_CONTENT_BYTE = 8 };

struct child {
    json_t *output;
    bool has_ended;
};

void ow_ground_await(struct ow_ground *ground, const bool *is_done)
{
    while (!*is_done)
        event_base_loop(ground->loop, EVLOOP_ONCE);
}

static void wake(evutil_socket_t unused, short events, void *is_over)
{
    (void)unused, (void)events;
    *(bool *)is_over = true;
}

void ow_ground_pause(struct ow_ground *ground, int64_t duration_ms)
{
    bool is_over = false;
    struct timeval duration = ow_timeval(duration_ms);
    event_base_once(ground->loop, -1, EV_TIMEOUT, wake, &is_over, &duration);
    ow_ground_await(ground, &is_over);
}

static void child_ended(void *context, json_t *output, const char *detail)
{
    struct child *child = context;
    child->output = output ? json_incref(output) : json_pack("{ss}", "detail", detail);
    child->has_ended = true;
}

json_t *ow_ground_run(struct ow_ground *ground, const char *command, const json_t *input)
{
    const char *const argv[] = {ground->terms->program, command, NULL};
    const struct ow_subprocess subprocess = {
        .argv = argv,
        .input = input,
        .timeout_ms = OW_DAY_MS, /* Each child keeps its own, shorter time. */
        .output_bytes_max = OW_DEFAULT_LIMITS.answer_bytes +
                            ground->terms->config->limits.content_bytes * OUTPUT_PER_CONTENT_BYTE,
    };
    struct child child = {0};
    ow_routes_run_subprocess(ground->routes, &subprocess, child_ended, &child);
    ow_ground_await(ground, &child.has_ended);
    return child.output;
}
