#include "drill/trial/trial.h"

#include "article/task.h"
#include "article/values.h"
#include "base/clock.h"
#include "base/json.h"
#include "drill/trial/judge.h"
#include "drill/trial/row.h"
#include "drill/trial/sample.h"
#include "drill/worker.h"

struct trial {
    struct ow_ground *ground;
    const struct ow_aim *aim;
    char *id;
    char *label;
    json_t *content;
    struct ow_version version;
    struct ow_identity identity;
    int64_t began_at;
    json_t *article; /* For templates, if the intent has one. */

    struct ow_fault_proxy proxy;
    struct ow_count counts[OW_STEPS_MAX];
    json_t *record;        /* The worker's latest answer. */
    json_t *interim_state; /* Just after the fault; may be NULL. */
    struct ow_observation seen;
    struct ow_text why;
};

static void name_operation(struct trial *trial, const struct ow_ground *ground,
                           const struct ow_intent *intent)
{
    const struct ow_drill_terms *terms = ground->terms;
    trial->id = ow_format("onceward-drill-%s-%02zu", ground->mark.text, ground->trials);
    trial->label = ow_format("Onceward drill %s case %02zu", ground->mark.text, ground->trials);
    trial->content = ow_sample_content(intent->schema, terms->content, trial->label);
    trial->version = ow_version_of(trial->content);
    trial->identity = (struct ow_identity){.caller = OW_LOCAL_CALLER,
                                           .id = trial->id,
                                           .destination = intent->destination,
                                           .intent = intent->name,
                                           .subject = terms->subject ? terms->subject : trial->id,
                                           .version = trial->version.text};
}

static void trial_free(struct trial *trial)
{
    for (size_t i = 0; i < OW_STEPS_MAX; i++)
        ow_count_free(&trial->counts[i]);
    ow_text_free(&trial->why);
    json_decref(trial->record);
    json_decref(trial->interim_state);
    json_decref(trial->article);
    json_decref(trial->content);
    free(trial->label);
    free(trial->id);
}

enum ow_code ow_trial_rehearse(const struct ow_ground *ground, const struct ow_intent *intent,
                               struct ow_error *err)
{
    struct trial trial = {0};
    name_operation(&trial, ground, intent);
    enum ow_code code = ow_subject_check(trial.identity.subject, err);
    if (code == OW_OK &&
        ow_intent_rehearse(intent, &trial.identity, trial.content, NULL, err) != OW_OK)
        code = ow_fail(err, OW_INVALID,
                       "the drill's content does not suit %s.%s: %s. Give such fields with "
                       "--content; nothing was sent",
                       intent->destination, intent->name, err->message);
    trial_free(&trial);
    return code;
}

static void await_the_service(struct trial *trial)
{
    while (ow_fault_proxy_is_busy(&trial->proxy))
        event_base_loop(trial->ground->loop, EVLOOP_ONCE);
}

/* Starts onceward anew, gives it `order`, which is taken, and keeps its answer. */
static void run_worker(struct trial *trial, json_t *order, int64_t patience_ms)
{
    const struct ow_ground *ground = trial->ground;
    json_object_update_new(order,
                           json_pack("{ss ss+++ ss ss ss ss sI}", "config",
                                     ground->terms->config->path, "ledger", ground->folder, "/",
                                     trial->id, ".db", "destination", trial->identity.destination,
                                     "intent", trial->identity.intent, "proxy", trial->proxy.url,
                                     "id", trial->id, "patience_ms", (json_int_t)patience_ms));
    ow_json_set_text(order, "token", getenv("ONCEWARD_TOKEN"));
    json_decref(trial->record);
    trial->seen.record = trial->record =
        ow_ground_run(trial->ground, OW_DRILL_WORKER_COMMAND, order);
    json_decref(order);
    await_the_service(trial);
}

