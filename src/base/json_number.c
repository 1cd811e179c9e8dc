#include "base/json_number.h"

#include <ctype.h>
#include <float.h>
#include <string.h>

#include "base/digest.h"
#include "base/json_write.h"

static struct ow_hex member_name = {"\1"};

void ow_json_number_init(void)
{
    member_name = ow_random_hex(16);
}

const char *ow_json_digits(const json_t *value)
{
    return json_object_size(value) == 1
               ? json_string_value(json_object_get(value, member_name.text))
               : NULL;
}

/* The caller frees them. */
static char *significant_digits(const char *number, size_t length)
{
    char *digits = ow_alloc(length + 1, 1);
    size_t count = 0;
    for (size_t i = 0; i < length && tolower((unsigned char)number[i]) != 'e'; i++)
        if (isdigit((unsigned char)number[i]) && (count > 0 || number[i] != '0'))
            digits[count++] = number[i];
    while (count > 0 && digits[count - 1] == '0')
        digits[--count] = '\0';
    return digits;
}

/* Takes `spelling`. */
static bool has_digits(char *spelling, const char *digits)
{
    char *own = significant_digits(spelling, strlen(spelling));
    bool has = ow_same(own, digits);
    free(own);
    free(spelling);
    return has;
}

/* Jansson also reports the overflow of a second number, as in 3-1e999. */
static bool is_one_number(const char *number, size_t length)
{
    for (size_t i = 1; i < length; i++)
        if (number[i] == '-' && tolower((unsigned char)number[i - 1]) != 'e')
            return false;
    return true;
}

/* Whether Jansson would read it as another number, or refuse it for its size alone. */
static bool is_inexact(const char *number, size_t length)
{
    if (length <= DBL_DIG && !memchr(number, 'e', length) && !memchr(number, 'E', length))
        return false;
    json_error_t error;
    json_t *value = json_loadb(number, length, JSON_DECODE_ANY, &error);
    bool differs = !value && json_error_code(&error) == json_error_numeric_overflow &&
                   (size_t)error.position == length && is_one_number(number, length);
    if (json_is_real(value)) {
        char *digits = significant_digits(number, length);
        /* A program prints a double with the fewest digits that name it, or with all 17. */
        differs =
            !has_digits(ow_json_write(value), digits) &&
            !has_digits(ow_format("%.*e", DBL_DECIMAL_DIG - 1, json_real_value(value)), digits);
        free(digits);
    }
    json_decref(value);
    return differs;
}

/* The numbers that were taken out of a text, which has a 0 in the place of each. */
struct taken {
    json_t *numbers; /* A list of [how many numbers come before it, its digits]; may be NULL. */
    size_t next;
    json_int_t seen;
};

static const char *after_string(const char *at, const char *end)
{
    for (at++; at < end && *at != '"'; at++)
        at += *at == '\\' && at + 1 < end;
    return at + (at < end);
}

/* Returns a copy of the text, or NULL if there is nothing to take. */
static char *take_out(const char *bytes, size_t length, struct taken *taken)
{
    char *copy = NULL;
    json_int_t count = 0;
    for (const char *at = bytes, *end = bytes + length; at < end;) {
        if (*at != '-' && !isdigit((unsigned char)*at)) {
            at = *at == '"' ? after_string(at, end) : at + 1;
            continue;
        }
        const char *start = at;
        while (at < end && (isdigit((unsigned char)*at) || (*at && strchr("+-.eE", *at))))
            at++;
        size_t width = (size_t)(at - start);
        if (is_inexact(start, width)) {
            copy = copy ? copy : memcpy(ow_alloc(length, 1), bytes, length);
            taken->numbers = taken->numbers ? taken->numbers : json_array();
            json_array_append_new(taken->numbers, json_pack("[Is%]", count, start, width));
            *(char *)memset(copy + (start - bytes), ' ', width) = '0';
        }
        count++;
    }
    return copy;
}

/* A new value to stand in the place of `value`, or NULL. Jansson keeps members in their order, and
 * its limit on nesting bounds the recursion. */
static json_t *put_back(json_t *value, struct taken *taken)
{
    const json_t *next = json_array_get(taken->numbers, taken->next);
    if (json_is_number(value) && next &&
        taken->seen++ == json_integer_value(json_array_get(next, 0))) {
        taken->next++;
        return json_pack("{sO}", member_name.text, json_array_get(next, 1));
    }
    for (size_t i = 0; i < json_array_size(value); i++)
        json_array_set_new(value, i, put_back(json_array_get(value, i), taken));
    for (void *each = json_object_iter(value); each; each = json_object_iter_next(value, each))
        json_object_iter_set_new(value, each, put_back(json_object_iter_value(each), taken));
    return NULL;
}

json_t *ow_json_load_exactly(const char *bytes, size_t length, size_t flags, json_error_t *error)
{
    struct taken taken = {0};
    char *copy = take_out(bytes, length, &taken);
    json_t *value = json_loadb(copy ? copy : bytes, length, flags, error);
    json_t *whole = copy && value ? put_back(value, &taken) : NULL;
    if (whole)
        json_decref(value);
    json_decref(taken.numbers);
    free(copy);
    return whole ? whole : value;
}
