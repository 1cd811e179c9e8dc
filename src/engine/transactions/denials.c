#include "engine/transactions/denials.h"

#include "base/json.h"

static const char anyone[] = "";

static struct ow_denial in_scope(const struct ow_identity *identity, const char *scope)
{
    return (struct ow_denial){
        .destination = identity->destination, .intent = identity->intent, .scope = scope};
}

static uint32_t route_of(const json_t *denial, const struct ow_intent *intent,
                         const struct ow_step *step)
{
    return ow_denied_route(intent, step, ow_json_text(denial, "step"),
                           ow_json_text(denial, "route"),
                           (size_t)json_integer_value(json_object_get(denial, "position")));
}

static enum ow_code read_bits(struct ow_store *store, struct ow_denial like,
                              const struct ow_intent *intent, const struct ow_step *step,
                              uint32_t *bits, struct ow_error *err)
{
    json_t *standing = NULL;
    uint32_t own = 0;
    enum ow_code code = ow_store_denials_of(store, &like, &standing, err);
    for (size_t i = 0; i < json_array_size(standing); i++) {
        const json_t *denial = json_array_get(standing, i);
        uint32_t bit = route_of(denial, intent, step);
        *bits |= bit;
        own |= ow_same(ow_json_text(denial, "step"), step->name) ? bit : 0;
    }
    /* A route that denied a subject may be asked again. The denial of a step that is gone must not
     * thus open a way around this step's own. */
    if (own && *like.scope)
        *bits = own;
    json_decref(standing);
    return code;
}

enum ow_code ow_denials_read(struct ow_transaction *tx, const struct ow_identity *identity,
                             const struct ow_intent *intent, const struct ow_step *step,
                             struct ow_denials *out, struct ow_error *err)
{
    struct ow_restoration restoration = {0};
    *out = (struct ow_denials){0};
    if (step->route_count <= 1) /* A denial bars only other routes. */
        return OW_OK;
    if (tx->age.may_have_gap && ow_store_restoration(tx->store, &restoration, err) != OW_OK)
        return err->code;
    out->last_answer = restoration.has_gap; /* As ow_denials_presume() will have it. */
    if (read_bits(tx->store, in_scope(identity, ow_denial_scope(identity)), intent, step,
                  &out->of_subject, err) != OW_OK)
        return err->code;
    return read_bits(tx->store, in_scope(identity, anyone), intent, step, &out->last_answer, err);
}

static bool has_fallback(const struct ow_intent *intent)
{
    for (size_t i = 0; i < intent->step_count; i++)
        if (intent->steps[i].route_count > 1)
            return true;
    return false;
}

/* Lifts what stands against the same route under older names. That of a step which has lost its
 * name stands against all steps, so it takes the last to lift it. */
static enum ow_code lift_renamed(struct ow_store *store, struct ow_denial lifted,
                                 const struct ow_intent *intent, const struct ow_step *step,
                                 struct ow_error *err)
{
    const struct ow_step *last = &intent->steps[intent->step_count - 1];
    bool is_last = step == (last->poll ? last - 1 : last);
    json_t *standing = NULL;
    enum ow_code code = ow_store_denials_of(store, &lifted, &standing, err);
    for (size_t i = 0; code == OW_OK && i < json_array_size(standing); i++) {
        const json_t *denial = json_array_get(standing, i);
        lifted.step = ow_json_text(denial, "step");
        lifted.route = ow_json_text(denial, "route");
        if (route_of(denial, intent, step) >> lifted.position == 1 &&
            (is_last || ow_same(lifted.step, step->name)))
            code = ow_store_set_denial(store, &lifted, false, err);
    }
    json_decref(standing);
    return code;
}

enum ow_code ow_denials_note(struct ow_store *store, const struct ow_identity *identity,
                             const struct ow_intent *intent, const struct ow_entry *verdict,
                             struct ow_error *err)
{
    const struct ow_step *step = intent ? ow_intent_step(intent, verdict->step) : NULL;
    const struct {
        const char *scope;
        enum ow_denial_change change;
    } kinds[] = {
        {ow_denial_scope(identity), ow_denial_of_subject_after(verdict->verdict)},
        {anyone, ow_denial_as_last_answer_after(verdict->verdict, verdict->withheld)},
    };
    enum ow_code code = OW_OK;
    for (size_t i = 0; code == OW_OK && i < OW_COUNT(kinds); i++) {
        struct ow_denial denial = in_scope(identity, kinds[i].scope);
        denial.step = verdict->step;
        denial.route = verdict->route;
        denial.position = step ? ow_route_index(step, verdict->route) : 0;
        if (kinds[i].change == OW_DENIAL_LIFTED && step && has_fallback(intent))
            code = lift_renamed(store, denial, intent, step, err);
        else if (kinds[i].change != OW_DENIAL_UNCHANGED)
            code = ow_store_set_denial(store, &denial, kinds[i].change == OW_DENIAL_STANDS, err);
    }
    return code;
}

enum ow_code ow_denials_presume(struct ow_transaction *tx, struct ow_error *err)
{
    const struct ow_config *config = tx->config;
    for (size_t i = 0; i < config->destination_count; i++) {
        for (size_t j = 0; j < config->destinations[i].intent_count; j++) {
            const struct ow_intent *intent = &config->destinations[i].intents[j];
            /* No step or route has these names, so it stands against the first route of each step.
             */
            const struct ow_denial denial = {intent->destination, intent->name, "", "", anyone, 0};
            if (has_fallback(intent) && ow_store_set_denial(tx->store, &denial, true, err) != OW_OK)
                return err->code;
        }
    }
    return OW_OK;
}
