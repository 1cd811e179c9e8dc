#include "engine/loop/claim.h"

#include "base/json.h"
#include "base/json_write.h"
#include "config/hiding.h"
#include "engine/loop/preliminaries.h"
#include "engine/transactions/bindings.h"

struct ow_claim {
    const struct ow_engine *engine;
    const struct ow_turn *turn;
    const struct ow_step *step;
    json_t *result;
    struct ow_hex key;
    struct ow_bindings bindings;
    struct ow_preliminary_run *reading;
    ow_claim_checked *done;
    void *context;
};

struct ow_claim *ow_claim_new(const struct ow_engine *engine, const struct ow_turn *turn,
                              const struct ow_step *step, json_t *result)
{
    struct ow_claim *claim = ow_alloc(1, sizeof *claim);
    *claim =
        (struct ow_claim){.engine = engine,
                          .turn = turn,
                          .step = step,
                          .result = result,
                          .key = ow_key_of(&turn->operation->identity, ow_step_key_name(step))};
    /* A template that then cannot be filled in asks nothing. */
    (void)ow_bindings_make(turn->intent, turn->operation, turn->content, NULL, &claim->bindings,
                           &(struct ow_error){0});
    return claim;
}

void ow_claim_free(struct ow_claim *claim)
{
    if (!claim)
        return;
    ow_preliminaries_free(claim->reading);
    ow_bindings_free(&claim->bindings);
    free(claim);
}

static struct ow_values values_of(const void *context)
{
    const struct ow_claim *claim = context;
    struct ow_values values =
        ow_bindings_values(&claim->bindings, claim->turn->operation, claim->step);
    values.key = claim->key.text;
    values.last = claim->turn->last_result;
    return values;
}

static void conclude(struct ow_claim *claim, const char *words, const char *detail)
{
    char *objection = words ? ow_format("%s %s", words, detail ? detail : "no answer") : NULL;
    claim->done(claim->context, objection);
    free(objection);
}

static void was_read(void *claim, const struct ow_outcome *outcome)
{
    conclude(claim, outcome->verdict == OW_VERDICT_APPLIED ? NULL : "reading it back says:",
             outcome->detail);
}

static void compared(void *claim, bool ok, const char *detail, int64_t retry_after_ms)
{
    (void)retry_after_ms;
    conclude(claim, ok ? NULL : "reading it back says:", detail);
}

static void looked(void *context, const struct ow_sighting *sighting);

/* With no `lookup`, it is the intent's read-back. False if its templates cannot be filled in. */
static bool ask(struct ow_claim *claim, const struct ow_lookup *lookup)
{
    const struct ow_check *check = &claim->turn->intent->check;
    const struct ow_values values = values_of(claim);
    struct ow_error ignored;
    json_t *request = NULL;
    json_t *conditions = NULL;
    bool can_ask = ow_template_render(lookup ? lookup->call.request : check->call.request, &values,
                                      &request, &ignored) == OW_OK &&
                   ow_template_render_conditions(lookup ? lookup->match : check->expect, &values,
                                                 &conditions, &ignored) == OW_OK;
    const struct ow_question question = {request, conditions, claim->key.text, values.created_at};
    if (can_ask && lookup)
        ow_routes_look(claim->engine->routes, lookup, &question, looked, claim);
    else if (can_ask)
        ow_routes_read_back(claim->engine->routes, &check->call, &question, compared, claim);
    json_decref(conditions);
    json_decref(request);
    return can_ask;
}

static void read_back(struct ow_claim *claim)
{
    const struct ow_intent *intent = claim->turn->intent;
    json_object_update(claim->bindings.result, claim->result);
    /* Before the last step, what the read-back expects is not there yet. */
    if (intent->check.kind == OW_CHECK_READBACK &&
        claim->step == &intent->steps[intent->step_count - 1] && ask(claim, NULL))
        return;
    if (!claim->step->creates || intent->adopt.count == 0) {
        conclude(claim, NULL, NULL);
        return;
    }
    claim->reading = ow_preliminaries_new(&(struct ow_preliminary_terms){
        .routes = claim->engine->routes,
        .secrets = &claim->engine->config->secrets,
        .preliminaries = &intent->adopt,
        .values = values_of,
        .done = was_read,
        .context = claim,
    });
    ow_preliminaries_run(claim->reading);
}

/* A person cannot know whether the service's 12 is a number or a text. */
static bool reads_the_same(const json_t *one, const json_t *other)
{
    char *left = json_is_string(one) ? ow_copy(json_string_value(one)) : ow_json_write(one);
    char *right = json_is_string(other) ? ow_copy(json_string_value(other)) : ow_json_write(other);
    bool is_same = ow_same(left, right);
    free(left);
    free(right);
    return is_same;
}

/* A new object: those fields of `match` that were entered otherwise. */
static json_t *contradictions(json_t *entered, const json_t *match)
{
    json_t *fields = json_object();
    const char *name = NULL;
    const json_t *value = NULL;
    json_object_foreach (entered, name, value) {
        json_t *found = json_object_get(match, name);
        if (found && !reads_the_same(value, found))
            json_object_set(fields, name, found);
    }
    return fields;
}

static void looked(void *context, const struct ow_sighting *sighting)
{
    struct ow_claim *claim = context;
    if (sighting->finding != OW_LOOKUP_FOUND) { /* Which is why a person was asked. */
        read_back(claim);
        return;
    }
    json_t *nearest = NULL;
    for (size_t i = 0; i < json_array_size(sighting->matches); i++) {
        json_t *fields = contradictions(claim->result, json_array_get(sighting->matches, i));
        bool is_nearer = !nearest || json_object_size(fields) < json_object_size(nearest);
        json_decref(is_nearer ? nearest : fields);
        nearest = is_nearer ? fields : nearest;
    }
    bool differs = json_object_size(nearest) > 0;
    ow_credentials_take_from_result(nearest, NULL, NULL);
    char *found = differs ? ow_json_write(nearest) : NULL;
    conclude(claim, differs ? "the lookup finds it with" : NULL, found);
    free(found);
    json_decref(nearest);
}

void ow_claim_check(struct ow_claim *claim, ow_claim_checked *done, void *context)
{
    claim->done = done;
    claim->context = context;
    if (!claim->step->lookup || !ask(claim, claim->step->lookup))
        read_back(claim);
}
