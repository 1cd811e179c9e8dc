#include "engine/loop/preliminaries.h"

#include <string.h>

#include "base/clock.h"
#include "base/compare.h"

struct ow_preliminary_run {
    struct ow_preliminary_terms terms;
    size_t position;
    json_t *read;
    json_t *remarks;
    json_t *items; /* Of the `each` at hand; NULL outside one. */
    size_t item_position;
    bool is_repeating;
};

struct ow_preliminary_run *ow_preliminaries_new(const struct ow_preliminary_terms *terms)
{
    struct ow_preliminary_run *run = ow_alloc(1, sizeof *run);
    *run = (struct ow_preliminary_run){
        .terms = *terms, .read = json_object(), .remarks = json_array()};
    if (!terms->deadline_at)
        run->terms.deadline_at = ow_now() + 2 * OW_MINUTE_MS;
    return run;
}

void ow_preliminaries_free(struct ow_preliminary_run *run)
{
    if (!run)
        return;
    json_decref(run->read);
    json_decref(run->remarks);
    json_decref(run->items);
    free(run);
}

static struct ow_values values_of(const struct ow_preliminary_run *run)
{
    struct ow_values values = run->terms.values(run->terms.context);
    values.read = run->read;
    if (run->items)
        values.item = json_array_get(run->items, run->item_position);
    return values;
}

json_t *ow_preliminaries_remarks(const struct ow_preliminary_run *run)
{
    return run->remarks;
}

static void remark(struct ow_preliminary_run *run, json_t *reason)
{
    char *words = ow_secrets_excerpt(run->terms.secrets, json_string_value(reason),
                                     json_string_length(reason), OW_DETAIL_BYTES_MAX);
    json_array_append_new(run->remarks, json_string(words));
    free(words);
    json_decref(reason);
}

static void stop(struct ow_preliminary_run *run, enum ow_verdict verdict, const char *reason)
{
    char *detail =
        ow_secrets_excerpt(run->terms.secrets, reason, strlen(reason), OW_DETAIL_BYTES_MAX);
    run->terms.done(run->terms.context, &(struct ow_outcome){.verdict = verdict, .detail = detail});
    free(detail);
}

/* `*reason` is a new text if the guard refuses, and else stays NULL. */
static enum ow_code ask_guard(const struct ow_precondition *guard, const struct ow_values *values,
                              json_t **reason, struct ow_error *err)
{
    json_t *condition = json_true();
    json_t *exceptions = NULL;
    if (guard->condition && ow_template_render(guard->condition, values, &condition, err) != OW_OK)
        return err->code;
    bool refuses = ow_json_holds(condition);
    json_decref(condition);
    if (refuses && ow_template_render(guard->exceptions, values, &exceptions, err) != OW_OK)
        return err->code;
    for (size_t i = 0; i < json_array_size(exceptions); i++)
        refuses = refuses && !ow_json_holds(json_array_get(exceptions, i));
    json_decref(exceptions);
    return refuses ? ow_template_render(guard->reason, values, reason, err) : OW_OK;
}

static void answered(void *context, const struct ow_outcome *outcome)
{
    struct ow_preliminary_run *run = context;
    /* It is harmless to repeat, and one lost answer is no reason to give up the route. */
    run->is_repeating = outcome->verdict == OW_VERDICT_UNKNOWN && !run->is_repeating &&
                        ow_now() < run->terms.deadline_at;
    if (run->is_repeating) {
        ow_preliminaries_run(run);
        return;
    }
    if (outcome->verdict != OW_VERDICT_APPLIED) {
        struct ow_outcome unsent = *outcome;
        if (unsent.verdict == OW_VERDICT_UNKNOWN)
            unsent.verdict = OW_VERDICT_NOT_SENT;
        run->terms.done(run->terms.context, &unsent);
        return;
    }
    const char *name = NULL;
    json_t *value = NULL;
    if (run->items) {
        json_object_foreach (outcome->result, name, value)
            json_array_append(json_object_get(run->read, name), value);
        run->item_position++;
    } else {
        json_object_update(run->read, outcome->result);
        run->position++;
    }
    ow_preliminaries_run(run);
}

/* Each field of a request with `each` is a list, with one value for each item. */
static enum ow_code begin_each(struct ow_preliminary_run *run,
                               const struct ow_preliminary *preliminary, struct ow_error *err)
{
    const char *name = NULL;
    const json_t *field = NULL;
    const struct ow_values values = values_of(run);
    if (ow_preliminary_items(preliminary, &values, &run->items, err) != OW_OK)
        return err->code;
    run->item_position = 0;
    json_object_foreach ((json_t *)preliminary->request.result, name, field)
        json_object_set_new(run->read, name, json_array());
    return OW_OK;
}

static enum ow_code make_request(struct ow_preliminary_run *run, const struct ow_route *route,
                                 struct ow_error *err)
{
    const struct ow_values values = values_of(run);
    json_t *request = NULL;
    if (ow_template_render(route->call.request, &values, &request, err) != OW_OK)
        return err->code;
    int64_t deadline_at = ow_earlier(run->terms.deadline_at, ow_now() + route->call.timeout_ms);
    const struct ow_sending sending = {
        .route = route, .request = request, .key = values.key, .deadline_at = deadline_at};
    ow_routes_send(run->terms.routes, &sending, answered, run);
    json_decref(request);
    return OW_OK;
}

/* Goes on until a request is out, a guard gives a `*reason`, or the list ends. */
static enum ow_code advance(struct ow_preliminary_run *run, json_t **reason, struct ow_error *err)
{
    const struct ow_preliminaries *list = run->terms.preliminaries;
    for (; run->position < list->count; run->position++) {
        const struct ow_preliminary *preliminary = &list->items[run->position];
        if (preliminary->guard.reason) {
            const struct ow_values values = values_of(run);
            enum ow_code code = ask_guard(&preliminary->guard, &values, reason, err);
            if (code != OW_OK || (*reason && !preliminary->guard.only_remarks))
                return code;
            if (*reason)
                remark(run, *reason);
            *reason = NULL;
            continue;
        }
        if (preliminary->each && !run->items && begin_each(run, preliminary, err) != OW_OK)
            return err->code;
        if (!preliminary->each || run->item_position < json_array_size(run->items))
            return make_request(run, &preliminary->request, err);
        json_decref(run->items);
        run->items = NULL;
    }
    return OW_OK;
}

void ow_preliminaries_run(struct ow_preliminary_run *run)
{
    struct ow_error err;
    json_t *reason = NULL;
    if (advance(run, &reason, &err) != OW_OK)
        stop(run, OW_VERDICT_NOT_SENT, err.message);
    else if (reason)
        stop(run, OW_VERDICT_REJECTED, json_string_value(reason));
    else if (run->position == run->terms.preliminaries->count)
        run->terms.done(run->terms.context,
                        &(struct ow_outcome){.verdict = OW_VERDICT_APPLIED, .result = run->read});
    json_decref(reason);
}
