#include "base/json_write.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/json.h"

enum form { AS_GIVEN, CANONICAL };

/* The number `digits` × 10^`exponent`. */
struct decimal {
    uint64_t digits;
    int exponent;
};

static void add_value(struct ow_text *text, const json_t *value, enum form form);

/* Half of all that is written is one byte long, and seldom needs the buffer to grow. */
static void add_mark(struct ow_text *text, char mark)
{
    if (text->length + 1 >= text->capacity) {
        ow_text_add_bytes(text, &mark, 1);
        return;
    }
    text->bytes[text->length++] = mark;
    text->bytes[text->length] = '\0';
}

static bool reads_as(struct decimal decimal, double number)
{
    char text[48];
    snprintf(text, sizeof text, "%" PRIu64 "e%d", decimal.digits, decimal.exponent);
    return strtod(text, NULL) == number;
}

static struct decimal rounded(double number, int precision)
{
    char text[48];
    snprintf(text, sizeof text, "%.*e", precision, number);
    struct decimal decimal = {0};
    const char *at = text;
    for (; *at != 'e'; at++)
        if (*at != '.')
            decimal.digits = decimal.digits * 10 + (uint64_t)(*at - '0');
    decimal.exponent = (int)strtol(at + 1, NULL, 10) - precision;
    return decimal;
}

static struct decimal without_final_zeros(struct decimal decimal)
{
    for (; decimal.digits > 0 && decimal.digits % 10 == 0; decimal.digits /= 10)
        decimal.exponent++;
    return decimal;
}

static struct decimal shortest(double number)
{
    /* No two decimals of DBL_DIG digits read as one normal number, so fewer need not be tried. */
    for (int precision = isnormal(number) ? DBL_DIG - 1 : 0; precision < DBL_DECIMAL_DIG - 1;
         precision++) {
        struct decimal decimal = rounded(number, precision);
        if (reads_as(decimal, number))
            return decimal;
        /* Above a power of two the gap is twice as wide, so the farther neighbour may still fit. */
        decimal.digits++;
        if (reads_as(decimal, number))
            return decimal;
    }
    return rounded(number, DBL_DECIMAL_DIG - 1);
}

/* As ECMAScript's Number::toString. */
static void add_real(struct ow_text *text, double number, enum form form)
{
    static const char zeros[] = "000000000000000000000";
    struct decimal decimal = without_final_zeros(shortest(fabs(number)));
    char digits[24];
    int count = snprintf(digits, sizeof digits, "%" PRIu64, decimal.digits);
    int point = count + decimal.exponent;

    if (number < 0)
        add_mark(text, '-');
    if (count <= point && point <= 21)
        ow_text_printf(text, "%s%.*s%s", digits, point - count, zeros,
                       form == CANONICAL ? "" : ".0");
    else if (0 < point && point <= 21)
        ow_text_printf(text, "%.*s.%s", point, digits, digits + point);
    else if (-6 < point && point <= 0)
        ow_text_printf(text, "0.%.*s%s", -point, zeros, digits);
    else
        ow_text_printf(text, "%c%s%se%+d", digits[0], count > 1 ? "." : "", digits + 1, point - 1);
}

static void add_string(struct ow_text *text, const char *bytes, size_t length)
{
    static const char special[] = "\"\\\b\t\n\f\r";
    static const char letters[] = "\"\\btnfr";
    size_t written = 0;
    add_mark(text, '"');
    for (size_t at;
         (at = written + ow_json_plain_length(bytes + written, length - written)) < length;) {
        unsigned char byte = (unsigned char)bytes[at];
        ow_text_add_bytes(text, bytes + written, at - written);
        written = at + 1;
        const char *known = byte ? strchr(special, byte) : NULL;
        if (known)
            ow_text_add_bytes(text, (const char[]){'\\', letters[known - special]}, 2);
        else
            ow_text_printf(text, "\\u%04x", byte);
    }
    ow_text_add_bytes(text, bytes + written, length - written);
    add_mark(text, '"');
}

/* UTF-16 puts U+E000 to U+FFFF, whose UTF-8 starts with 0xEE or 0xEF, after the higher planes. */
static int utf16_rank(char byte)
{
    int value = (unsigned char)byte;
    return value == 0xEE || value == 0xEF ? value + 0x10 : value;
}

static int compare_as_utf16(const void *left_key, const void *right_key)
{
    const char *left = *(const char *const *)left_key;
    const char *right = *(const char *const *)right_key;
    for (; *left && *left == *right; left++)
        right++;
    return utf16_rank(*left) - utf16_rank(*right);
}

static void add_member(struct ow_text *text, size_t index, const char *key, const json_t *value,
                       enum form form)
{
    if (index > 0)
        add_mark(text, ',');
    add_string(text, key, strlen(key));
    add_mark(text, ':');
    add_value(text, value, form);
}

static void add_members_sorted(struct ow_text *text, const json_t *object)
{
    const char **keys = ow_alloc(json_object_size(object), sizeof *keys);
    size_t count = 0;
    const char *key = NULL;
    json_t *member = NULL;
    json_object_foreach ((json_t *)object, key, member)
        keys[count++] = key;
    qsort(keys, count, sizeof *keys, compare_as_utf16);
    for (size_t i = 0; i < count; i++)
        add_member(text, i, keys[i], json_object_get(object, keys[i]), CANONICAL);
    free(keys);
}

static void add_object(struct ow_text *text, const json_t *object, enum form form)
{
    add_mark(text, '{');
    if (form == CANONICAL) {
        add_members_sorted(text, object);
    } else {
        size_t index = 0;
        const char *key = NULL;
        json_t *member = NULL;
        json_object_foreach ((json_t *)object, key, member)
            add_member(text, index++, key, member, form);
    }
    add_mark(text, '}');
}

static void add_array(struct ow_text *text, const json_t *array, enum form form)
{
    add_mark(text, '[');
    for (size_t i = 0; i < json_array_size(array); i++) {
        if (i > 0)
            add_mark(text, ',');
        add_value(text, json_array_get(array, i), form);
    }
    add_mark(text, ']');
}

static void add_value(struct ow_text *text, const json_t *value, enum form form)
{
    switch (json_typeof(value)) {
    case JSON_OBJECT:
        if (ow_json_digits(value))
            ow_text_add(text, ow_json_digits(value));
        else
            add_object(text, value, form);
        break;
    case JSON_ARRAY: add_array(text, value, form); break;
    case JSON_STRING: add_string(text, json_string_value(value), json_string_length(value)); break;
    case JSON_INTEGER: ow_text_add_integer(text, json_integer_value(value)); break;
    case JSON_REAL: add_real(text, json_real_value(value), form); break;
    case JSON_TRUE: ow_text_add(text, "true"); break;
    case JSON_FALSE: ow_text_add(text, "false"); break;
    case JSON_NULL: ow_text_add(text, "null"); break;
    }
}

void ow_text_add_json(struct ow_text *text, const json_t *value)
{
    add_value(text, value, AS_GIVEN);
}

void ow_text_add_json_string(struct ow_text *text, const char *string)
{
    add_string(text, string, strlen(string));
}

char *ow_json_write(const json_t *value)
{
    struct ow_text text = {0};
    ow_text_add_json(&text, value);
    return ow_text_take(&text);
}

void ow_text_add_canonical_json(struct ow_text *text, const json_t *value)
{
    add_value(text, value, CANONICAL);
}

void ow_text_add_spelled(struct ow_text *text, const json_t *value)
{
    if (json_is_string(value))
        ow_text_add_bytes(text, json_string_value(value), json_string_length(value));
    else
        ow_text_add_json(text, value);
}
