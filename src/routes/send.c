/* One attempt, and its verdict. */
#include "routes/judge.h"
#include "routes/result.h"
#include "routes/transport.h"

struct send {
    const struct ow_route *route;
    struct ow_outcome outcome;
    char *detail;
    char *overwritten;
    ow_sent *done;
    void *context;
};

/* Where there is no status to show, what was said beside the answer may be all the news. */
static char *describe_success(const struct ow_answer *answer)
{
    if (answer->transport->status_name)
        return ow_answer_detail(answer, "");
    return ow_answer_detail(answer, answer->remark.length > 0 ? answer->remark.bytes : "done");
}

static void read_answer(void *context, const struct ow_answer *answer)
{
    struct send *send = context;
    struct ow_outcome *outcome = &send->outcome;
    outcome->verdict = answer->verdict;
    outcome->status = answer->status;
    if (outcome->verdict != OW_VERDICT_APPLIED) {
        outcome->retry_after_ms = ow_answer_wait_ms(answer);
        send->detail = ow_answer_failure(answer);
        return;
    }
    struct ow_error err;
    outcome->result = ow_answer_take_result(answer, send->route->result, &err);
    if (outcome->result) {
        send->detail = describe_success(answer);
        outcome->has_warning = answer->has_warning;
        outcome->overwritten = send->overwritten = ow_copy(answer->overwritten.bytes);
    } else {
        outcome->verdict = OW_VERDICT_UNKNOWN;
        send->detail = ow_answer_detail(answer, err.message);
    }
}

static void drop(void *context)
{
    struct send *send = context;
    json_decref(send->outcome.result);
    free(send->detail);
    free(send->overwritten);
    free(send);
}

static void report(void *context)
{
    struct send *send = context;
    send->outcome.detail = send->detail;
    send->done(send->context, &send->outcome);
    drop(send);
}

void ow_routes_send(struct ow_routes *routes, const struct ow_sending *sending, ow_sent *done,
                    void *context)
{
    static const struct ow_answer_reader reader = {read_answer, report, drop};
    const struct ow_route *route = sending->route;
    struct send *send = ow_alloc(1, sizeof *send);
    *send = (struct send){.route = route, .done = done, .context = context};
    struct ow_request request = {
        .purpose = route->contract.kind == OW_CONTRACT_NONE ? OW_TO_SEND_ONCE : OW_TO_SEND,
        .call = &route->call,
        .fields = sending->request,
        .key = sending->key,
        .attachments = sending->attachments,
        .deadline_at = sending->deadline_at,
    };
    ow_exchange_start(routes, &request, &reader, send);
}
