/* Seeks an article's post with the intent's `find`, and compares them as a reader would. */
#include <string.h>

#include "article/source/lookalike.h"
#include "article/source/slug.h"
#include "base/diff.h"
#include "base/json.h"
#include "base/json_write.h"
#include "engine/loop/checks/checker.h"
#include "engine/loop/job.h"
#include "engine/loop/preliminaries.h"
#include "engine/transactions/input.h"

struct find_job {
    struct ow_job job;
    const struct ow_intent *intent;
    struct ow_identity identity;
    struct ow_bindings bindings; /* Their `result` is what was read. */
    bool is_ours;
    struct ow_preliminary_run *reading;
    struct ow_checking checking;
    json_t *report;
};

static enum ow_code recall(struct ow_job *job, struct ow_error *err)
{
    struct find_job *own = (struct find_job *)job;
    const struct ow_identity *it = &own->identity;
    return ow_subject_is_ours(job->tx.store,
                              &(struct ow_subject){it->destination, it->intent, it->subject},
                              &own->is_ours, err);
}

/* A suspended job ends by running once more. */
static void conclude(struct find_job *own, const char *match, const char *detail)
{
    ow_json_set_text(own->report, "match", match);
    ow_json_set_text(own->report, "detail", detail);
    ow_job_run(&own->job, OW_READS);
}

static void give_up(struct find_job *own, enum ow_code code, const char *reason)
{
    ow_fail(&own->job.refusal, code, "cannot tell whether it has a post: %s", reason);
    ow_job_run(&own->job, OW_READS);
}

/* The Markdown, after those fields of its front matter that `names` has too. */
static json_t *text_of(const json_t *content, json_t *names)
{
    struct ow_text text = {0};
    const char *name = NULL;
    const json_t *unused = NULL;
    json_object_foreach (names, name, unused) {
        const json_t *value = json_object_get(json_object_get(content, "meta"), name);
        if (!value || ow_same(name, "title") || ow_same(name, "slug"))
            continue;
        ow_text_printf(&text, "%s: ", name);
        ow_text_add_spelled(&text, value);
        ow_text_add(&text, "\n");
    }
    const char *markdown = ow_json_text(content, "markdown");
    ow_text_add(&text, markdown + strspn(markdown, "\n"));
    json_t *whole = json_stringn_nocheck(text.bytes, text.length);
    ow_text_free(&text);
    return whole;
}

/* NULL if the post's `source` has nothing that the file would change or drop. */
static json_t *difference_of_source(const struct find_job *own, json_t *source)
{
    json_t *given = json_pack("{sO}", "markdown", source);
    json_t *content = NULL;
    if (ow_article_content(given, NULL, &content, &(struct ow_error){0}) != OW_OK)
        content = json_incref(given);
    json_t *theirs = text_of(content, json_object_get(content, "meta"));
    json_t *ours = text_of(own->bindings.content, json_object_get(content, "meta"));
    json_t *runs = json_equal(theirs, ours) ? NULL : ow_diff(theirs, ours);
    json_decref(ours);
    json_decref(theirs);
    json_decref(content);
    json_decref(given);
    return runs;
}

static void checked(void *context, const struct ow_checked *outcome)
{
    struct find_job *own = context;
    if (!outcome->checks) {
        give_up(own, OW_UNAVAILABLE, outcome->fault);
        return;
    }
    json_object_set_new(own->report, "checks", json_deep_copy(outcome->checks));
    const json_t *status = json_array_get(outcome->checks, 0);
    if (!json_is_true(json_object_get(status, "ok"))) {
        conclude(own, "left", "readers get no page there: it is a draft, or has another address");
        return;
    }
    /* A page does not show where the post ends and the theme begins. Only its stored text does. */
    json_t *source = json_object_get(own->bindings.result, "source");
    bool is_read = json_is_string(source) || ow_json_text(own->bindings.result, "html");
    json_object_set_new(own->report, "difference",
                        json_is_string(source) ? difference_of_source(own, source)
                                               : json_deep_copy(outcome->difference));
    bool differs = !is_read || json_object_get(own->report, "difference");
    for (size_t i = 0; i < json_array_size(outcome->checks); i++) {
        const json_t *check = json_array_get(outcome->checks, i);
        differs |= !json_is_true(json_object_get(check, "ok"));
    }
    conclude(own, differs ? "differs" : "same",
             is_read ? NULL : "its stored text was not read, so it may have more than the file");
}

static struct ow_values values_of(const void *context)
{
    const struct find_job *own = context;
    return (struct ow_values){.identity = &own->identity,
                              .created_at = ow_now(),
                              .key = OW_HARMLESS_WORD,
                              .content = own->bindings.content,
                              .result = own->bindings.result,
                              .article = own->bindings.article};
}

static void compare(struct find_job *own)
{
    const struct ow_values values = values_of(own);
    struct ow_error err;
    json_t *request = NULL;
    if (ow_template_render(own->intent->check.call.request, &values, &request, &err) != OW_OK) {
        give_up(own, OW_INVALID, err.message);
        return;
    }
    /* The listing says nothing of the text, and the page says whether its date has come. */
    json_t *skip = json_pack("[s]", "listing");
    json_array_extend(skip, json_object_get(request, "skip"));
    json_object_set_new(request, "skip", skip);
    json_object_del(request, "not_before");
    ow_json_set_text(request, "stored", ow_json_text(own->bindings.result, "html"));
    ow_json_set_text(own->report, "url", ow_json_text(request, "url"));
    own->checking = (struct ow_checking){.engine = own->job.engine,
                                         .call = &own->intent->check.call,
                                         .bindings = &own->bindings,
                                         .done = checked,
                                         .context = own};
    ow_article_checker.run(&own->checking, &(struct ow_question){.request = request});
    json_decref(request);
}

