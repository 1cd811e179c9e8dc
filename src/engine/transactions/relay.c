/* Admits relayed operations. Once it is known which one a request is, a turn does the rest. */
#include "core/relay.h"

#include "base/json.h"
#include "core/calls/likeness.h"
#include "core/subject.h"
#include "engine/transactions/carried.h"
#include "engine/transactions/requests.h"
#include "engine/transactions/restoration.h"
#include "engine/transactions/tool_calls.h"

/* A client cannot wait in line, so its slot is taken before anything is written. */
static enum ow_code take_slot(struct ow_transaction *tx, struct ow_turn *turn, struct ow_error *err)
{
    struct ow_slots *slots = ow_slots_of(tx, &ow_relayed_intent);
    if (!turn->may_start)
        return ow_fail(err, OW_UNAVAILABLE, "onceward is stopping, and nothing was sent");
    if (ow_gap_check(tx, err) != OW_OK)
        return err->code;
    turn->has_slot = ow_slots_take(slots);
    if (!turn->has_slot)
        return ow_fail(
            err, OW_UNAVAILABLE,
            "nothing was recorded or sent: %zu earlier calls have no outcome yet, which is "
            "all that `limits.calls` allows. Repeat this one later, unchanged",
            tx->config->limits.calls);
    turn->slot = slots;
    return OW_OK;
}

/* Reopens the turn's operation, or makes one. */
static void open_for_client(const struct ow_transaction *tx, struct ow_turn *turn,
                            const struct ow_identity *identity, struct ow_entry accepted)
{
    turn->intent =
        turn->operation ? turn->intent : ow_intent_of_relayed(tx->config, identity, accepted.about);
    if (!turn->operation)
        ow_turn_accept(tx, turn, identity, accepted);
    else
        ow_operation_append(turn->operation, &(struct ow_entry){.kind = OW_ENTRY_RETRIED,
                                                                .at = tx->now,
                                                                .by = identity->caller,
                                                                .plan = turn->intent->plan.text,
                                                                .steps = 1});
}

/* Takes the turn of a call that was made before, and reads the answer that stands after it. */
static enum ow_code report(struct ow_transaction *tx, struct ow_turn *turn, struct ow_error *err)
{
    if (ow_turn_take(tx, turn, err) != OW_OK)
        return err->code;
    return ow_standing_answer(tx, turn->operation, &turn->answer, err);
}

static bool can_be_looked_for(const struct ow_transaction *tx, const struct ow_operation *earlier)
{
    const struct ow_facts *facts = &earlier->facts;
    return ow_facts_open(facts) && facts->attempt_count > 0 && !ow_facts_all_applied(facts) &&
           !ow_facts_attempt_out(facts) && ow_intent_of(tx->config, earlier)->steps[0].lookup;
}

/* The turn is an earlier call's, and must not be sent with what the new one has brought. */
static void set_client_aside(struct ow_turn *turn)
{
    json_decref(turn->content);
    turn->content = NULL;
    turn->client_route = NULL;
}

static enum ow_code look_first(struct ow_transaction *tx, struct ow_turn *turn, const char *by,
                               struct ow_error *err)
{
    set_client_aside(turn);
    turn->looks_first = true;
    return ow_turn_resume(tx, turn, by, NULL, false, err);
}

static enum ow_code hold_known(struct ow_transaction *tx, const struct ow_identity *identity,
                               int64_t serial, struct ow_turn *turn, struct ow_error *err)
{
    struct ow_operation *known = NULL;
    if (ow_store_load(tx->store, serial, &known, err) != OW_OK)
        return err->code;
    ow_turn_hold(tx, turn, known);
    json_t *differences = ow_identity_differences(identity, &known->identity);
    if (json_array_size(differences) == 0 && ow_is_relayed(&known->facts)) {
        json_decref(differences);
        return OW_OK;
    }
    tx->document = json_pack("{so}", "differs", differences);
    return ow_fail(
        err, OW_ID_REUSED,
        "nothing was sent: the key or id %s is bound to another request. Repeat the first "
        "request to learn its outcome, and use a new one only for a new action",
        identity->id);
}

