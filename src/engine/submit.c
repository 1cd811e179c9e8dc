/* A request becomes a new operation, the repeat of an old one, or a refusal. */
#include "base/json.h"
#include "config/template.h"
#include "core/action.h"
#include "core/hold.h"
#include "engine/article/files.h"
#include "engine/article/succession.h"
#include "engine/calls.h"
#include "engine/driver.h"
#include "engine/input.h"
#include "engine/lane.h"
#include "engine/subject.h"
#include "engine/target.h"
#include "engine/turn.h"

static const struct ow_member request_members[] = {
    {"destination", JSON_STRING, true}, {"intent", JSON_STRING, false},
    {"subject", JSON_STRING, false},    {"content", JSON_OBJECT, true},
    {"version", JSON_STRING, false},    {"distinct_from", JSON_ARRAY, false},
    {"source", JSON_OBJECT, false},     {NULL, JSON_NULL, false},
};

static const char *subject_in(const json_t *request)
{
    const char *subject = ow_json_text(request, "subject");
    return subject ? subject : "";
}

static enum ow_code check_request(struct ow_job *job, const json_t *request, struct ow_error *err)
{
    const struct ow_config *config = job->engine->config;
    if (ow_caller_check_request(config, job->actor, request, err) != OW_OK ||
        ow_input_check(request, request_members, err) != OW_OK ||
        ow_config_intent(config, ow_json_text(request, "destination"),
                         ow_json_text(request, "intent"), &job->intent, err) != OW_OK ||
        (job->id && ow_id_check(job->id, err) != OW_OK) ||
        ow_subject_check(subject_in(request), err) != OW_OK ||
        ow_input_check_distinct_from(json_object_get(request, "distinct_from"), err) != OW_OK)
        return err->code;
    return ow_input_check_size(json_object_get(request, "content"), &config->limits, err);
}

/* Not asked of a repeat, which gets its record even if the configuration wants more by now. */
static enum ow_code check_fit(const struct ow_job *job, const struct ow_intent *intent,
                              const struct ow_identity *identity, struct ow_error *err)
{
    if (intent->per_subject != OW_PER_SUBJECT_MANY && !*identity->subject)
        return ow_fail(err, OW_INVALID, "%s.%s needs a subject, since it is `per_subject: %s`",
                       intent->destination, intent->name,
                       ow_per_subject_names[intent->per_subject]);
    return job->context ? ow_admission_vet(job->context, identity, err)
                        : ow_intent_rehearse(intent, identity, job->content, NULL, err);
}

static enum ow_code find_repeat(struct ow_job *job, struct ow_store *store,
                                const struct ow_identity *identity, struct ow_error *err)
{
    const struct ow_selection own = {.caller = identity->caller,
                                     .destination = identity->destination,
                                     .intent = identity->intent,
                                     .subject = identity->subject};
    struct ow_operation *newest = NULL;
    enum ow_code code = ow_store_newest(store, own, &newest, err);
    if (newest &&
        ow_request_repeats(newest, identity->version, ow_input_member(job->input, "distinct_from")))
        job->id = ow_copy(newest->identity.id);
    ow_operation_free(newest);
    return code;
}

static enum ow_code choose_id(struct ow_job *job, struct ow_store *store,
                              const struct ow_identity *identity, struct ow_error *err)
{
    enum ow_code code = job->listener.asker
                            ? ow_calls_find_repeat(job, store, identity, &job->id, err)
                            : find_repeat(job, store, identity, err);
    if (!job->id)
        job->id = ow_format("op-%s", ow_random_hex(OW_NEW_ID_DIGITS).text);
    return code;
}

static enum ow_code refuse_reuse(struct ow_job *job, json_t *differences, struct ow_error *err)
{
    struct ow_text names = {0};
    for (size_t i = 0; i < json_array_size(differences); i++)
        ow_text_printf(&names, "%s%s", i ? " and " : "",
                       json_string_value(json_array_get(differences, i)));
    job->answer = json_pack("{sO}", "differs", differences);
    ow_fail(err, OW_ID_REUSED,
            "nothing was sent: the id %s is bound to another %s. Repeat the first request to learn "
            "its outcome, and use a new id only for a new action",
            job->id, names.bytes);
    ow_text_free(&names);
    return OW_ID_REUSED;
}

