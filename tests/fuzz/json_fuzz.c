/* Input: JSON. Its canonical form keeps its value, and depends on nothing but that. */
#include <string.h>

#include "base/json_scan.h"
#include "base/json_write.h"
#include "config/yaml.h"
#include "fuzz.h"

static char *canonical(const json_t *value)
{
    struct ow_text text = {0};
    ow_text_add_canonical_json(&text, value);
    return ow_text_take(&text);
}

static json_t *with_keys_reversed(json_t *value)
{
    if (!json_is_object(value) && !json_is_array(value))
        return json_incref(value);
    json_t *members = json_array();
    for (size_t i = 0; i < json_array_size(value); i++)
        json_array_append_new(members, with_keys_reversed(json_array_get(value, i)));
    if (json_is_array(value))
        return members;
    const char *key = NULL;
    json_t *member = NULL;
    json_object_foreach (value, key, member)
        json_array_append_new(members, json_string(key));
    json_t *reversed = json_object();
    for (size_t i = json_array_size(members); i-- > 0;) {
        key = json_string_value(json_array_get(members, i));
        json_object_set_new(reversed, key, with_keys_reversed(json_object_get(value, key)));
    }
    json_decref(members);
    return reversed;
}

/* Jansson's writer is the witness: it spells numbers, escapes and white space in its own way. */
static void require_one_form(json_t *value, const char *form)
{
    json_t *reversed = with_keys_reversed(value);
    char *spelled = ow_must(json_dumps(reversed, JSON_ENCODE_ANY | JSON_ENSURE_ASCII));
    json_t *read = json_loads(spelled, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
    char *other = canonical(ow_must(read));
    REQUIRE(ow_same(form, other), "one value has the forms %s and %s", form, other);
    free(other);
    json_decref(read);
    free(spelled);
    json_decref(reversed);
}

/* With every number as a double, since the form of 1.0 is 1. */
static void require_same_value(const struct ow_text *input, const char *form)
{
    const size_t flags = JSON_DECODE_ANY | JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL;
    json_t *given = json_loadb(input->bytes, input->length, flags, NULL);
    json_t *kept = json_loads(form, flags, NULL);
    /* Jansson reads neither if a number is past every double. */
    REQUIRE(given == kept || json_equal(given, kept), "%s is another value", form);
    json_decref(given);
    json_decref(kept);
}

/* A configuration may be JSON, which the YAML reader must refuse or read as it is. Only
 * YAML's fractions are always doubles, so the value to compare is Jansson's own. */
static void require_same_as_yaml(const struct ow_text *input)
{
    json_t *value = json_loadb(input->bytes, input->length, JSON_ALLOW_NUL, NULL);
    json_t *read = NULL;
    struct ow_error err;
    if (json_is_object(value) &&
        ow_yaml_to_json(input->bytes, input->length, "input", 1, &read, &err) == OW_OK)
        REQUIRE(json_equal(read, value), "as YAML it is %s", ow_json_write(read));
    json_decref(read);
    json_decref(value);
}

static void require_same_when_scanned(const struct ow_text *input, const json_t *value)
{
    json_t *scanned = ow_scan_document(input->bytes, input->length);
    /* Jansson overlooks a NUL that follows a number or a word, which is not JSON. */
    bool may_refuse = !value || memchr(input->bytes, '\0', input->length);
    REQUIRE(scanned ? json_equal(scanned, value) : may_refuse, "the scanner disagrees");
    json_decref(scanned);
}

void fuzz(const struct ow_text *input)
{
    json_t *value = NULL;
    struct ow_error err;
    enum ow_code code = ow_json_parse(input->bytes, input->length, &value, &err);
    require_same_when_scanned(input, value);
    if (code != OW_OK) {
        require_sentence(err.message);
        return;
    }
    char *form = canonical(value);
    require_sound_json(value);
    require_one_form(value, form);
    require_same_value(input, form);
    require_same_as_yaml(input);
    free(form);
    json_decref(value);
}
