/* Fills a template in for one operation. Below, NULL `values` mean a sample. */
#include "config/template.h"

#include <string.h>

#include "base/clock.h"
#include "base/json.h"
#include "base/json_write.h"
#include "base/secrets.h"
#include "base/words.h"
#include "config/template/tree.h"

/* A field that an article lacks is null, and one that is still to be made is not there. */
static bool is_known_only_later(const struct ow_operand *operand, const struct ow_values *values)
{
    if (operand->source != OW_SOURCE_ARTICLE)
        return operand->source > OW_SOURCE_CONTENT;
    const char *name = operand->pointer + 1;
    return !json_object_getn(values->article, name, strcspn(name, "/"));
}

static json_t *field(const json_t *whole, const struct ow_operand *operand)
{
    return json_incref(ow_json_pointer(whole, operand->pointer));
}

/* With a part of it hidden, it would name something else. */
static enum ow_code recorded_field(const json_t *result, const struct ow_operand *operand,
                                   json_t **out, struct ow_error *err)
{
    json_t *value = ow_json_pointer(result, operand->pointer);
    char *text = value ? ow_json_write(value) : NULL;
    bool has_hidden_part = text && strstr(text, OW_HIDDEN);
    free(text);
    if (has_hidden_part)
        return ow_fail(err, OW_INVALID,
                       "%s is not known whole: a part of it is spelled like a credential in the "
                       "configuration, and so was not recorded",
                       operand->name);
    *out = json_incref(value);
    return OW_OK;
}

/* `*out` is a new value, or NULL if there is none. */
static enum ow_code fetch(const struct ow_operand *operand, const void *context, json_t **out,
                          struct ow_error *err)
{
    const struct ow_values *values = context;
    const struct ow_identity *identity = values->identity;
    switch (operand->source) {
    case OW_SOURCE_ID: *out = json_string(identity->id); break;
    case OW_SOURCE_CALLER: *out = json_string(identity->caller); break;
    case OW_SOURCE_DESTINATION: *out = json_string(identity->destination); break;
    case OW_SOURCE_INTENT: *out = json_string(identity->intent); break;
    case OW_SOURCE_SUBJECT: *out = json_string(identity->subject); break;
    case OW_SOURCE_VERSION: *out = json_string(identity->version); break;
    case OW_SOURCE_CREATED_AT: *out = json_string(ow_time_format(values->created_at).text); break;
    case OW_SOURCE_KEY: *out = json_string(values->key); break;
    case OW_SOURCE_CONTENT: *out = field(values->content, operand); break;
    case OW_SOURCE_ITEM: *out = field(values->item, operand); break;
    case OW_SOURCE_READ: *out = field(values->read, operand); break;
    case OW_SOURCE_RESULT: return recorded_field(values->result, operand, out, err);
    case OW_SOURCE_LAST: return recorded_field(values->last, operand, out, err);
    case OW_SOURCE_ARTICLE:
        *out = field(values->article, operand);
        *out = json_is_null(*out) ? NULL : *out;
        break;
    }
    return OW_OK;
}

/* Whether some name in it has no value yet, and may get one. */
static bool awaits_value(const struct ow_operand *operand, const struct ow_values *values)
{
    if (operand->inner) {
        for (const struct ow_filter_use *use = operand->inner->filters; use; use = use->next)
            for (size_t i = 0; i < use->filter->argument_count; i++)
                if (awaits_value(&use->arguments[i], values))
                    return true;
        return awaits_value(&operand->inner->value, values);
    }
    if (operand->literal || !is_known_only_later(operand, values))
        return false;
    json_t *value = NULL;
    (void)fetch(operand, values, &value, &(struct ow_error){0});
    bool is_absent = !value;
    json_decref(value);
    return is_absent;
}

static bool may_stand_in(const struct ow_placeholder *placeholder, const struct ow_values *values)
{
    const struct ow_operand *value = &placeholder->value;
    return !values || (values->is_rehearsal &&
                       (value->inner ? awaits_value : is_known_only_later)(value, values));
}

