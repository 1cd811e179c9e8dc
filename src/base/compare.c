#include "base/compare.h"

#include <string.h>

#include "base/json.h"
#include "base/json_write.h"

bool ow_json_holds(const json_t *value)
{
    return json_is_true(value) || ow_json_is_number(value) ||
           json_string_length(value) + json_array_size(value) + json_object_size(value) > 0;
}

static bool are_one_number(const json_t *left, const json_t *right)
{
    if (json_is_integer(left) && json_is_integer(right))
        return json_integer_value(left) == json_integer_value(right);
    struct ow_text texts[2] = {{0}, {0}}; /* Spelled, so that two large ids never round to one. */
    ow_text_add_canonical_json(&texts[0], left);
    ow_text_add_canonical_json(&texts[1], right);
    bool are_one = ow_same(texts[0].bytes, texts[1].bytes);
    ow_text_free(&texts[0]);
    ow_text_free(&texts[1]);
    return are_one;
}

/* A new reference, or NULL. Templates and services disagree on whether an id is 12 or "12". */
static json_t *as_number(const json_t *value)
{
    json_t *spelled = NULL;
    if (ow_json_is_number(value))
        return json_incref((json_t *)value);
    if (json_is_string(value))
        (void)ow_json_parse(json_string_value(value), json_string_length(value), &spelled,
                            &(struct ow_error){0});
    if (ow_json_is_number(spelled))
        return spelled;
    json_decref(spelled);
    return NULL;
}

static bool is_number(const json_t *value, const json_t *number)
{
    json_t *other = as_number(value);
    bool is_same = other && are_one_number(other, number);
    json_decref(other);
    return is_same;
}

/* The limit on an answer's depth bounds the recursion. */
bool ow_json_same(const json_t *found, const json_t *wanted)
{
    if (ow_json_is_number(wanted))
        return is_number(found, wanted);
    if (ow_json_is_number(found))
        return is_number(wanted, found);

    size_t index = 0;
    const char *key = NULL;
    json_t *member = NULL;
    if (json_is_array(found) && json_is_array(wanted)) {
        json_array_foreach (wanted, index, member) {
            if (!ow_json_same(json_array_get(found, index), member))
                return false;
        }
        return json_array_size(found) == json_array_size(wanted);
    }
    if (json_is_object(found) && json_is_object(wanted)) {
        json_object_foreach ((json_t *)wanted, key, member) {
            if (!ow_json_same(json_object_get(found, key), member))
                return false;
        }
        return json_object_size(found) == json_object_size(wanted);
    }
    return json_equal(found, wanted);
}

bool ow_json_contains(const json_t *whole, const json_t *part)
{
    if (!part || json_is_null(part) || (json_is_string(part) && json_string_length(part) == 0))
        return false;
    for (size_t i = 0; i < json_array_size(whole); i++)
        if (ow_json_same(json_array_get(whole, i), part))
            return true;
    if (ow_json_is_number(whole) || !json_is_string(whole) ||
        !(json_is_string(part) || ow_json_is_number(part)))
        return false;
    struct ow_text spelled = {0};
    ow_text_add_spelled(&spelled, part);
    bool is_there =
        memmem(json_string_value(whole), json_string_length(whole), spelled.bytes, spelled.length);
    ow_text_free(&spelled);
    return is_there;
}

/* A long double holds every 64-bit integer. */
static long double magnitude(const json_t *number)
{
    char *digits = ow_json_write(number);
    long double value = strtold(digits, NULL);
    free(digits);
    return value;
}

bool ow_json_order(const json_t *left, const json_t *right, int *order)
{
    json_t *numbers[] = {as_number(left), as_number(right)};
    bool are_numbers = numbers[0] && numbers[1];
    bool are_texts = !numbers[0] && !numbers[1] && json_is_string(left) && json_is_string(right);
    if (are_numbers)
        *order = (magnitude(numbers[0]) > magnitude(numbers[1])) -
                 (magnitude(numbers[0]) < magnitude(numbers[1]));
    if (are_texts)
        *order = strcmp(json_string_value(left), json_string_value(right));
    json_decref(numbers[0]);
    json_decref(numbers[1]);
    return are_numbers || are_texts;
}
