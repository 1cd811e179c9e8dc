#include "drill/trial/count.h"

#include "base/clock.h"
#include "base/json.h"
#include "base/json_write.h"

enum { FIRST_DELAY_MS = 20, MAX_DELAY_MS = 1000, SETTLING_MS = 2000, NEVER = -1 };

struct inquiry {
    struct ow_count *count;
    int64_t retry_after_ms; /* Or NEVER. */
    bool agrees;
    bool is_answered;
};

void ow_count_free(struct ow_count *count)
{
    json_decref(count->effects);
    free(count->gap);
    *count = (struct ow_count){0};
}

static void looked(void *context, const struct ow_sighting *sighting)
{
    struct inquiry *inquiry = context;
    struct ow_count *count = inquiry->count;
    count->has_turned_page = sighting->pages > 1;
    count->effects = json_copy(sighting->matches);
    count->was_asked = sighting->finding == OW_LOOKUP_NO_MATCH ||
                       (sighting->finding == OW_LOOKUP_FOUND && !sighting->is_partial);
    if (!count->was_asked)
        count->gap = ow_format("its lookup failed (%s)", sighting->detail);
    inquiry->retry_after_ms =
        sighting->finding == OW_LOOKUP_DENIED ? NEVER : sighting->retry_after_ms;
    inquiry->is_answered = true;
}

/* The caller frees both parts, also after a failure. */
static enum ow_code render(const struct ow_call *call, const struct ow_template *conditions,
                           const struct ow_values *values, json_t *parts[2], struct ow_error *err)
{
    if (ow_template_render(call->request, values, &parts[0], err) != OW_OK)
        return err->code;
    return conditions ? ow_template_render(conditions, values, &parts[1], err) : OW_OK;
}

/* Returns how long the service asks to be left alone, or NEVER if asking again is no use. */
static int64_t look_once(struct ow_ground *ground, const struct ow_lookup *lookup,
                         const struct ow_values *values, struct ow_count *count)
{
    struct inquiry inquiry = {.count = count, .retry_after_ms = NEVER};
    struct ow_error err;
    json_t *parts[2] = {0};
    ow_count_free(count);
    if (render(&lookup->call, lookup->match, values, parts, &err) == OW_OK) {
        const struct ow_question question = {parts[0], parts[1], values->key, values->created_at};
        ow_routes_look(ground->routes, lookup, &question, looked, &inquiry);
        ow_ground_await(ground, &inquiry.is_answered);
    } else {
        count->gap = ow_format("its lookup cannot be made (%s)", err.message);
    }
    json_decref(parts[0]);
    json_decref(parts[1]);
    return inquiry.retry_after_ms;
}

/* Whether every write got the same result. One that another operation got too, such as {"ok":
 * true}, names nothing. */
static bool answers_name_one_effect(struct ow_ground *ground, const char *id,
                                    const struct ow_traffic *traffic)
{
    if (traffic->applied < traffic->taken || json_array_size(traffic->results) != 1)
        return false;
    char *result = ow_json_write(json_array_get(traffic->results, 0));
    if (!json_object_get(ground->results, result))
        ow_json_set_text(ground->results, result, id);
    bool is_its_own = ow_same(ow_json_text(ground->results, result), id);
    free(result);
    return is_its_own;
}

static void look_until_settled(struct ow_ground *ground, const struct ow_lookup *lookup,
                               const struct ow_values *values, const struct ow_traffic *traffic,
                               bool is_named_once, struct ow_count *count)
{
    int64_t began_at = ow_now();
    int64_t shown_at = 0;
    for (int64_t delay_ms = FIRST_DELAY_MS;; delay_ms = ow_earlier(2 * delay_ms, MAX_DELAY_MS)) {
        int64_t asked_at = ow_now();
        int64_t retry_after_ms = look_once(ground, lookup, values, count);
        size_t found = json_array_size(count->effects);
        if (found > 0 && shown_at == 0) {
            shown_at = asked_at;
            if (delay_ms > FIRST_DELAY_MS)
                ground->lag_ms = ow_later(ground->lag_ms, shown_at - began_at);
        }
        int64_t until_at = began_at + ground->terms->wait_ms;
        bool may_hide_another = traffic->taken > 1 && (!is_named_once || ground->lag_ms > 0);
        if (count->was_asked && found == 1 && lookup->items && may_hide_another)
            until_at = ow_earlier(until_at, shown_at + SETTLING_MS + 2 * ground->lag_ms);
        else if (retry_after_ms == NEVER ||
                 (count->was_asked && (found > 0 || traffic->taken == 0)))
            return;
        if (asked_at >= until_at || ow_now() + retry_after_ms > until_at + MAX_DELAY_MS)
            return;
        ow_ground_pause(ground,
                        ow_later(retry_after_ms, ow_earlier(delay_ms, until_at - ow_now())));
    }
}