static enum ow_code has_same_path(struct ow_transaction *tx, const json_t *content, int64_t serial,
                                  bool *out, struct ow_error *err)
{
    json_t *other = NULL;
    enum ow_code code = ow_store_content(tx->store, serial, &other, err);
    *out = json_equal(json_object_get(content, "method"), json_object_get(other, "method")) &&
           json_equal(json_object_get(content, "path"), json_object_get(other, "path"));
    json_decref(other);
    return code;
}

static enum ow_code check_other_callers(struct ow_transaction *tx,
                                        const struct ow_keyed_request *request,
                                        const json_t *content, const struct ow_serials *others,
                                        struct ow_error *err)
{
    enum ow_code code = OW_OK;
    for (size_t i = 0; code == OW_OK && !request->callers_are_certain && i < others->count; i++) {
        struct ow_operation *other = NULL;
        bool is_same_path = false;
        code = has_same_path(tx, content, others->values[i], &is_same_path, err);
        if (code == OW_OK)
            code = ow_store_load(tx->store, others->values[i], &other, err);
        if (code == OW_OK && ow_relay_is_held_by(request, other, is_same_path)) {
            ow_name_holder(tx, request->identity.caller, other);
            code =
                ow_fail(err, OW_HELD,
                        "held, and nothing was sent: this key or request came before with other "
                        "credentials. Repeat that request with those to get its answer, or use a "
                        "new key if this is another action");
        }
        ow_operation_free(other);
    }
    return code;
}

/* The request that a redirect asked for is an operation of its own, under an id that no key has. */
static enum ow_code follow_redirect(struct ow_transaction *tx,
                                    const struct ow_keyed_request *request, struct ow_turn *turn,
                                    struct ow_error *err)
{
    struct ow_keyed_request next = *request;
    char *id = ow_format("%s~", request->identity.id);
    next.identity.id = id;
    ow_operation_free(turn->operation);
    json_decref(tx->document);
    turn->operation = NULL;
    tx->document = NULL;
    turn->length_before = 0;
    enum ow_code code = ow_relay_by_id(tx, &next, turn, err);
    free(id);
    return code;
}

static void resume_for_client(const struct ow_transaction *tx, struct ow_operation *operation)
{
    if (operation->facts.pause == OW_PAUSE_CLIENT)
        ow_operation_append(operation, &(struct ow_entry){.kind = OW_ENTRY_RESUMED,
                                                          .at = tx->now,
                                                          .by = operation->identity.caller});
}

static enum ow_code open_carried(struct ow_transaction *tx, const struct ow_keyed_request *request,
                                 struct ow_turn *turn, struct ow_error *err)
{
    struct ow_survey survey;
    enum ow_code code = ow_carried_survey(tx, request, turn->content, &survey, err);
    if (code == OW_OK)
        code = take_slot(tx, turn, err);
    if (code == OW_OK)
        code = ow_survey_set_apart(tx, &survey, err);
    if (code == OW_OK && turn->operation && ow_facts_open(&turn->operation->facts)) {
        resume_for_client(tx, turn->operation);
    } else if (code == OW_OK) {
        json_t *about = ow_carried_about(tx->config, &request->identity, turn->content);
        open_for_client(tx, turn, &request->identity,
                        (struct ow_entry){.values = (json_t *)request->distinct_from,
                                          .barred_by = survey.barred_by,
                                          .about = about});
        json_decref(about);
    }
    ow_survey_free(&survey);
    return code == OW_OK ? ow_turn_take(tx, turn, err) : code;
}

