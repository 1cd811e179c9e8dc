/* Asks how a job stands. */
#include "base/clock.h"
#include "base/json_write.h"
#include "routes/conditions.h"
#include "routes/exchange.h"
#include "routes/judge.h"
#include "routes/result.h"

struct polling {
    const struct ow_poll *poll;
    json_t *done;
    json_t *failed; /* May be NULL. */
    struct ow_job_news news;
    char *detail;
    ow_polled *callback;
    void *context;
};

static void read_state(struct polling *polling, const struct ow_answer *answer, const json_t *json)
{
    struct ow_job_news *news = &polling->news;
    const char *unmet = ow_conditions_unmet(polling->done, json);
    struct ow_error err = {0};
    char *comment = NULL;
    if (polling->failed && !ow_conditions_unmet(polling->failed, json)) {
        news->state = OW_JOB_FAILED;
        comment = ow_json_write(json);
    } else if (unmet) {
        news->state = OW_JOB_RUNNING;
        comment = ow_conditions_explain(polling->done, unmet, json, answer->secrets);
    } else {
        news->result = ow_answer_result(answer, json, polling->poll->result, &err);
        news->state = news->result ? OW_JOB_DONE : OW_JOB_UNREADABLE;
    }
    polling->detail = ow_answer_detail(answer, comment ? comment : err.message);
    free(comment);
}

static void read_answer(void *context, const struct ow_answer *answer)
{
    struct polling *polling = context;
    struct ow_error err;
    json_t *json = NULL;
    polling->news.retry_after_ms = ow_answer_wait_ms(answer);
    if (answer->ending == OW_WHOLE && !answer->rule && answer->status == 202) {
        polling->news.state = OW_JOB_RUNNING;
        polling->detail = ow_answer_detail(answer, "");
    } else if (!ow_answer_is_success(answer)) {
        polling->detail = ow_answer_failure(answer);
    } else if ((json = ow_answer_json(answer, &err))) {
        read_state(polling, answer, json);
    } else {
        polling->detail = ow_answer_detail(answer, err.message);
    }
    json_decref(json);
}

static void drop(void *context)
{
    struct polling *polling = context;
    json_decref(polling->done);
    json_decref(polling->failed);
    json_decref(polling->news.result);
    free(polling->detail);
    free(polling);
}

static void report(void *context)
{
    struct polling *polling = context;
    polling->news.detail = polling->detail;
    polling->callback(polling->context, &polling->news);
    drop(polling);
}

void ow_routes_poll(struct ow_routes *routes, const struct ow_poll *poll,
                    const struct ow_question *question, const json_t *failed, ow_polled *done,
                    void *context)
{
    static const struct ow_answer_reader reader = {read_answer, report, drop};
    struct polling *polling = ow_alloc(1, sizeof *polling);
    *polling = (struct polling){.poll = poll,
                                .done = json_deep_copy(question->conditions),
                                .failed = json_deep_copy(failed),
                                .callback = done,
                                .context = context};
    struct ow_request request = {.purpose = OW_TO_READ,
                                 .call = &poll->call,
                                 .fields = question->request,
                                 .key = question->key,
                                 .deadline_at = ow_now() + poll->call.timeout_ms};
    ow_exchange_start(routes, &request, &reader, polling);
}
