#include "engine/transactions/denials.h"

static const char anyone[] = "";

static struct ow_denial denial_of(const struct ow_identity *identity, const char *step,
                                  const char *route, const char *scope)
{
    return (struct ow_denial){identity->destination, identity->intent, step, route, scope};
}

static enum ow_code read_bits(struct ow_store *store, const struct ow_identity *identity,
                              const struct ow_step *step, const char *scope, uint32_t *bits,
                              struct ow_error *err)
{
    for (size_t i = 0; i < step->route_count; i++) {
        struct ow_denial denial = denial_of(identity, step->name, step->routes[i].name, scope);
        bool stands = false;
        if (ow_store_denial_stands(store, &denial, &stands, err) != OW_OK)
            return err->code;
        *bits |= (uint32_t)stands << i;
    }
    return OW_OK;
}

enum ow_code ow_denials_read(struct ow_store *store, const struct ow_identity *identity,
                             const struct ow_step *step, struct ow_denials *out,
                             struct ow_error *err)
{
    *out = (struct ow_denials){0};
    if (step->route_count <= 1) /* A denial bars only other routes. */
        return OW_OK;
    if (read_bits(store, identity, step, ow_denial_scope(identity), &out->of_subject, err) != OW_OK)
        return err->code;
    return read_bits(store, identity, step, anyone, &out->last_answer, err);
}

enum ow_code ow_denials_note(struct ow_store *store, const struct ow_identity *identity,
                             const struct ow_entry *verdict, struct ow_error *err)
{
    const struct {
        const char *scope;
        enum ow_denial_change change;
    } kinds[] = {
        {ow_denial_scope(identity), ow_denial_of_subject_after(verdict->verdict)},
        {anyone, ow_denial_as_last_answer_after(verdict->verdict, verdict->withheld)},
    };
    for (size_t i = 0; i < OW_COUNT(kinds); i++) {
        struct ow_denial denial =
            denial_of(identity, verdict->step, verdict->route, kinds[i].scope);
        if (kinds[i].change != OW_DENIAL_UNCHANGED &&
            ow_store_set_denial(store, &denial, kinds[i].change == OW_DENIAL_STANDS, err) != OW_OK)
            return err->code;
    }
    return OW_OK;
}
