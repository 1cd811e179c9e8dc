#include "drill/trial/proxy.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/json.h"
#include "base/json_write.h"
#include "drill/loopback.h"
#include "drill/trial/wire.h"

enum { SECRET_DIGITS = 32 };

/* One write on its way. */
struct write {
    struct ow_fault_proxy *proxy;
    struct ow_exchange *client; /* NULL once it has been answered or cut off. */
    json_t *posted;
    const struct ow_step *step;
    const struct ow_route *route;
    bool is_decisive; /* The trial is about what the service does with it. */
};

struct ow_fault_proxy_inside {
    struct ow_http_server *http;
    char *path;
    struct ow_routes *routes;
    const struct ow_aim *aim;
    bool is_mended;
    struct write *late;
    size_t writes_out;
};

static void hang_up(struct write *write)
{
    if (write->client)
        ow_exchange_end(write->client, false);
    json_decref(write->posted);
    free(write);
}

static void answer(struct write *write, int status, json_t *body)
{
    ow_exchange_answer_json(write->client, status, body);
    json_decref(body);
    write->client = NULL;
    hang_up(write);
}

static void pass_on(struct write *write, const struct ow_outcome *outcome)
{
    answer(write, OW_WIRE_CARRIED,
           json_pack("{s{si ss sO* sI}}", "outcome", "verdict", (int)outcome->verdict, "detail",
                     outcome->detail, "result", outcome->result, "retry_after_ms",
                     (json_int_t)outcome->retry_after_ms));
}

static bool is_taken(const struct ow_outcome *outcome)
{
    return outcome->verdict == OW_VERDICT_APPLIED || outcome->verdict == OW_VERDICT_UNKNOWN;
}

/* An echo of the request would be the same for a duplicate. A short number may stand in the request
 * by chance, so only text is suspected. */
static bool says_something_new(const struct write *write, json_t *result)
{
    char *request = ow_json_write(json_object_get(write->posted, "request"));
    const char *name = NULL;
    const json_t *value = NULL;
    bool is_new = false;
    json_object_foreach (result, name, value) {
        char *written = ow_json_write(value);
        is_new |= !json_is_string(value) || !strstr(request, written);
        free(written);
    }
    free(request);
    return is_new;
}

static void tally(const struct write *write, const struct ow_outcome *outcome)
{
    struct ow_fault_proxy *proxy = write->proxy;
    struct ow_traffic *traffic = &proxy->traffic[write->step - proxy->inside->aim->intent->steps];
    traffic->sent += outcome->verdict != OW_VERDICT_NOT_SENT;
    traffic->taken += is_taken(outcome);
    traffic->applied += outcome->verdict == OW_VERDICT_APPLIED;
    bool is_new = outcome->verdict == OW_VERDICT_APPLIED;
    traffic->named += is_new && says_something_new(write, outcome->result);
    for (size_t i = 0; is_new && i < json_array_size(traffic->results); i++)
        is_new = !json_equal(json_array_get(traffic->results, i), outcome->result);
    if (is_new)
        json_array_append(traffic->results, outcome->result);

    if (write->is_decisive && !proxy->has_decision) {
        /* A rate limit or a broken connection would say nothing of what a repeat does. */
        proxy->has_decision = outcome->verdict == OW_VERDICT_APPLIED ||
                              outcome->verdict == OW_VERDICT_REJECTED ||
                              outcome->status / 100 == 2 || outcome->status == OW_HTTP_CONFLICT;
        free(proxy->last_word);
        proxy->last_word = ow_copy(outcome->detail);
    }
}

/* The id came over a socket, so it is believed only of a child of ours. */
static void kill_worker(const struct write *write)
{
    pid_t process = (pid_t)json_integer_value(json_object_get(write->posted, "process"));
    siginfo_t unused;
    if (process > 0 && waitid(P_PID, (id_t)process, &unused, WEXITED | WNOHANG | WNOWAIT) == 0)
        kill(process, SIGKILL);
}

/* Whether the fault is still to strike, and at this step. */
static bool is_awaited(const struct write *write)
{
    const struct ow_fault_proxy *proxy = write->proxy;
    return write->step == proxy->inside->aim->step && !proxy->has_struck &&
           !proxy->inside->is_mended;
}

static void carry(struct write *write);

static void strike_after_commit(struct write *write)
{
    const struct ow_case *what = write->proxy->inside->aim->what;
    write->proxy->has_struck = true;
    if (what->fault == OW_FAULT_DOUBLE) {
        write->is_decisive = true;
        carry(write);
    } else if (what->fault == OW_FAULT_STATUS) {
        answer(write, what->status, json_pack("{ss}", "message", "a fault caused by the drill"));
    } else {
        if (what->fault == OW_FAULT_KILL)
            kill_worker(write);
        hang_up(write);
    }
}

