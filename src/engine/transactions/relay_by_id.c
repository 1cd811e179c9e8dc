/* Admits a request to the proxy, a function's call or a command: by its id, or its exact content.
 */
#include "base/json.h"
#include "core/relay.h"
#include "core/subject.h"
#include "engine/transactions/carried.h"
#include "engine/transactions/relay.h"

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

static enum ow_code open_carried(struct ow_transaction *tx, const struct ow_keyed_request *request,
                                 struct ow_turn *turn, struct ow_error *err)
{
    struct ow_survey survey;
    enum ow_code code = ow_carried_survey(tx, request, turn->content, &survey, err);
    if (code == OW_OK)
        code = ow_relay_take_slot(tx, turn, err);
    if (code == OW_OK)
        code = ow_survey_set_apart(tx, &survey, err);
    if (code == OW_OK && turn->operation && ow_facts_open(&turn->operation->facts)) {
        ow_relay_resume(tx, turn->operation);
    } else if (code == OW_OK) {
        json_t *about = ow_carried_about(tx->config, &request->identity, turn->content);
        ow_relay_open(tx, turn, &request->identity,
                      (struct ow_entry){.values = (json_t *)request->distinct_from,
                                        .account = request->origin,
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
    if (turn->operation && !request->has_looked && ow_relay_can_be_looked_for(tx, turn->operation))
        return ow_relay_look_first(tx, turn, identity->caller, err);
    if (turn->operation && !ow_relay_reopens(&turn->operation->facts) &&
        turn->operation->facts.pause != OW_PAUSE_CLIENT) {
        ow_relay_set_client_aside(turn);
        return ow_relay_report(tx, turn, err);
    }
    if (request->is_carried)
        return open_carried(tx, request, turn, err);
    if (check_other_callers(tx, request, turn->content, &namesakes->others, err) != OW_OK ||
        ow_relay_take_slot(tx, turn, err) != OW_OK)
        return err->code;
    json_t *about = json_object();
    ow_json_set_text(about, "request", request->line);
    ow_relay_open(tx, turn, identity, (struct ow_entry){.account = "caller", .about = about});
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

static enum ow_code refuse_other_origin(struct ow_transaction *tx,
                                        const struct ow_identity *identity,
                                        const struct ow_operation *last, struct ow_error *err)
{
    ow_name_holder(tx, identity->caller, last);
    return ow_fail(err, OW_HELD,
                   "held, and nothing was run: %s had this name and these arguments, but another "
                   "object, closure or program made it, or this one has changed. If they are two "
                   "actions, give each an id or a name of its own, or pass what differs as an "
                   "argument",
                   last->identity.id);
}

/* The caller's last such request under the name `intent`, if this one repeats it. */
static enum ow_code find_repeated(struct ow_transaction *tx, const struct ow_keyed_request *request,
                                  const char *intent, struct ow_operation **out,
                                  struct ow_error *err)
{
    struct ow_selection same = ow_on_subject(&request->identity, 0);
    same.intent = intent;
    same.version = request->identity.version;
    same.caller = request->identity.caller;
    same.open_since_at = tx->now - request->repeat_window_ms;
    enum ow_code code = ow_store_newest(tx->store, same, out, err);
    if (*out && (!ow_relay_is_repeated_by_content(&(*out)->facts) ||
                 ow_json_lists(request->distinct_from, (*out)->identity.id))) {
        ow_operation_free(*out);
        *out = NULL;
    }
    return code;
}

/* A repeat takes the name that its function had at the first call. */
static enum ow_code choose_name(struct ow_transaction *tx, struct ow_keyed_request *request,
                                struct ow_error *err)
{
    enum ow_code code = OW_OK;
    for (size_t i = 0; code == OW_OK && i < json_array_size(request->aliases); i++) {
        const char *alias = json_string_value(json_array_get(request->aliases, i));
        struct ow_operation *last = NULL;
        if (alias)
            code = find_repeated(tx, request, alias, &last, err);
        if (last && ow_relay_has_same_source(request, &last->facts))
            request->identity.intent = alias;
        ow_operation_free(last);
    }
    return code;
}

/* For a request whose id is new each time. */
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
    enum ow_code code =
        request->is_carried ? OW_OK : ow_store_select(tx->store, &same, &namesakes.others, err);
    if (code == OW_OK)
        code = find_repeated(tx, request, identity->intent, &last, err);
    namesakes.own = last ? last->serial : 0;
    if (last && ow_relay_has_other_origin(request, &last->facts))
        code = refuse_other_origin(tx, identity, last, err);
    if (code == OW_OK)
        code = admit_by_id(tx, request, &namesakes, turn, err);
    ow_operation_free(last);
    free(namesakes.others.values);
    return code;
}

enum ow_code ow_relay_by_id(struct ow_transaction *tx, const struct ow_keyed_request *request,
                            struct ow_turn *turn, struct ow_error *err)
{
    struct ow_keyed_request own = *request;
    if (request->repeat_window_ms > 0)
        return choose_name(tx, &own, err) == OW_OK ? admit_by_content(tx, &own, turn, err)
                                                   : err->code;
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
