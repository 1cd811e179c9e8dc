#include "engine/transactions/survey.h"

#include <string.h>

#include "base/json.h"
#include "config/wrapped.h"
#include "core/calls/likeness.h"
#include "core/calls/wording.h"
#include "core/hold.h"
#include "core/relay.h"
#include "core/subject.h"
#include "engine/transactions/tool_calls.h"

/* What one survey has at hand. */
struct weighing {
    struct ow_survey *survey;
    struct ow_wording *wording; /* Made when it is first needed. */
    json_t *seen;               /* Its keys are serials, since selections overlap. */
    int64_t newest_identical;
    bool was_denied_itself;
};

/* A default name ends with a digest of the command, which a new flag changes. */
static bool is_same_program(const char *left, const char *right)
{
    enum { DIGEST_DIGITS = 8 };
    size_t length = strlen(left);
    return length > DIGEST_DIGITS && strlen(right) == length &&
           left[length - DIGEST_DIGITS - 1] == '-' &&
           strspn(left + length - DIGEST_DIGITS, "0123456789abcdef") == DIGEST_DIGITS &&
           strncmp(left, right, length - DIGEST_DIGITS) == 0;
}

static bool is_own_tool(const struct ow_survey *survey, const struct ow_operation *other)
{
    return ow_is_relayed(&other->facts) == survey->is_wrapped &&
           ow_same(other->identity.destination, survey->identity->destination) &&
           ow_same(other->identity.intent, survey->identity->intent);
}

static bool is_same_tool(const struct ow_survey *survey, const struct ow_operation *other)
{
    return is_own_tool(survey, other) ||
           (survey->is_wrapped && ow_is_relayed(&other->facts) &&
            ow_same(other->identity.intent, survey->identity->intent) &&
            is_same_program(other->identity.destination, survey->identity->destination));
}

static bool carries(struct weighing *it, const json_t *content)
{
    if (!it->wording)
        it->wording = ow_wording_new(it->survey->content);
    return ow_wording_carries(it->wording, content);
}

/* A denial stands until the tool that gave it has taken the same content. */
static enum ow_code weigh_denial(struct ow_transaction *tx, struct weighing *it,
                                 const struct ow_operation *denied, struct ow_error *err)
{
    struct ow_survey *survey = it->survey;
    bool is_own = is_own_tool(survey, denied);
    if ((denied->facts.barred_by && denied->facts.attempt_count == 0) ||
        (is_own ? it->was_denied_itself : survey->barred_by != NULL))
        return OW_OK;
    json_t *content = NULL;
    struct ow_operation *accepted = NULL;
    struct ow_selection later = ow_on_subject(&denied->identity, OW_MARK_OCCUPIES);
    later.version = denied->identity.version;
    later.after_serial = denied->serial;
    enum ow_code code = ow_store_content(tx->store, denied->serial, &content, err);
    bool stands = code == OW_OK && carries(it, content);
    if (stands)
        code = ow_store_newest(tx->store, later, &accepted, err);
    if (stands && is_own)
        it->was_denied_itself = true;
    else if (stands && !accepted)
        survey->barred_by = ow_name_for(survey->identity->caller, denied);
    ow_operation_free(accepted);
    json_decref(content);
    return code;
}

json_t *ow_survey_keys(const struct ow_config *config, const struct ow_survey *survey,
                       const json_t *stored)
{
    const struct ow_identity *own = survey->identity;
    const struct ow_wrapped_tool *tool = ow_wrapped_tool(config, own->destination, own->intent);
    return ow_made_up_keys(&config->words, stored, tool ? tool->ignored : NULL);
}

/* An approval binds every argument but the made-up keys, which are carried over. */
static bool is_exactly(const struct ow_config *config, const struct ow_survey *survey,
                       const json_t *stored)
{
    json_t *own = json_copy((json_t *)survey->content);
    json_object_update_new(own, ow_survey_keys(config, survey, stored));
    bool is_equal = !survey->content || json_equal(own, stored);
    json_decref(own);
    return is_equal;
}