/* As fetch(), but only an optional placeholder may have no value. Null is a value in JSON alone. */
static enum ow_code value_of(const struct ow_part *part, const struct ow_values *values,
                             bool keeps_type, json_t **out, struct ow_error *err)
{
    const struct ow_placeholder *placeholder = &part->placeholder;
    *out = NULL;
    bool must_stand_in = !values || (placeholder->value.inner && may_stand_in(placeholder, values));
    if (!must_stand_in && ow_operand_value(&placeholder->value, fetch, values, out, err) != OW_OK)
        return err->code;
    if (!*out && may_stand_in(placeholder, values))
        *out = values && values->names_later_values
                   ? json_sprintf("{{%s}}", placeholder->value.name)
                   : json_string(OW_HARMLESS_WORD);
    else if (ow_placeholder_filter(placeholder, fetch, values, out, err) != OW_OK)
        return err->code;
    bool is_null = json_is_null(*out) && !keeps_type;
    if (is_null)
        *out = NULL;
    if (*out || part->placeholder.is_optional)
        return OW_OK;
    return ow_fail(err, OW_INVALID, "%s is %s", part->placeholder.value.name,
                   is_null ? "null, where text is needed" : "missing");
}

static enum ow_code object(const struct ow_part *part, const char *objection, struct ow_error *err)
{
    return objection ? ow_fail(err, OW_INVALID, "%s %s", part->placeholder.value.name, objection)
                     : OW_OK;
}

static enum ow_code add_value(struct ow_text *text, enum ow_place place, const struct ow_part *part,
                              const json_t *value, struct ow_error *err)
{
    struct ow_text spelled = {0};
    ow_text_add_spelled(&spelled, value);
    const char *objection = ow_place_forbids_value(place, ow_text_string(&spelled), spelled.length);
    if (!objection)
        ow_place_add_value(place, text, ow_text_string(&spelled), spelled.length);
    ow_text_free(&spelled);
    return object(part, objection, err);
}

static bool is_named_only(const struct ow_part *part, const struct ow_values *values,
                          const json_t *value)
{
    return values && values->names_later_values && may_stand_in(&part->placeholder, values) &&
           json_is_string(value) && ow_starts_with(json_string_value(value), "{{");
}

/* The last value is blamed. With a harmless word in it, the text is not yet what will be sent. */
static enum ow_code check_whole(const struct ow_template *template, const struct ow_values *values,
                                const char *whole, struct ow_error *err)
{
    const struct ow_part *last = NULL;
    for (size_t i = 0; i < template->part_count; i++) {
        if (template->parts[i].fixed)
            continue;
        last = &template->parts[i];
        if (may_stand_in(&last->placeholder, values))
            return OW_OK;
    }
    return last ? object(last, ow_place_forbids_whole(template->place, whole), err) : OW_OK;
}

static enum ow_code render_text(const struct ow_template *template, const struct ow_values *values,
                                json_t **out, struct ow_error *err)
{
    struct ow_text text = {0};
    size_t *starts = ow_alloc(template->part_count, sizeof *starts);
    bool vanishes = template->may_vanish && template->part_count == 1;
    enum ow_code code = OW_OK;
    for (size_t i = 0; code == OW_OK && i < template->part_count; i++) {
        const struct ow_part *part = &template->parts[i];
        json_t *value = NULL;
        starts[i] = text.length;
        if (part->fixed)
            ow_text_add(&text, part->fixed);
        else
            code = value_of(part, values, false, &value, err);
        if (value && is_named_only(part, values, value))
            ow_text_add(&text, json_string_value(value));
        else if (value)
            code = add_value(&text, template->place, part, value, err);
        vanishes = vanishes && !part->fixed && !value;
        json_decref(value);
    }
    const char *whole = ow_text_string(&text);
    for (size_t i = 0; code == OW_OK && i < template->part_count; i++)
        if (!template->parts[i].fixed)
            code = object(&template->parts[i],
                          ow_place_forbids_segment(template->place, whole, starts[i]), err);
    if (code == OW_OK)
        code = check_whole(template, values, whole, err);
    if (code == OW_OK && !vanishes)
        *out = json_stringn_nocheck(whole, text.length);
    free(starts);
    ow_text_free(&text);
    return code;
}