static enum ow_code admit_by_id(struct ow_transaction *tx, const struct ow_keyed_request *request,
                                const struct ow_namesakes *namesakes, struct ow_turn *turn,
                                struct ow_error *err)
{
    const struct ow_identity *identity = &request->identity;
    struct ow_error refusal;
    if (namesakes->own && hold_known(tx, identity, namesakes->own, turn, &refusal) != OW_OK) {
        if (refusal.code == OW_ID_REUSED && ow_is_relayed(&turn->operation->facts) &&
            ow_relay_was_redirected(&turn->operation->facts))
            return follow_redirect(tx, request, turn, err);
        *err = refusal;
        return err->code;
    }
    if (turn->operation && !request->has_looked && can_be_looked_for(tx, turn->operation))
        return look_first(tx, turn, identity->caller, err);
    if (turn->operation && !ow_relay_reopens(&turn->operation->facts) &&
        turn->operation->facts.pause != OW_PAUSE_CLIENT) {
        set_client_aside(turn);
        return report(tx, turn, err);
    }
    if (request->is_carried)
        return open_carried(tx, request, turn, err);
    if (check_other_callers(tx, request, turn->content, &namesakes->others, err) != OW_OK ||
        take_slot(tx, turn, err) != OW_OK)
        return err->code;
    json_t *about = json_object();
    ow_json_set_text(about, "request", request->line);
    open_for_client(tx, turn, identity, (struct ow_entry){.account = "caller", .about = about});
    json_decref(about);
    turn->operation->is_sought_by_id_alone = request->repeat_window_ms == 0;
    return ow_turn_take(tx, turn, err);
}

/* An operation of format 1 has no `account`, and fewer headers made its caller's name. */
static enum ow_code choose_caller(struct ow_transaction *tx, struct ow_keyed_request *request,
                                  struct ow_error *err)
{
    struct ow_operation *former = NULL;
    if (!request->former_caller || ow_same(request->former_caller, request->identity.caller))
        return OW_OK;
    enum ow_code code =
        ow_store_find(tx->store, request->former_caller, request->identity.id, &former, err);
    if (former && ow_is_relayed(&former->facts) && !former->facts.account &&
        !ow_relay_reopens(&former->facts))
        request->identity.caller = request->former_caller;
    ow_operation_free(former);
    return code;
}

/* Where the id is new each time, the caller's last such request is the one that is repeated. */
static enum ow_code admit_by_content(struct ow_transaction *tx,
                                     const struct ow_keyed_request *request, struct ow_turn *turn,
                                     struct ow_error *err)
{
    enum { OTHERS_MAX = 16 };
    const struct ow_identity *identity = &request->identity;
    struct ow_selection same = ow_on_subject(identity, OW_MARK_UNSETTLED);
    struct ow_namesakes namesakes = {0};
    struct ow_operation *last = NULL;
    same.version = identity->version;
    same.limit = OTHERS_MAX;
    enum ow_code code = ow_store_select(tx->store, &same, &namesakes.others, err);
    same.marks = 0;
    same.caller = identity->caller;
    same.open_since_at = tx->now - request->repeat_window_ms;
    if (code == OW_OK)
        code = ow_store_newest(tx->store, same, &last, err);
    if (last && ow_relay_is_repeated_by_content(&last->facts) &&
        !ow_json_lists(request->distinct_from, last->identity.id))
        namesakes.own = last->serial;
    if (code == OW_OK)
        code = admit_by_id(tx, request, &namesakes, turn, err);
    ow_operation_free(last);
    free(namesakes.others.values);
    return code;
}

enum ow_code ow_relay_by_id(struct ow_transaction *tx, const struct ow_keyed_request *request,
                            struct ow_turn *turn, struct ow_error *err)
{
    if (request->repeat_window_ms > 0)
        return admit_by_content(tx, request, turn, err);
    struct ow_keyed_request own = *request;
    struct ow_namesakes namesakes = {0};
    if (choose_caller(tx, &own, err) != OW_OK)
        return err->code;
    enum ow_code code =
        ow_store_namesakes(tx->store, &own.identity, own.is_random, &namesakes, err);
    turn->answer = namesakes.final_answer;
    turn->is_replay = turn->answer.bytes != NULL;
    if (code == OW_OK && !turn->is_replay)
        code = admit_by_id(tx, &own, &namesakes, turn, err);
    free(namesakes.others.values);
    return code;
}