/* Whether the new call is what `ruling` supposes: the same, reworded, or carried elsewhere. */
static enum ow_code resembles(struct ow_transaction *tx, struct weighing *it,
                              const struct ow_operation *other,
                              const struct ow_earlier_call *earlier, enum ow_ruling ruling,
                              bool *out, struct ow_error *err)
{
    const struct ow_survey *survey = it->survey;
    const struct ow_tool_call call = {survey->identity->intent, survey->content};
    *out = !earlier->is_carried && ruling != OW_RULING_GOES_ON &&
           (earlier->is_identical || !survey->is_wrapped || *survey->identity->subject);
    json_t *content = NULL;
    if (*out || ow_store_content(tx->store, other->serial, &content, err) != OW_OK)
        return *out ? OW_OK : err->code;
    *out = earlier->is_carried           ? carries(it, content)
           : ruling == OW_RULING_GOES_ON ? is_exactly(tx->config, survey, content)
                                         : ow_calls_are_alike(&tx->config->words, &call, content);
    json_decref(content);
    return OW_OK;
}

static enum ow_code differs_in_doubt(struct ow_transaction *tx, const struct ow_survey *survey,
                                     const struct ow_operation *other, bool *out,
                                     struct ow_error *err)
{
    const struct ow_identity *own = survey->identity;
    const struct ow_wrapped_tool *tool = ow_wrapped_tool(tx->config, own->destination, own->intent);
    json_t *content = NULL;
    if (ow_store_content(tx->store, other->serial, &content, err) != OW_OK)
        return err->code;
    ow_wrapped_tool_drop_ignored(tool, content);
    *out = ow_calls_differ_in_doubt(&tx->config->words,
                                    &(struct ow_tool_call){own->intent, survey->content}, content);
    json_decref(content);
    return OW_OK;
}

static void note_identical(struct weighing *it, const struct ow_operation *other)
{
    if (other->serial < it->newest_identical)
        return;
    it->newest_identical = other->serial;
    it->survey->first_try = ow_call_hands_on_keys(&other->facts) ? other->serial : 0;
    it->survey->is_rerun =
        other->facts.complete && ow_call_was_slow(&other->facts, &it->survey->rules);
}

/* False if `other` can have no ruling. */
static bool relate(struct ow_transaction *tx, const struct ow_survey *survey,
                   const struct ow_operation *other, struct ow_earlier_call *earlier)
{
    const struct ow_identity *own = survey->identity;
    const struct ow_facts *facts = &other->facts;
    bool is_same = is_same_tool(survey, other);
    bool is_own_caller = ow_same(other->identity.caller, own->caller);
    char *name = ow_name_for(own->caller, other);
    *earlier = (struct ow_earlier_call){
        .facts = facts,
        .is_identical = is_same && (ow_same(other->identity.version, own->version) ||
                                    ow_same(other->identity.version, survey->literal_version)),
        .is_named = ow_json_lists(survey->distinct_from, name),
        .listener_lives = facts->hearing == OW_HEARING_AWAITED &&
                          ow_store_worker_lives(tx->store, facts->listener),
        .is_carried = !is_same,
        .account = ow_accounts_match(facts->account, survey->account),
        .asker = ow_store_worker(tx->store),
    };
    free(name);
    if (is_same && !is_own_tool(survey, other) && earlier->account == OW_ACCOUNT_SAME)
        earlier->account = OW_ACCOUNT_SAME_PLACE;
    if (!is_same)
        return is_own_caller || !facts->complete;
    /* A job runs the same command each night, and one bad night must not stop the rest. */
    if (survey->is_carried)
        return is_own_caller && ow_facts_first_doubt(facts) &&
               !ow_same(own->destination, OW_COMMANDS) &&
               (earlier->is_identical || survey->holds_rewordings);
    return is_own_caller && ow_same(other->identity.subject, own->subject) &&
           facts->hearing != OW_HEARING_NO_CALL &&
           (earlier->is_identical ? survey->is_wrapped : survey->holds_rewordings);
}

static enum ow_code weigh(struct ow_transaction *tx, struct ow_operation **other, void *context,
                          struct ow_error *err)
{
    struct weighing *it = context;
    struct ow_survey *survey = it->survey;
    const char *key = (const char *)&(*other)->serial;
    if (json_object_getn(it->seen, key, sizeof(int64_t)))
        return OW_OK;
    json_object_setn_new_nocheck(it->seen, key, sizeof(int64_t), json_true());