static enum ow_code check_identity(struct ow_job *job, const struct ow_intent *intent,
                                   const struct ow_identity *identity, struct ow_error *err)
{
    const char *reviewed = ow_json_text(job->input, "version");
    json_t *differences =
        job->operation ? ow_identity_differences(identity, &job->operation->identity) : NULL;
    bool is_repeat = job->operation && json_array_size(differences) == 0;

    enum ow_code code = is_repeat ? OW_OK : check_fit(job, intent, identity, err);
    if (code == OW_OK && reviewed && !ow_same(reviewed, identity->version))
        code = ow_fail(err, OW_VERSION_MISMATCH,
                       "nothing was sent: the content has the version %s, not the reviewed %.80s",
                       identity->version, reviewed);
    if (code == OW_OK && json_array_size(differences) > 0)
        code = refuse_reuse(job, differences, err);
    json_decref(differences);
    return code;
}

static enum ow_code check_line(const struct ow_job *job, struct ow_error *err)
{
    size_t most = job->engine->config->limits.waiting_operations;
    if (ow_lane_waiting(ow_lane_of(job->engine, job->intent)) < most)
        return OW_OK;
    return ow_fail(err, OW_UNAVAILABLE,
                   "nothing was recorded or sent: %zu operations are waiting for %s, which is all "
                   "that `limits.waiting` allows. Ask again later, with the same id",
                   most, job->intent->destination);
}

/* The names of the fields that nothing would send, or NULL. The caller frees it. */
static char *unused_fields(const struct ow_intent *intent, json_t *content)
{
    enum { SHOWN_BYTES_MAX = 200 };
    if (!intent->used_fields)
        return NULL;
    struct ow_text names = {0};
    const char *name = NULL;
    const json_t *value = NULL;
    json_object_foreach (content, name, value) {
        bool is_told_of_apart =
            intent->article && (ow_same(name, "meta") || ow_same(name, "files"));
        if (names.length <= SHOWN_BYTES_MAX && !json_object_get(intent->used_fields, name) &&
            !is_told_of_apart)
            ow_text_printf(&names, "%s`%s`", names.length > 0 ? ", " : "", name);
    }
    char *shown = names.bytes ? ow_excerpt(names.bytes, names.length, SHOWN_BYTES_MAX) : NULL;
    ow_text_free(&names);
    return shown;
}

static enum ow_code accept_new(struct ow_job *job, struct ow_store *store,
                               const struct ow_identity *identity, struct ow_error *err)
{
    ow_job_hold(job, ow_operation_new(identity));
    const struct ow_intent *intent = job->intent;
    struct ow_admission *article = job->context;
    char *unused = unused_fields(intent, job->content);
    struct ow_entry accepted = {.kind = OW_ENTRY_ACCEPTED,
                                .at = ow_now(),
                                .plan = intent->plan.text,
                                .detail = unused,
                                .values = ow_input_member(job->input, "distinct_from")};
    if (article)
        ow_admission_describe(article, identity->subject, &accepted);
    accepted.steps = ow_intent_step_count(intent, accepted.items);
    ow_operation_append(job->operation, &accepted);
    json_decref(accepted.about);
    free(unused);
    job->accepted = true;
    if (check_line(job, err) != OW_OK ||
        ow_subject_admit(store, job->operation, intent, &job->answer, err) != OW_OK ||
        (article && ow_admission_admit(article, store, err) != OW_OK) ||
        (job->listener.asker && ow_calls_admit(job, store, err) != OW_OK) ||
        ow_target_bind(store, ow_config_destination(job->engine->config, intent->destination),
                       err) != OW_OK ||
        (article && ow_admission_keep(article, store, err) != OW_OK) ||
        ow_subject_supersede(store, job->operation, intent, err) != OW_OK ||
        ow_turn_take(job, store, err) != OW_OK)
        return err->code;
    return article ? ow_files_use(store, job->operation, article->files, err) : OW_OK;
}