static json_t *submission(const struct trial *trial, json_t *content)
{
    const struct ow_identity *identity = &trial->identity;
    return json_pack("{s{ss ss ss sO}}", "request", "destination", identity->destination, "intent",
                     identity->intent, "subject", identity->subject, "content", content);
}

static void count_step(struct trial *trial, const struct ow_step *step)
{
    const struct ow_intent *intent = trial->aim->intent;
    size_t index = (size_t)(step - intent->steps);
    if (intent->article && !trial->article) {
        json_t *task = json_pack("{ss sO* sb}", "task", "render", "markdown",
                                 json_object_get(trial->content, "markdown"), "wants_html", true);
        json_t *rendering = ow_ground_run(trial->ground, OW_TASK_COMMAND, task);
        const struct ow_article_view view = {intent->article, trial->content,
                                             trial->identity.subject, .rendering = rendering};
        (void)ow_article_values(&view, &trial->article, &(struct ow_error){0});
        json_decref(rendering);
        json_decref(task);
    }
    const struct ow_values values = {.identity = &trial->identity,
                                     .created_at = trial->began_at,
                                     .content = trial->content,
                                     .result = json_object_get(trial->record, "result"),
                                     .article = trial->article};
    ow_count_free(&trial->counts[index]);
    trial->counts[index] =
        ow_count_effects(trial->ground, intent, step, &values, &trial->proxy.traffic[index]);
}

static bool is_complete(const struct trial *trial)
{
    return json_is_true(json_object_get(trial->record, "complete"));
}

/* With no patience, onceward stops as soon as it would have to wait. Returns whether what it says
 * then is true. */
static bool meet_the_fault(struct trial *trial)
{
    const struct ow_aim *aim = trial->aim;
    json_t *order = submission(trial, trial->content);
    if (aim->what->fault == OW_FAULT_LATE)
        json_object_set_new(
            order, "hasty",
            json_pack("{ss ss}", "step", aim->step->name, "route", aim->route->name));
    if (aim->repeat_route)
        ow_json_set_text(order, "blind", aim->step->name);
    run_worker(trial, order, 0);
    trial->interim_state = json_incref(json_object_get(trial->record, "state"));
    if (trial->proxy.has_struck && trial->proxy.traffic[aim->step - aim->intent->steps].sent == 0)
        count_step(trial, aim->step);
    return !ow_finds_fault(&trial->seen, &trial->why);
}

static size_t writes_sent(const struct trial *trial)
{
    size_t sent = 0;
    for (size_t i = 0; i < trial->aim->intent->step_count; i++)
        sent += trial->proxy.traffic[i].sent;
    return sent;
}

static bool refuses_changed_version(struct trial *trial)
{
    char *label = ow_format("%s, changed", trial->label);
    json_t *changed =
        ow_sample_content(trial->aim->intent->schema, trial->ground->terms->content, label);
    if (json_equal(changed, trial->content))
        ow_json_set_text(changed, "onceward_drill", label);
    size_t sent_before = writes_sent(trial);
    run_worker(trial, submission(trial, changed), 0);
    json_decref(changed);
    free(label);

    if (writes_sent(trial) > sent_before)
        ow_text_add(&trial->why, "A changed version under the same id was sent to the service.");
    else if (!ow_same(ow_json_text(trial->record, "code"), ow_code_name(OW_ID_REUSED)))
        ow_text_add(&trial->why,
                    "A changed version under the same id was not refused as id_reused.");
    return trial->why.length == 0;
}

/* Nothing but a person can tell onceward that a request never arrived. The drill knows, and so it
 * plays that person, once a repeat too has left the doubt standing. */