    struct ow_earlier_call earlier;
    ow_write_off_lost_attempt(tx, *other);
    bool is_related = relate(tx, survey, *other, &earlier);
    if (is_related && earlier.is_identical && earlier.account != OW_ACCOUNT_OTHER)
        note_identical(it, *other);
    if (ow_facts_state(&(*other)->facts) == OW_STATE_DENIED)
        return weigh_denial(tx, it, *other, err);
    if (is_related && ow_has_tool_error(tx, *other, &earlier.has_tool_error, err) != OW_OK)
        return err->code;
    if (is_related && earlier.is_identical && survey->literal_version &&
        differs_in_doubt(tx, survey, *other, &earlier.differs_in_doubt, err) != OW_OK)
        return err->code;
    enum ow_ruling ruling =
        is_related ? ow_hearing_ruling(&earlier, &survey->rules, tx->now) : OW_RULING_NEW;
    bool counts = false;
    if (ruling != OW_RULING_NEW &&
        resembles(tx, it, *other, &earlier, ruling, &counts, err) != OW_OK)
        return err->code;
    if (counts) {
        survey->calls = ow_grow(survey->calls, survey->count, sizeof *survey->calls);
        survey->calls[survey->count++] = (struct ow_earlier){
            *other, ruling, earlier.is_carried || earlier.account != OW_ACCOUNT_SAME};
        *other = NULL;
    }
    return OW_OK;
}

enum ow_code ow_survey_take(struct ow_transaction *tx, struct ow_survey *survey,
                            struct ow_error *err)
{
    struct ow_selection selections[OW_EARLIER_SELECTIONS + 1];
    struct weighing it = {.survey = survey, .seen = json_object()};
    size_t count =
        survey->is_wrapped && !survey->is_carried ? OW_EARLIER_SELECTIONS : OW_RELATED_SELECTIONS;
    ow_earlier_calls(survey->identity, &survey->rules, ow_store_worker(tx->store), tx->now,
                     selections);
    if (survey->literal_version) {
        selections[count] = selections[OW_RELATED_SELECTIONS];
        selections[count++].version = survey->literal_version;
    }
    enum ow_code code = OW_OK;
    for (size_t i = 0; code == OW_OK && i < count; i++)
        code = ow_operations_visit(tx, &selections[i], weigh, &it, err);
    for (size_t i = 0; i < survey->count; i++)
        if (survey->calls[i].ruling >
            (survey->decisive ? survey->decisive->ruling : OW_RULING_SET_APART))
            survey->decisive = &survey->calls[i];
    if (it.was_denied_itself) { /* The tool that was denied may be tried again. */
        free(survey->barred_by);
        survey->barred_by = NULL;
    }
    ow_wording_free(it.wording);
    json_decref(it.seen);
    return code;
}

void ow_survey_free(struct ow_survey *survey)
{
    for (size_t i = 0; i < survey->count; i++)
        ow_operation_free(survey->calls[i].operation);
    free(survey->calls);
    free(survey->barred_by);
    *survey = (struct ow_survey){0};
}

json_t *ow_survey_holders(const struct ow_survey *survey)
{
    json_t *ids = json_copy((json_t *)survey->distinct_from);
    if (!json_is_array(ids))
        ids = json_array();
    for (size_t i = 0; i < survey->count; i++) {
        char *name = ow_name_for(survey->identity->caller, survey->calls[i].operation);
        if (survey->calls[i].ruling != OW_RULING_GOES_ON && !ow_json_lists(ids, name))
            json_array_append_new(ids, json_string(name));
        free(name);
    }
    return ids;
}

enum ow_code ow_survey_set_apart(struct ow_transaction *tx, struct ow_survey *survey,
                                 struct ow_error *err)
{
    const struct ow_entry entry = {
        .kind = OW_ENTRY_SET_APART, .at = tx->now, .by = survey->identity->caller};
    for (const struct ow_earlier *it = survey->calls; it && it < survey->calls + survey->count;
         it++) {
        /* Naming another tool's call frees this one call, and not that tool's retries. */
        if (it->ruling != OW_RULING_SET_APART || !is_same_tool(survey, it->operation))
            continue;
        ow_operation_append(it->operation, &entry);
        if (ow_store_append(tx->store, it->operation, err) != OW_OK)
            return err->code;
    }
    return OW_OK;
}
