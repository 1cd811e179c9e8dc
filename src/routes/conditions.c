#include "routes/conditions.h"

#include <stdint.h>
#include <string.h>

#include "base/compare.h"
#include "base/json.h"
#include "base/json_write.h"
#include "core/calls/vocabulary.h"

enum { QUOTATION_BYTES_MAX = 120, LEAD_IN_BYTES = 40 };

static bool has_member(const json_t *list, const json_t *value)
{
    for (size_t i = 0; value && i < json_array_size(list); i++)
        if (ow_json_same(json_array_get(list, i), value))
            return true;
    return false;
}

static bool is_nothing(const json_t *part)
{
    return json_is_null(part) || (json_is_string(part) && json_string_length(part) == 0);
}

/* Each string and number of `parts` stands in `found` as whole words. */
static bool mentions(const json_t *found, const json_t *parts)
{
    struct ow_text texts[2] = {{0}, {0}};
    ow_text_add_folded_values(&texts[0], found);
    ow_text_add_folded_values(&texts[1], parts);
    char *whole = ow_fold_words(texts[0].bytes);
    size_t count = 0;
    bool has_all = true;
    char *rest = NULL;
    for (char *part = strtok_r(texts[1].bytes, "|", &rest); part && has_all;
         part = strtok_r(NULL, "|", &rest)) {
        count += part[1] != '\0';
        has_all = strstr(whole, part) != NULL;
    }
    free(whole);
    ow_text_free(&texts[0]);
    ow_text_free(&texts[1]);
    return has_all && count > 0;
}

/* NULL if the condition asks for something else. */
static const json_t *operand(const json_t *condition, const char *test)
{
    return json_object_size(condition) == 1 ? json_object_get(condition, test) : NULL;
}

bool ow_condition_is_met(const json_t *condition, const json_t *found)
{
    const json_t *wanted = NULL;
    if ((wanted = operand(condition, "contains")))
        return ow_json_contains(found, wanted);
    if ((wanted = operand(condition, "mentions")))
        return mentions(found, wanted);
    if ((wanted = operand(condition, "one_of")))
        return has_member(wanted, found);
    if ((wanted = operand(condition, "present")))
        return json_is_true(wanted) == (found && !json_is_null(found));
    if ((wanted = operand(condition, "not")))
        return !ow_condition_is_met(wanted, found);
    int order = 0;
    if ((wanted = operand(condition, "at_least")))
        return ow_json_order(found, wanted, &order) && order >= 0;
    if ((wanted = operand(condition, "at_most")))
        return ow_json_order(found, wanted, &order) && order <= 0;
    return ow_json_same(found, condition);
}

const char *ow_conditions_unmet(const json_t *conditions, const json_t *item)
{
    const char *pointer = NULL;
    json_t *condition = NULL;
    json_object_foreach ((json_t *)conditions, pointer, condition) {
        if (!ow_condition_is_met(condition, ow_json_pointer(item, pointer)))
            return pointer;
    }
    return NULL;
}

const char *ow_conditions_unmeetable(const json_t *conditions)
{
    const char *pointer = NULL;
    json_t *condition = NULL;
    json_object_foreach ((json_t *)conditions, pointer, condition) {
        const json_t *choices = operand(condition, "one_of");
        const json_t *parts = operand(condition, "mentions");
        const json_t *bound = operand(condition, "at_least");
        bound = bound ? bound : operand(condition, "at_most");
        if (is_nothing(operand(condition, "contains")) || is_nothing(bound) ||
            (parts && !mentions(parts, parts)) || (choices && json_array_size(choices) == 0))
            return pointer;
    }
    return NULL;
}

/* All of it, so that no cut leaves half of a secret. */
static char *spell_safely(const json_t *value, const struct ow_secrets *secrets)
{
    char *written = ow_json_write(value);
    char *line = ow_secrets_excerpt(secrets, written, strlen(written), SIZE_MAX);
    free(written);
    return line;
}

/* Takes `line`. */
static char *quote_from(char *line, size_t start)
{
    char *excerpt = ow_excerpt(line + start, strlen(line + start), QUOTATION_BYTES_MAX);
    char *quotation = ow_format("%s%s", start > 0 ? "…" : "", excerpt);
    free(excerpt);
    free(line);
    return quotation;
}

/* Two long texts may start alike, and their quotations must show where they part. */
static size_t start_of_quotations(const char *found, const char *wanted)
{
    size_t same = 0;
    while (found[same] && found[same] == wanted[same])
        same++;
    if (same + LEAD_IN_BYTES < QUOTATION_BYTES_MAX)
        return 0;
    return ow_utf8_prefix(found, same - LEAD_IN_BYTES);
}

char *ow_conditions_explain(const json_t *conditions, const char *pointer, const json_t *item,
                            const struct ow_secrets *secrets)
{
    const char *place = *pointer ? pointer : "the answer";
    const json_t *value = ow_json_pointer(item, pointer);
    if (!value)
        return ow_format("%s is missing", place);

    const json_t *condition = json_object_get(conditions, pointer);
    if (operand(condition, "present"))
        return ow_format("%s is %s", place, json_is_null(value) ? "null" : "present");
    if (operand(condition, "not") || operand(condition, "at_least") ||
        operand(condition, "at_most")) {
        char *found = quote_from(spell_safely(value, secrets), 0);
        char *wanted = quote_from(spell_safely(condition, secrets), 0);
        char *sentence = ow_format("%s is %s, which does not meet %s", place, found, wanted);
        free(found);
        free(wanted);
        return sentence;
    }
    const json_t *part = operand(condition, "contains");
    part = part ? part : operand(condition, "mentions");
    const json_t *choices = operand(condition, "one_of");
    char *found = spell_safely(value, secrets);
    char *wanted = spell_safely(part ? part : choices ? choices : condition, secrets);
    size_t start = part ? 0 : start_of_quotations(found, wanted);
    found = quote_from(found, start);
    wanted = quote_from(wanted, start);
    char *sentence =
        part ? ow_format("%s does not contain %s", place, wanted)
             : ow_format("%s is %s, not %s%s", place, found, choices ? "one of " : "", wanted);
    free(found);
    free(wanted);
    return sentence;
}