static bool keeps_type(const struct ow_template *template)
{
    return ow_place_keeps_type(template->place) && template->part_count == 1 &&
           !template->parts->fixed;
}

static enum ow_code render_typed(const struct ow_template *template, const struct ow_values *values,
                                 json_t **out, struct ow_error *err)
{
    if (value_of(template->parts, values, true, out, err) != OW_OK)
        return err->code;
    /* A value is data: it must not turn an equality into a looser condition. */
    const char *only_key =
        json_object_size(*out) == 1 ? json_object_iter_key(json_object_iter(*out)) : NULL;
    if (template->place != OW_PLACE_CONDITION || ow_word_index(ow_condition_tests, only_key) < 0)
        return OW_OK;
    ow_fail(err, OW_INVALID, "has the key \"%s\", so it would be read as a condition", only_key);
    json_decref(*out);
    *out = NULL;
    return object(template->parts, err->message, err);
}

/* `*out` starts as NULL, and stays so for a value that is left out. */
static enum ow_code render(const struct ow_template *template, const struct ow_values *values,
                           json_t **out, struct ow_error *err)
{
    if (template->kind == OW_TEMPLATE_CONSTANT) {
        *out = json_deep_copy(template->constant);
        return OW_OK;
    }
    if (template->kind == OW_TEMPLATE_TEXT)
        return (keeps_type(template) ? render_typed : render_text)(template, values, out, err);

    json_t *container = template->kind == OW_TEMPLATE_MAP ? json_object() : json_array();
    for (const struct ow_template *child = template->first; child; child = child->next) {
        json_t *value = NULL;
        if (render(child, values, &value, err) != OW_OK) {
            json_decref(container);
            return err->code;
        }
        if (value && child->key)
            json_object_set_new(container, child->key, value);
        else if (value)
            json_array_append_new(container, value);
    }
    if (template->needs_member && json_object_size(container) == 0)
        json_decref(container);
    else
        *out = container;
    return OW_OK;
}

enum ow_code ow_template_render(const struct ow_template *template, const struct ow_values *values,
                                json_t **out, struct ow_error *err)
{
    *out = NULL;
    return render(template, values, out, err);
}

enum ow_code ow_template_render_conditions(const struct ow_template *conditions,
                                           const struct ow_values *values, json_t **out,
                                           struct ow_error *err)
{
    *out = NULL;
    if (conditions && ow_template_render(conditions, values, out, err) != OW_OK)
        return err->code;
    if (!conditions || !conditions->first || json_object_size(*out) > 0)
        return OW_OK;
    json_decref(*out);
    *out = NULL;
    return ow_fail(err, OW_INVALID,
                   "none of the fields that `match` or `expect` compares has a value, so anything "
                   "would pass; give one of them");
}

enum ow_code ow_template_render_sample(const struct ow_template *template, json_t **out,
                                       struct ow_error *err)
{
    return ow_template_render(template, NULL, out, err);
}

enum ow_code ow_preliminary_items(const struct ow_preliminary *preliminary,
                                  const struct ow_values *values, json_t **out,
                                  struct ow_error *err)
{
    json_t *value = NULL;
    if (render(preliminary->each, values, &value, err) != OW_OK)
        return err->code;
    *out = json_is_array(value) ? value : json_pack("[o*]", json_is_null(value) ? NULL : value);
    size_t count = json_array_size(*out);
    if (count <= OW_EACH_ITEMS_MAX)
        return OW_OK;
    json_decref(*out);
    *out = NULL;
    return ow_fail(err, OW_INVALID, "%s has %zu items, and the limit is %d",
                   preliminary->each->parts->placeholder.value.name, count, OW_EACH_ITEMS_MAX);
}