static bool is_worth_a_look(const struct ow_transaction *tx, const struct ow_wrapped_call *call,
                            const struct ow_operation *earlier)
{
    return earlier->serial > call->looked_through && can_be_looked_for(tx, earlier);
}

/* Makes `earlier` the turn's, and looks for it or else reports on it. */
static enum ow_code follow(struct ow_transaction *tx, struct ow_wrapped_call *call,
                           struct ow_operation *earlier, struct ow_turn *turn, struct ow_error *err)
{
    ow_turn_hold(tx, turn, earlier);
    set_client_aside(turn);
    if (call->is_foreign) { /* It is for its own door to drive. */
        turn->decision.move = OW_MOVE_STOP;
        if (call->ruling == OW_RULING_HELD_ONCE)
            ow_tool_call_attach(turn->call_serial, earlier);
        return OW_OK;
    }
    if (is_worth_a_look(tx, call, earlier)) {
        call->looked_through = earlier->serial;
        return look_first(tx, turn, call->identity.caller, err);
    }
    const struct ow_facts *facts = &earlier->facts;
    bool is_retry = call->ruling >= OW_RULING_REPLAYS;
    /* Waiting anew shows how soon this answer came. */
    bool waits_anew = facts->listener == ow_store_worker(tx->store) &&
                      (call->ruling == OW_RULING_JOINS || ow_call_was_slow(facts, &call->rules));
    if (is_retry && (waits_anew || ow_tool_call_is_orphan(tx, earlier)))
        ow_tool_call_await(tx, earlier);
    if (call->ruling == OW_RULING_REPLAYS && turn->call_serial &&
        ow_call_was_slow(facts, &call->rules))
        *turn->call_serial = earlier->serial;
    enum ow_code code = report(tx, turn, err);
    /* A call that is held by one that runs is told nothing of how that ends. */
    if (call->ruling != OW_RULING_HELD || turn->answer.length > 0)
        ow_tool_call_attach(turn->call_serial, earlier);
    return code;
}

/* The oldest holder that is still to be looked for, or else the call that decides. */
static struct ow_operation *take_earlier(const struct ow_transaction *tx,
                                         struct ow_wrapped_call *call, struct ow_survey *survey)
{
    struct ow_earlier *chosen = NULL;
    for (struct ow_earlier *each = survey->calls; each < survey->calls + survey->count; each++)
        if (call->ruling <= OW_RULING_HELD && each->ruling > OW_RULING_GOES_ON &&
            !each->is_foreign && is_worth_a_look(tx, call, each->operation) &&
            (!chosen || each->operation->serial < chosen->operation->serial))
            chosen = each;
    chosen = chosen ? chosen : survey->decisive;
    struct ow_operation *earlier = chosen->operation;
    call->is_foreign = chosen->is_foreign;
    chosen->operation = NULL;
    return earlier;
}

/* The rounds of a call that is asked for input are the attempts of one operation. */
static enum ow_code hold_earlier_round(struct ow_transaction *tx,
                                       const struct ow_wrapped_call *call, struct ow_turn *turn,
                                       struct ow_error *err)
{
    const struct ow_intent within = {.hold_window_ms = call->rules.hold_window_ms};
    struct ow_operation *newest = NULL;
    enum ow_code code = ow_store_newest(
        tx->store, ow_repeatable_calls(&call->identity, &within, tx->now), &newest, err);
    if (newest && ow_tool_call_awaits_input(&newest->facts))
        ow_turn_hold(tx, turn, newest);
    else
        ow_operation_free(newest);
    return code;
}