static enum ow_code repeat(struct ow_job *job, struct ow_store *store, struct ow_error *err)
{
    const struct ow_action resume = {.kind = OW_ACTION_RESUME, .by = job->actor};
    job->replayed = true;
    ow_write_off_lost_attempt(job->operation, job->intent, store);
    if (ow_act(job->operation, job->intent, &resume, ow_now(), err) != OW_OK ||
        ow_turn_recheck_if_lapsed(job, store, err) != OW_OK)
        return err->code;
    return ow_turn_take(job, store, err);
}

/* Settles the id and the subject, and holds the operation that has that id, if there is one. */
static enum ow_code identify(struct ow_job *job, struct ow_store *store,
                             struct ow_identity *identity, struct ow_error *err)
{
    *identity = (struct ow_identity){.caller = job->actor,
                                     .destination = job->intent->destination,
                                     .intent = job->intent->name,
                                     .subject = subject_in(job->input),
                                     .version = job->version.text};
    struct ow_operation *known = NULL;
    enum ow_code code = job->id ? ow_store_find(store, job->actor, job->id, &known, err) : OW_OK;
    if (code == OW_OK && job->context)
        code = ow_succession_choose_subject(job->context, store, identity, known, err);
    if (code == OW_OK && !job->id) {
        code = choose_id(job, store, identity, err);
        if (code == OW_OK)
            code = ow_store_find(store, job->actor, job->id, &known, err);
    }
    identity->id = job->id;
    if (known)
        ow_job_hold(job, known);
    return code;
}

static enum ow_code submit(struct ow_job *job, struct ow_store *store, struct ow_error *err)
{
    const struct ow_intent *intent = job->intent;
    struct ow_admission *article = job->context;
    struct ow_identity identity;
    bool has_own_id = job->id != NULL;
    if (identify(job, store, &identity, err) != OW_OK ||
        check_identity(job, intent, &identity, err) != OW_OK)
        return err->code;
    if (!job->operation && article && !article->findings) {
        if (!has_own_id) { /* By the next trip, it may be a repeat. */
            free(job->id);
            identity.id = job->id = NULL;
        }
        return ow_admission_plan(article, store, &identity, err);
    }
    if ((job->operation ? repeat(job, store, err) : accept_new(job, store, &identity, err)) !=
        OW_OK)
        return err->code;
    return ow_calls_join(job, store, err);
}

static void finish(struct ow_job *job, const struct ow_error *err)
{
    if (err->code == OW_OK && !job->operation)
        ow_admission_inspect(job->context);
    else
        ow_driver_take_request(job, err);
}

static void take_request(struct ow_job *job, const json_t *request)
{
    if (check_request(job, request, &job->refusal) != OW_OK)
        return;
    job->input = json_copy((json_t *)request);
    job->content = json_incref(json_object_get(request, "content"));
    (void)ow_admission_begin(job, &job->refusal);
    job->version = ow_version_of(job->content);
}

void ow_engine_submit(struct ow_engine *engine, const struct ow_actor *actor, const char *id,
                      const json_t *request, const struct ow_listener *listener)
{
    struct ow_job *job = ow_job_new(engine, actor, listener, submit);
    job->finish = finish;
    job->id = ow_copy(id);
    take_request(job, request);
    ow_job_run(job, OW_WRITES);
}

static enum ow_code tell_id(struct ow_job *job, struct ow_store *store, struct ow_error *err)
{
    struct ow_identity identity;
    if (identify(job, store, &identity, err) != OW_OK)
        return err->code;
    job->answer = json_pack("{ss}", "id", job->id);
    return OW_OK;
}

void ow_engine_choose_id(struct ow_engine *engine, const struct ow_actor *actor,
                         const json_t *request, const struct ow_listener *listener)
{
    struct ow_job *job = ow_job_new(engine, actor, listener, tell_id);
    take_request(job, request);
    ow_job_run(job, OW_READS);
}
