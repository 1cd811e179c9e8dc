#include "base/json.h"
#include "config/template.h"
#include "core/hold.h"
#include "core/subject.h"
#include "engine/transactions/article/files.h"
#include "engine/transactions/article/revising.h"
#include "engine/transactions/article/succession.h"
#include "engine/transactions/input.h"
#include "engine/transactions/requests.h"
#include "engine/transactions/restoration.h"
#include "engine/transactions/subject.h"
#include "engine/transactions/target.h"
#include "engine/transactions/tool_calls.h"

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

enum ow_code ow_submission_read(const struct ow_config *config, struct ow_submission *submission,
                                struct ow_turn *turn, struct ow_error *err)
{
    const json_t *request = submission->request;
    if (ow_caller_check_request(config, submission->caller, request, err) != OW_OK ||
        ow_input_check(request, request_members, err) != OW_OK ||
        ow_config_intent(config, ow_json_text(request, "destination"),
                         ow_json_text(request, "intent"), &turn->intent, err) != OW_OK ||
        (submission->id && ow_id_check(submission->id, err) != OW_OK) ||
        ow_subject_check(subject_in(request), err) != OW_OK ||
        ow_input_check_distinct_from(json_object_get(request, "distinct_from"), err) != OW_OK ||
        ow_input_check_size(json_object_get(request, "content"), &config->limits, err) != OW_OK)
        return err->code;
    if (turn->intent->renames) /* Its content is in the ledger. */
        return OW_OK;
    turn->content = json_incref(json_object_get(request, "content"));
    enum ow_code code = ow_admission_begin(turn->intent, ow_input_member(request, "source"),
                                           &turn->content, &submission->article, err);
    submission->version = ow_version_of(turn->content);
    return code;
}

void ow_submission_free(struct ow_submission *submission)
{
    free(submission->id);
    ow_admission_free(submission->article);
}

/* All that one run has at hand. */
struct run {
    struct ow_transaction *tx;
    struct ow_submission *submission;
    struct ow_turn *turn;
    const struct ow_intent *intent;
    struct ow_identity identity;
};

static enum ow_code choose_id(const struct run *it, struct ow_error *err)
{
    const json_t *distinct_from = ow_input_member(it->submission->request, "distinct_from");
    char **id = &it->submission->id;
    struct ow_selection own = ow_on_subject(&it->identity, 0);
    struct ow_operation *newest = NULL;
    own.caller = it->identity.caller;
    enum ow_code code =
        it->turn->call_serial
            ? ow_tool_call_find_repeat(it->tx, it->intent, &it->identity, distinct_from, id, err)
            : ow_store_newest(it->tx->store, own, &newest, err);
    if (newest && ow_request_repeats(newest, it->identity.version, distinct_from))
        *id = ow_copy(newest->identity.id);
    if (!*id)
        *id = ow_id_new("op");
    ow_operation_free(newest);
    return code;
}

/* Settles the id and the subject. The turn holds the operation that has that id, if there is one.
 */
static enum ow_code identify(struct run *it, struct ow_error *err)
{
    struct ow_submission *submission = it->submission;
    struct ow_store *store = it->tx->store;
    it->identity = (struct ow_identity){.caller = submission->caller,
                                        .destination = it->intent->destination,
                                        .intent = ow_intent_filed_as(it->intent),
                                        .subject = subject_in(submission->request),
                                        .version = submission->version.text};
    if (it->intent->renames && ow_renaming_resolve(it->tx, submission, it->turn, err) != OW_OK)
        return err->code;
    struct ow_operation *known = NULL;
    enum ow_code code = submission->id
                            ? ow_store_find(store, submission->caller, submission->id, &known, err)
                            : OW_OK;
    if (code == OW_OK && submission->article)
        code = ow_succession_choose_subject(submission->article, store, &it->identity, known, err);
    if (code == OW_OK && !submission->id) {
        code = choose_id(it, err);
        if (code == OW_OK)
            code = ow_store_find(store, submission->caller, submission->id, &known, err);
    }
    it->identity.id = submission->id;
    if (known)
        ow_turn_hold(it->tx, it->turn, known);
    return code;
}

enum ow_code ow_submission_identify(struct ow_transaction *tx, struct ow_submission *submission,
                                    struct ow_turn *turn, struct ow_error *err)
{
    return identify(&(struct run){tx, submission, turn, turn->intent, {0}}, err);
}

/* Not asked of a repeat, which gets its record even if the configuration wants more by now. */
static enum ow_code check_fit(const struct run *it, struct ow_error *err)
{
    const struct ow_intent *intent = it->intent;
    if (intent->per_subject != OW_PER_SUBJECT_MANY && !*it->identity.subject)
        return ow_fail(err, OW_INVALID, "%s.%s needs a subject, since it is `per_subject: %s`",
                       intent->destination, intent->name,
                       ow_per_subject_names[intent->per_subject]);
    return it->submission->article
               ? ow_admission_vet(it->submission->article, &it->identity, err)
               : ow_intent_rehearse(intent, &it->identity, it->turn->content, NULL, err);
}

static enum ow_code refuse_reuse(const struct run *it, json_t *differences, struct ow_error *err)
{
    struct ow_text names = {0};
    for (size_t i = 0; i < json_array_size(differences); i++)
        ow_text_printf(&names, "%s%s", i ? " and " : "",
                       json_string_value(json_array_get(differences, i)));
    it->tx->document = json_pack("{sO}", "differs", differences);
    ow_fail(err, OW_ID_REUSED,
            "nothing was sent: the id %s is bound to another %s. Repeat the first request to learn "
            "its outcome, and use a new id only for a new action",
            it->identity.id, names.bytes);
    ow_text_free(&names);
    return OW_ID_REUSED;
}