/* A service that enforces the key then stops a duplicate that no hold has. */
static enum ow_code carry_keys(struct ow_transaction *tx, const struct ow_survey *survey,
                               struct ow_turn *turn, struct ow_error *err)
{
    json_t *first = NULL;
    if (!survey->first_try)
        return OW_OK;
    if (ow_store_content(tx->store, survey->first_try, &first, err) != OW_OK)
        return err->code;
    tx->document = ow_made_up_keys(&tx->config->words,
                                   &(struct ow_tool_call){survey->identity->intent, first});
    json_t *content = json_copy(turn->content);
    json_object_update(content, tx->document);
    json_decref(turn->content);
    turn->content = content;
    json_decref(first);
    return OW_OK;
}

/* Makes the turn's operation: one that waited for its approval, an earlier round, or a new one. */
static enum ow_code open_call(struct ow_transaction *tx, struct ow_wrapped_call *call,
                              struct ow_survey *survey, struct ow_turn *turn, struct ow_error *err)
{
    if (survey->decisive) {
        survey->first_try = survey->decisive->operation->serial;
        ow_turn_hold(tx, turn, survey->decisive->operation);
        survey->decisive->operation = NULL;
        resume_for_client(tx, turn->operation);
        return carry_keys(tx, survey, turn, err);
    }
    if (carry_keys(tx, survey, turn, err) != OW_OK ||
        (call->brings_input && hold_earlier_round(tx, call, turn, err) != OW_OK))
        return err->code;
    json_t *about = ow_wrapped_call_about(tx->config, call, turn->content);
    open_for_client(tx, turn, &call->identity,
                    (struct ow_entry){
                        .values = json_array_size(call->distinct_from) ? call->distinct_from : NULL,
                        .account = call->account,
                        .barred_by = survey->barred_by,
                        .is_rerun = survey->is_rerun,
                        .about = about});
    json_decref(about);
    return OW_OK;
}

static enum ow_code admit_by_likeness(struct ow_transaction *tx, struct ow_wrapped_call *call,
                                      struct ow_survey *survey, struct ow_turn *turn,
                                      struct ow_error *err)
{
    if (ow_survey_take(tx, survey, err) != OW_OK)
        return err->code;
    call->ruling = survey->decisive ? survey->decisive->ruling : OW_RULING_NEW;
    if (call->ruling > OW_RULING_GOES_ON) {
        tx->document = ow_survey_holders(survey);
        return follow(tx, call, take_earlier(tx, call, survey), turn, err);
    }
    if (take_slot(tx, turn, err) != OW_OK || ow_survey_set_apart(tx, survey, err) != OW_OK ||
        open_call(tx, call, survey, turn, err) != OW_OK)
        return err->code;
    ow_tool_call_await(tx, turn->operation);
    enum ow_code code = ow_turn_take(tx, turn, err);
    ow_tool_call_attach(turn->call_serial, turn->operation);
    return code;
}

enum ow_code ow_relay_by_likeness(struct ow_transaction *tx, struct ow_wrapped_call *call,
                                  struct ow_turn *turn, struct ow_error *err)
{
    const struct ow_identity *identity = &call->identity;
    turn->looks_first = call->is_foreign = false;
    if (turn->client_route) {
        struct ow_survey survey = {.identity = identity,
                                   .content = turn->content,
                                   .distinct_from = call->distinct_from,
                                   .rules = call->rules,
                                   .is_wrapped = true,
                                   .holds_rewordings = true,
                                   .account = call->account,
                                   .literal_version = call->literal_version};
        enum ow_code code = admit_by_likeness(tx, call, &survey, turn, err);
        ow_survey_free(&survey);
        return code;
    }
    struct ow_operation *known = NULL;
    if (ow_store_find(tx->store, identity->caller, identity->id, &known, err) != OW_OK)
        return err->code;
    call->ruling = OW_RULING_REPLAYS;
    if (!known)
        return ow_fail(err, OW_NOT_FOUND, "this server has had no call with the id \"%.200s\"",
                       identity->id);
    call->is_foreign = !ow_is_relayed(&known->facts) ||
                       !ow_same(known->identity.destination, identity->destination) ||
                       ow_accounts_match(known->facts.account, call->account) != OW_ACCOUNT_SAME;
    return follow(tx, call, known, turn, err);
}