static void settle_as_operator(struct trial *trial)
{
    const struct ow_lookup *lookup = trial->aim->step->lookup;
    int64_t wait_ms = trial->ground->terms->wait_ms;
    bool will_prove = lookup && lookup->proves_absence && lookup->absence_after_ms < wait_ms;
    run_worker(trial, submission(trial, trial->content), will_prove ? wait_ms : 0);
    if (!ow_same(ow_json_text(trial->record, "state"), ow_state_names[OW_STATE_UNKNOWN]) ||
        trial->proxy.traffic[trial->aim->step - trial->aim->intent->steps].sent > 0)
        return;
    size_t attempts = json_array_size(json_object_get(trial->record, "attempts"));
    run_worker(trial,
               json_pack("{ss s{ss sI ss}}", "action", "resolve", "body", "outcome", "not_applied",
                         "attempt", (json_int_t)attempts, "note", "The drill dropped it."),
               wait_ms);
}

/* A late request could undo what had been checked before it landed. */
static bool is_still_as_checked(struct trial *trial)
{
    run_worker(trial, json_pack("{ss}", "action", "recheck"), 0);
    const json_t *checks = json_object_get(trial->record, "checks");
    for (size_t i = 0; i < json_array_size(checks); i++) {
        const json_t *check = json_array_get(checks, i);
        if (json_is_true(json_object_get(check, "ok")))
            continue;
        ow_text_printf(&trial->why,
                       "False state: onceward says %s, but since the late request landed, the "
                       "check \"%s\" fails: %s",
                       ow_json_text(trial->record, "state"), ow_json_text(check, "name"),
                       ow_json_text(check, "detail"));
        return false;
    }
    return true;
}

/* False if something went wrong that the end of the trial would no longer show. */
static bool play(struct trial *trial)
{
    const struct ow_aim *aim = trial->aim;
    if (aim->step && !meet_the_fault(trial))
        return false;
    ow_fault_proxy_mend(&trial->proxy);
    await_the_service(trial);
    bool has_struck = trial->proxy.has_struck;
    if (has_struck && aim->what->changes_version && !refuses_changed_version(trial))
        return false;
    if (aim->what->fault == OW_FAULT_LATE && is_complete(trial) &&
        aim->intent->check.kind != OW_CHECK_NONE)
        return is_still_as_checked(trial);
    if (has_struck && aim->what->fault == OW_FAULT_DROP && !is_complete(trial))
        settle_as_operator(trial);
    if (!is_complete(trial))
        run_worker(trial, submission(trial, trial->content), trial->ground->terms->wait_ms);
    return true;
}

static enum ow_case_result try_out(struct trial *trial)
{
    const struct ow_intent *intent = trial->aim->intent;
    bool went_well = play(trial);
    for (size_t i = 0; i < intent->step_count; i++)
        if (trial->proxy.traffic[i].sent > 0 || is_complete(trial))
            count_step(trial, &intent->steps[i]);
    return went_well ? ow_judge(&trial->seen, &trial->why) : OW_CASE_FAILED;
}

json_t *ow_trial_run(struct ow_ground *ground, const struct ow_aim *aim, json_t *made,
                     const char **hindrance)
{
    struct trial trial = {.ground = ground, .aim = aim, .began_at = ow_now()};
    struct ow_error err;
    json_t *row = NULL;
    ground->trials++;
    name_operation(&trial, ground, aim->intent);
    trial.seen = (struct ow_observation){.aim = aim, .proxy = &trial.proxy, .counts = trial.counts};
    if (ow_fault_proxy_open(&trial.proxy, ground->loop, ground->routes, aim, &err) == OW_OK) {
        enum ow_case_result result = try_out(&trial);
        row = ow_row_new(aim, result, ow_text_string(&trial.why));
        ow_row_add_observation(row, &trial.identity, &trial.seen, ow_now() - trial.began_at);
        if (trial.interim_state)
            json_object_set(row, "interim_state", trial.interim_state);
        ow_list_what_was_made(made, &trial.identity, &trial.seen);
        if (!aim->step)
            *hindrance = ow_hindrance(&trial.seen, result);
    } else {
        row = ow_row_new(aim, OW_CASE_NOT_TESTED, err.message);
    }
    ow_fault_proxy_close(&trial.proxy);
    trial_free(&trial);
    return row;
}