static enum ow_code check_identity(const struct run *it, struct ow_error *err)
{
    const char *reviewed = ow_json_text(it->submission->request, "version");
    const struct ow_operation *known = it->turn->operation;
    json_t *differences = known ? ow_identity_differences(&it->identity, &known->identity) : NULL;
    bool is_repeat = known && json_array_size(differences) == 0;

    enum ow_code code = is_repeat ? OW_OK : check_fit(it, err);
    if (code == OW_OK && reviewed && !ow_same(reviewed, it->identity.version))
        code = ow_fail(err, OW_VERSION_MISMATCH,
                       "nothing was sent: the content has the version %s, not the reviewed %.80s",
                       it->identity.version, reviewed);
    if (code == OW_OK && json_array_size(differences) > 0)
        code = refuse_reuse(it, differences, err);
    json_decref(differences);
    return code;
}

static enum ow_code check_queue(const struct run *it, struct ow_error *err)
{
    size_t most = it->tx->config->limits.waiting_operations;
    if (ow_slots_of(it->tx, it->intent)->waiting < most)
        return OW_OK;
    return ow_fail(err, OW_UNAVAILABLE,
                   "nothing was recorded or sent: %zu operations are waiting for %s, which is all "
                   "that `limits.waiting` allows. Ask again later, with the same id",
                   most, it->intent->destination);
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

/* Lists and searches read it there, since a content may be large. A mail's is its `subject`. */
static void add_title(const json_t *content, struct ow_entry *accepted)
{
    enum { TITLE_BYTES_MAX = 300 };
    const json_t *title =
        json_object_get(content, json_object_get(content, "title") ? "title" : "subject");
    if (json_string_length(title) == 0)
        return;
    char *line = ow_excerpt(json_string_value(title), json_string_length(title), TITLE_BYTES_MAX);
    if (!accepted->about)
        accepted->about = json_object();
    ow_json_set_text(accepted->about, "title", line);
    free(line);
}

static enum ow_code accept_surveyed(const struct run *it, struct ow_survey *survey,
                                    struct ow_error *err)
{
    struct ow_transaction *tx = it->tx;
    struct ow_turn *turn = it->turn;
    struct ow_admission *article = it->submission->article;
    char *unused = unused_fields(it->intent, turn->content);
    struct ow_entry accepted = {.detail = unused,
                                .barred_by = survey->barred_by,
                                .values =
                                    ow_input_member(it->submission->request, "distinct_from")};
    if (article)
        ow_admission_describe(article, it->identity.subject, &accepted);
    add_title(article ? article->content : turn->content, &accepted);
    enum ow_code code =
        ow_revising_admit(tx, it->submission, it->intent, &it->identity, &accepted, err);
    ow_turn_accept(tx, turn, &it->identity, accepted);
    json_decref(accepted.about);
    free(unused);
    if (code != OW_OK || check_queue(it, err) != OW_OK ||
        ow_subject_admit(tx, turn->operation, it->intent, err) != OW_OK ||
        ow_gap_check(tx, err) != OW_OK ||
        (article && (ow_succession_admit(tx, article, turn->operation, err) != OW_OK ||
                     ow_files_check(tx, article->files, article->parts, it->submission->is_dry,
                                    err) != OW_OK)))
        return err->code;
    if (it->submission->is_dry)
        return OW_OK;
    if ((turn->call_serial && ow_tool_call_admit(tx, turn, survey, err) != OW_OK) ||
        ow_target_bind(tx, it->intent->destination, err) != OW_OK ||
        (article && ow_admission_keep(article, tx->store, &it->identity, err) != OW_OK) ||
        ow_subject_supersede(tx, turn->operation, it->intent, err) != OW_OK ||
        ow_turn_take(tx, turn, err) != OW_OK)
        return err->code;
    return article ? ow_files_use(tx->store, turn->operation, article->files, err) : OW_OK;
}

static enum ow_code accept_new(const struct run *it, struct ow_error *err)
{
    struct ow_survey survey;
    enum ow_code code = ow_tool_call_survey(
        it->tx, it->turn, &it->identity, ow_input_member(it->submission->request, "distinct_from"),
        &survey, err);
    if (code == OW_OK)
        code = accept_surveyed(it, &survey, err);
    ow_survey_free(&survey);
    return code;
}

enum ow_code ow_submission_run(struct ow_transaction *tx, struct ow_submission *submission,
                               struct ow_turn *turn, struct ow_error *err)
{
    struct run it = {tx, submission, turn, turn->intent, {0}};
    bool has_own_id = submission->id != NULL;
    if (identify(&it, err) != OW_OK || check_identity(&it, err) != OW_OK)
        return err->code;
    if (!turn->operation && submission->article && !submission->article->findings) {
        if (!has_own_id) { /* By the next run, it may be a repeat. */
            free(submission->id);
            it.identity.id = submission->id = NULL;
        }
        return ow_admission_plan(tx, submission->article, &it.identity, err);
    }
    if (submission->is_dry)
        return turn->operation ? OW_OK : accept_new(&it, err);
    enum ow_code code =
        turn->operation ? ow_turn_resume(tx, turn, submission->caller, NULL, submission->waits, err)
                        : accept_new(&it, err);
    return code == OW_OK ? ow_tool_call_join(tx, turn, submission->caller, err) : code;
}