static void compared(void *context, bool ok, const char *detail, int64_t retry_after_ms)
{
    (void)detail, (void)retry_after_ms;
    struct inquiry *inquiry = context;
    inquiry->agrees = ok;
    inquiry->is_answered = true;
}

/* Whether the read-back finds it at a place that is not yet in the set `places`. */
static bool reads_back(struct ow_ground *ground, const struct ow_check *check,
                       const struct ow_values *values, json_t *places)
{
    struct inquiry inquiry = {0};
    json_t *parts[2] = {0};
    if (render(&check->call, check->expect, values, parts, &(struct ow_error){0}) == OW_OK) {
        char *place = ow_json_write(parts[0]);
        if (!json_object_get(places, place)) {
            const struct ow_question question = {parts[0], parts[1], values->key, 0};
            ow_routes_read_back(ground->routes, &check->call, &question, compared, &inquiry);
            ow_ground_await(ground, &inquiry.is_answered);
        }
        json_object_set_new(places, place, json_true());
        free(place);
    }
    json_decref(parts[0]);
    json_decref(parts[1]);
    return inquiry.agrees;
}

/* Answers that differ prove nothing: some services give each answer an id of its own. It is another
 * matter if each of them can be read back. */
static void read_answers_back(struct ow_ground *ground, const struct ow_intent *intent,
                              struct ow_values values, const json_t *results,
                              struct ow_count *count)
{
    struct ow_hex key =
        ow_key_of(values.identity, ow_step_key_name(&intent->steps[intent->step_count - 1]));
    json_t *result = json_deep_copy(values.result);
    json_t *places = json_object();
    json_t *found = json_array();
    values.key = key.text;
    values.result = result;
    for (size_t i = 0; i < json_array_size(results); i++) {
        json_object_update(result, json_array_get(results, i));
        if (reads_back(ground, &intent->check, &values, places))
            json_array_append(found, json_array_get(results, i));
    }
    if (json_array_size(found) > 1) {
        ow_count_free(count);
        count->effects = json_incref(found);
    }
    json_decref(found);
    json_decref(places);
    json_decref(result);
}

static bool is_keyed(const struct ow_step *step)
{
    for (size_t i = 0; i < step->route_count; i++)
        if (step->routes[i].contract.kind != OW_CONTRACT_KEY)
            return false;
    return true;
}

/* A service that keeps a key answers each repeat with the first effect's result. */
static struct ow_count count_by_key(const struct ow_traffic *traffic, bool is_named_once)
{
    if (json_array_size(traffic->results) > 1 ||
        (is_named_once && traffic->named == traffic->taken))
        return (struct ow_count){.effects = json_copy(traffic->results), .is_by_key = true};
    const char *why = traffic->applied < traffic->taken
                          ? "not every write was answered with a result"
                          : "its `result` has no id that the service gives to each effect";
    return (struct ow_count){.gap = ow_format("it has no lookup, and %s", why)};
}

struct ow_count ow_count_effects(struct ow_ground *ground, const struct ow_intent *intent,
                                 const struct ow_step *step, const struct ow_values *values,
                                 const struct ow_traffic *traffic)
{
    struct ow_count count = {0};
    if (step->poll)
        return count;
    struct ow_hex key = ow_key_of(values->identity, step->name);
    struct ow_values of_step = *values;
    of_step.key = key.text;
    bool is_named_once = answers_name_one_effect(ground, values->identity->id, traffic);
    if (step->lookup)
        look_until_settled(ground, step->lookup, &of_step, traffic, is_named_once, &count);
    else if (is_keyed(step))
        count = count_by_key(traffic, is_named_once);
    else
        count.gap = ow_copy("it has no lookup");
    if (count.was_asked && step->lookup->items &&
        (step->lookup->follows_links || step->lookup->paging.kind)) {
        char *name = ow_format("%s.%s", intent->name, step->name);
        if (!json_is_true(json_object_get(ground->paged, name)))
            json_object_set_new(ground->paged, name, json_boolean(count.has_turned_page));
        free(name);
    }
    if (count.was_asked && !step->lookup->items && traffic->taken > 1 && !is_named_once)
        count.gap = ow_copy("its lookup has no `items`, so it would not show a second one");
    if (json_array_size(count.effects) < 2 && json_array_size(traffic->results) > 1 &&
        intent->check.kind == OW_CHECK_READBACK)
        read_answers_back(ground, intent, of_step, traffic->results, &count);
    return count;
}