static void carried(void *context, const struct ow_outcome *outcome)
{
    struct write *write = context;
    const struct ow_aim *aim = write->proxy->inside->aim;
    write->proxy->inside->writes_out--;
    tally(write, outcome);
    if (is_awaited(write) && is_taken(outcome))
        strike_after_commit(write);
    else if (write->is_decisive && !aim->repeat_route)
        hang_up(write); /* Onceward did not send this one, or has given up on it. */
    else
        pass_on(write, outcome);
}

static void carry(struct write *write)
{
    struct ow_fault_proxy_inside *inside = write->proxy->inside;
    const struct ow_sending sending = {.route = write->route,
                                       .request = json_object_get(write->posted, "request"),
                                       .key = ow_json_text(write->posted, "key"),
                                       .deadline_at = ow_now() + write->route->call.timeout_ms};
    inside->writes_out++;
    ow_routes_send(inside->routes, &sending, carried, write);
}

/* Closing the other routes is what brings onceward to the one that the trial needs. */
static bool is_closed(const struct write *write)
{
    const struct ow_fault_proxy *proxy = write->proxy;
    const struct ow_aim *aim = proxy->inside->aim;
    if (write->step != aim->step || proxy->inside->is_mended)
        return false;
    const struct ow_route *open = proxy->has_struck ? aim->repeat_route : aim->route;
    return aim->what->fault == OW_FAULT_OUTAGE || (open && open != write->route);
}

static void receive(struct write *write)
{
    struct ow_fault_proxy *proxy = write->proxy;
    const struct ow_aim *aim = proxy->inside->aim;
    enum ow_fault fault = is_awaited(write) ? aim->what->fault : OW_FAULT_NONE;
    if (is_closed(write)) {
        proxy->has_struck |= fault == OW_FAULT_OUTAGE;
        pass_on(write, &(struct ow_outcome){.verdict = OW_VERDICT_NOT_SENT,
                                            .detail = "the drill has closed this route"});
    } else if (fault == OW_FAULT_DROP) {
        proxy->has_struck = true;
        hang_up(write);
    } else if (fault == OW_FAULT_LATE) {
        proxy->has_struck = write->is_decisive = true;
        proxy->inside->late = write;
    } else {
        write->is_decisive = write->route == aim->repeat_route;
        carry(write);
    }
}

static const struct ow_route *route_named(const struct ow_step *step, const char *name)
{
    for (size_t i = 0; step && i < step->route_count; i++)
        if (ow_same(step->routes[i].name, name))
            return &step->routes[i];
    return NULL;
}

static void serve(void *context, struct ow_exchange *exchange, const struct ow_message *request)
{
    struct ow_fault_proxy *proxy = context;
    struct write *write = ow_alloc(1, sizeof *write);
    *write = (struct write){.proxy = proxy, .client = exchange};
    if (ow_same_secret(request->second, proxy->inside->path) &&
        ow_json_parse(request->body, request->body_length, &write->posted, &(struct ow_error){0}) ==
            OW_OK) {
        write->step =
            ow_intent_step(proxy->inside->aim->intent, ow_json_text(write->posted, "step"));
        write->route = route_named(write->step, ow_json_text(write->posted, "route"));
    }
    if (write->route)
        receive(write);
    else
        pass_on(write,
                &(struct ow_outcome){.verdict = OW_VERDICT_NOT_SENT,
                                     .detail = "the drill's proxy does not know this write"});
}

enum ow_code ow_fault_proxy_open(struct ow_fault_proxy *proxy, struct event_base *loop,
                                 struct ow_routes *routes, const struct ow_aim *aim,
                                 struct ow_error *err)
{
    struct ow_fault_proxy_inside *inside = ow_alloc(1, sizeof *inside);
    *inside = (struct ow_fault_proxy_inside){
        .path = ow_format("/%s", ow_random_hex(SECRET_DIGITS).text),
        .routes = routes,
        .aim = aim,
    };
    *proxy = (struct ow_fault_proxy){.inside = inside};
    for (size_t i = 0; i < aim->intent->step_count; i++)
        proxy->traffic[i].results = json_array();
    if (ow_loopback_start(loop, serve, proxy, &inside->http, err) != OW_OK)
        return err->code;
    proxy->url = ow_format("%s%s", ow_http_server_url(inside->http), inside->path);
    return OW_OK;
}

void ow_fault_proxy_close(struct ow_fault_proxy *proxy)
{
    if (proxy->inside->late)
        hang_up(proxy->inside->late);
    ow_http_server_free(proxy->inside->http);
    for (size_t i = 0; i < OW_STEPS_MAX; i++)
        json_decref(proxy->traffic[i].results);
    free(proxy->inside->path);
    free(proxy->inside);
    free(proxy->last_word);
    free(proxy->url);
}

void ow_fault_proxy_mend(struct ow_fault_proxy *proxy)
{
    proxy->inside->is_mended = true;
    if (proxy->inside->late)
        carry(proxy->inside->late);
    proxy->inside->late = NULL;
}

bool ow_fault_proxy_is_busy(const struct ow_fault_proxy *proxy)
{
    return proxy->inside->writes_out > 0;
}