/* A new object, to adopt the post with: those fields of `read` that the first step must give. */
static json_t *result_in(const struct ow_intent *intent, const json_t *read)
{
    json_t *fields = ow_step_result_fields(&intent->steps[0]);
    json_t *result = json_object();
    for (size_t i = 0; i < json_array_size(fields); i++) {
        const char *field = json_string_value(json_array_get(fields, i));
        json_object_set_new(result, field, json_deep_copy(json_object_get(read, field)));
    }
    json_decref(fields);
    return result;
}

static void was_read(void *context, const struct ow_outcome *outcome)
{
    struct find_job *own = context;
    if (outcome->verdict != OW_VERDICT_APPLIED) {
        give_up(own, outcome->verdict == OW_VERDICT_NOT_SENT ? OW_UNAVAILABLE : OW_INVALID,
                outcome->detail);
        return;
    }
    own->bindings.result = json_incref(outcome->result);
    json_t *result = result_in(own->intent, outcome->result);
    bool is_found = json_object_size(result) > 0 || json_object_get(outcome->result, "found");
    if (is_found)
        json_object_set(own->report, "result", result);
    json_decref(result);
    const char *remark =
        json_string_value(json_array_get(ow_preliminaries_remarks(own->reading), 0));
    if (remark || !is_found)
        conclude(own, remark ? "left" : "absent", remark);
    else
        compare(own);
}

static void finish(struct ow_job *job, const struct ow_error *err)
{
    struct find_job *own = (struct find_job *)job;
    if (err->code == OW_OK && own->is_ours)
        ow_json_set_text(own->report, "match", "ours");
    if (err->code != OW_OK || json_object_get(own->report, "match")) {
        ow_secrets_hide_in(&job->engine->config->secrets, own->report);
        job->tx.document = err->code == OW_OK ? json_incref(own->report) : NULL;
        ow_job_reply(job, err);
        return;
    }
    job->is_suspended = true;
    own->reading = ow_preliminaries_new(&(struct ow_preliminary_terms){
        .routes = job->engine->routes,
        .secrets = &job->engine->config->secrets,
        .preliminaries = &own->intent->find,
        .values = values_of,
        .done = was_read,
        .context = own,
    });
    ow_preliminaries_run(own->reading);
}

static void free_finding(struct ow_job *job)
{
    struct find_job *own = (struct find_job *)job;
    ow_preliminaries_free(own->reading);
    ow_bindings_free(&own->bindings);
    json_decref(own->report);
}

static enum ow_code read_request(struct find_job *own, const struct ow_actor *actor,
                                 struct ow_error *err)
{
    static const struct ow_member members[] = {
        {"destination", JSON_STRING, true}, {"intent", JSON_STRING, false},
        {"subject", JSON_STRING, true},     {"content", JSON_OBJECT, true},
        {"source", JSON_OBJECT, false},     {NULL, JSON_NULL, false},
    };
    const json_t *request = own->job.kept;
    const char *subject = ow_json_text(request, "subject");
    if (!(actor->roles & OW_ROLE_OPERATOR))
        return ow_fail(err, OW_FORBIDDEN, "only an operator may seek posts to adopt");
    if (ow_input_check(request, members, err) != OW_OK ||
        ow_input_check_size(json_object_get(request, "content"), &own->job.engine->config->limits,
                            err) != OW_OK ||
        ow_config_intent(own->job.engine->config, ow_json_text(request, "destination"),
                         ow_json_text(request, "intent"), &own->intent, err) != OW_OK)
        return err->code;
    const struct ow_intent *intent = own->intent =
        own->intent->base ? own->intent->base : own->intent;
    if (intent->find.count == 0 || intent->check.kind != OW_CHECK_ARTICLE)
        return ow_fail(err, OW_INVALID,
                       "%s.%s cannot seek a post by its slug, for lack of `find` or an article's "
                       "`verify`. Adopt each with its result",
                       intent->destination, intent->name);
    if (ow_slug_fault(subject))
        return ow_fail(err, OW_INVALID, "the slug \"%.200s\" %s", subject, ow_slug_fault(subject));
    char *slug = ow_slug_for(&intent->article->slug, subject);
    own->identity = (struct ow_identity){
        ow_job_copy(&own->job, actor->caller), "find", intent->destination, intent->name,
        ow_job_copy(&own->job, slug),          ""};
    own->report = json_pack("{ss ss ss}", "destination", intent->destination, "intent",
                            intent->name, "subject", slug);
    free(slug);
    json_t *given = json_incref(json_object_get(request, "content"));
    enum ow_code code =
        ow_keep_body_as_text(intent, ow_input_member(request, "source"), &given, err);
    if (code == OW_OK)
        code = ow_article_content(given, NULL, &own->bindings.content, err);
    json_decref(given);
    if (code != OW_OK)
        return code;
    if (!ow_json_text(own->bindings.content, "title") ||
        !ow_json_text(own->bindings.content, "markdown"))
        return ow_fail(err, OW_INVALID, "the content needs a `title` and `markdown`");
    const struct ow_article_view view = {
        .terms = intent->article, .content = own->bindings.content, .slug = own->identity.subject};
    return ow_article_values(&view, &own->bindings.article, err);
}

void ow_engine_find(struct ow_engine *engine, const struct ow_actor *actor, const json_t *request,
                    const struct ow_listener *listener)
{
    static const struct ow_job_kind kind = {sizeof(struct find_job), recall, finish, free_finding};
    struct find_job *own = ow_job_new(engine, &kind, listener);
    own->job.kept = json_deep_copy(request);
    (void)read_request(own, actor, &own->job.refusal);
    ow_job_run(&own->job, OW_READS);
}
