#include "core/calls/likeness.h"

#include <float.h>
#include <string.h>

#include "base/date.h"
#include "base/json.h"
#include "base/json_write.h"
#include "base/secrets.h"
#include "base/words.h"

/* Lists are compared item with item. Past so many pairs, calls count as alike. */
enum { COMPARISONS_MAX = 20000, MISSPELT_LETTERS_MIN = 6, CODE_BYTES_MAX = 4096 };

static bool is_key(const struct ow_vocabulary *words, const char *name, const json_t *value)
{
    return json_is_string(value) && ow_name_has(words, OW_WORDS_KEYS, name, OW_AT_END);
}

json_t *ow_made_up_keys(const struct ow_vocabulary *words, const json_t *arguments,
                        const json_t *ignored)
{
    json_t *keys = json_object();
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach ((json_t *)arguments, name, value) {
        bool is_ignored_id = json_is_string(value) && ow_json_lists(ignored, name) &&
                             ow_name_has(words, OW_WORDS_IDS, name, OW_AT_END);
        if ((is_ignored_id || is_key(words, name, value)) &&
            !strstr(json_string_value(value), OW_HIDDEN))
            json_object_set(keys, name, value);
    }
    return keys;
}

static bool is_clock_reading(const json_t *value)
{
    enum { EPOCH_DIGITS_MIN = 10 }; /* Fewer are a place in a recording. */
    struct ow_text spelled = {0};
    ow_text_add_spelled(&spelled, value);
    const char *text = ow_text_string(&spelled);
    size_t digits = strspn(text, "0123456789");
    /* Text such as "1700000000.000100" names a message. */
    bool is_reading = json_is_string(value)
                          ? strchr(text, ':') || (digits >= EPOCH_DIGITS_MIN && !text[digits])
                          : digits >= EPOCH_DIGITS_MIN;
    ow_text_free(&spelled);
    return is_reading;
}

/* For `approve_request`, or as the only argument, `request_id` names a thing. */
static bool names_a_thing(const struct ow_tool_call *call, const char *folded)
{
    char *tool = ow_fold_words(call->tool);
    bool is_about_it = memmem(tool, strlen(tool), folded, strcspn(folded + 1, " ") + 2) != NULL;
    free(tool);
    return is_about_it || json_object_size(call->arguments) == 1;
}

/* By the whole name, since `merge_request_id` and `start_timestamp` are meant. */
static bool may_be_made_up(const struct ow_vocabulary *words, const struct ow_tool_call *call,
                           const char *name, const json_t *value)
{
    char *folded = ow_fold_words(name);
    bool may_be =
        ow_json_lists(words->lists[OW_WORDS_IDS], folded)
            ? json_is_string(value) && !names_a_thing(call, folded)
            : ow_json_lists(words->lists[OW_WORDS_TIMESTAMPS], folded) && is_clock_reading(value);
    free(folded);
    return may_be;
}

/* The limit on the content's depth bounds the recursion, here and below. */
static json_t *counted(const struct ow_vocabulary *words, const struct ow_tool_call *call,
                       json_t *object)
{
    if (!json_is_object(object) || ow_json_is_number(object))
        return json_incref(object);
    json_t *kept = json_object();
    const char *name = NULL;
    size_t length = 0;
    json_t *value = NULL;
    json_object_keylen_foreach(object, name, length, value)
    {
        if (!is_key(words, name, value) && !may_be_made_up(words, call, name, value))
            json_object_setn_new(kept, name, length, counted(words, call, value));
    }
    return kept;
}

json_t *ow_arguments_that_count(const struct ow_vocabulary *words, const struct ow_tool_call *call)
{
    return counted(words, call, (json_t *)call->arguments);
}

static bool differ_in_doubt(const struct ow_vocabulary *words, const struct ow_tool_call *call,
                            const json_t *own, const json_t *earlier)
{
    const char *name = NULL;
    const json_t *value = NULL;
    json_object_foreach ((json_t *)own, name, value) {
        const json_t *other = json_object_get(earlier, name);
        if (other && !json_equal(value, other) && !is_key(words, name, value) &&
            (may_be_made_up(words, call, name, value) ||
             differ_in_doubt(words, call, value, other)))
            return true;
    }
    return false;
}

bool ow_calls_differ_in_doubt(const struct ow_vocabulary *words, const struct ow_tool_call *call,
                              const json_t *earlier)
{
    return differ_in_doubt(words, call, call->arguments, earlier);
}

/* As in "5", "5.00" or "$1,200". */
static bool read_amount(const char *text, double *amount)
{
    struct ow_text digits = {0};
    for (text += *text == '$'; *text && strchr("0123456789.,-+", *text); text++)
        ow_text_add_bytes(&digits, text, *text != ',');
    char *end = NULL;
    *amount = strtod(ow_text_string(&digits), &end);
    bool is_amount = !*text && digits.length > 0 && digits.length <= DBL_DIG && !*end;
    ow_text_free(&digits);
    return is_amount;
}

static bool is_misspelling(const char *left, size_t left_length, const char *right,
                           size_t right_length)
{
    if (left_length == right_length && memcmp(left, right, left_length) == 0)
        return true;
    char *words[] = {ow_must(strndup(left, left_length)), ow_must(strndup(right, right_length))};
    bool is_near = left_length >= MISSPELT_LETTERS_MIN && !strpbrk(words[0], "0123456789") &&
                   !strpbrk(words[1], "0123456789") && ow_word_distance(words[0], words[1]) <= 1;
    free(words[0]);
    free(words[1]);
    return is_near;
}

/* Of folded texts. */
static bool have_near_words(const char *left, const char *right)
{
    while (left[1] && right[1]) {
        size_t left_length = strcspn(left + 1, " ");
        size_t right_length = strcspn(right + 1, " ");
        if (!is_misspelling(left + 1, left_length, right + 1, right_length))
            return false;
        left += left_length + 1;
        right += right_length + 1;
    }
    return !left[1] && !right[1];
}

static bool have_same_letters(const char *left, const char *right)
{
    for (;; left++, right++) {
        left += *left == ' ';
        right += *right == ' ';
        if (*left != *right || !*left)
            return *left == *right;
    }
}

/* Of folded texts: the same command, with at most some words more. */
static bool is_same_code(const char *shorter, const char *longer)
{
    if (strlen(longer) > CODE_BYTES_MAX ||
        strncmp(shorter, longer, strcspn(shorter + 1, " ") + 2) != 0)
        return false;
    for (const char *word = shorter; word[1]; word = strchr(word + 1, ' '))
        if (!memmem(longer, strlen(longer), word, strcspn(word + 1, " ") + 2))
            return false;
    return true;
}

/* `shorter` may be "Ann" for "Ann Lee", "a.txt" for "/home/a.txt", or lack a URL's scheme. */
static bool is_short_for(const char *shorter, const char *longer, char *const folded[2])
{
    if (strchr(longer, '/'))
        return (*longer == '/' || strstr(longer, "://")) && *shorter != '/' && folded[0][1] &&
               ow_ends_with(folded[1], folded[0]);
    const char *at = strcasestr(longer, shorter);
    return at && *shorter && !strchr(longer, ',') && (at == longer || strchr(" <", at[-1])) &&
           strchr(" >", at[strlen(shorter)]) && !strpbrk(at + strlen(shorter), "0123456789.");
}

static bool are_near(const char *shorter, const char *longer, bool is_code)
{
    double amounts[2];
    struct ow_date dates[2];
    struct ow_error ignored;
    if (read_amount(shorter, &amounts[0]) && read_amount(longer, &amounts[1]))
        return !(amounts[0] < amounts[1] || amounts[0] > amounts[1]);
    if (ow_date_read(shorter, &dates[0], &ignored) == OW_OK &&
        ow_date_read(longer, &dates[1], &ignored) == OW_OK)
        return dates[0].at == dates[1].at;
    char *folded[] = {ow_fold_words(shorter), ow_fold_words(longer)};
    bool is_near =
        have_same_letters(folded[0], folded[1]) ||
        (is_code ? is_same_code(folded[0], folded[1])
                 : have_near_words(folded[0], folded[1]) || is_short_for(shorter, longer, folded));
    free(folded[0]);
    free(folded[1]);
    return is_near;
}

static bool has_three_words(const char *text)
{
    const char *space = strpbrk(text, " \n");
    return space && strpbrk(space + 1, " \n");
}

/* Words of under four letters are in every text. */
static bool share_a_word(const char *shorter, const char *longer)
{
    char *folded[] = {ow_fold_words(shorter), ow_fold_words(longer)};
    bool found = strlen(longer) > CODE_BYTES_MAX;
    for (const char *word = folded[0]; word[1] && !found; word = strchr(word + 1, ' ')) {
        size_t length = strcspn(word + 1, " ");
        found = length >= 4 && memmem(folded[1], strlen(folded[1]), word, length + 2);
    }
    free(folded[0]);
    free(folded[1]);
    return found;
}

struct comparison {
    const struct ow_vocabulary *words;
    bool is_routine; /* A commit or a click is cheap to repeat, so wholly new prose is new work. */
    size_t count;
};

static bool are_alike_scalars(const struct comparison *it, const char *name, const json_t *left,
                              const json_t *right)
{
    struct ow_text texts[2] = {{0}, {0}};
    ow_text_add_spelled(&texts[0], left);
    ow_text_add_spelled(&texts[1], right);
    bool is_first_longer = texts[0].length > texts[1].length;
    const char *shorter = ow_text_string(&texts[is_first_longer]);
    const char *longer = ow_text_string(&texts[!is_first_longer]);
    bool is_code = ow_name_has(it->words, OW_WORDS_CODE, name, OW_AT_END);
    bool is_prose = !is_code && !ow_name_has(it->words, OW_WORDS_NAMES, name, OW_AT_END) &&
                    (ow_name_has(it->words, OW_WORDS_PROSE, name, OW_AT_END) ||
                     (has_three_words(longer) && *longer != '/'));
    bool are_alike = (is_prose && (!it->is_routine || share_a_word(shorter, longer))) ||
                     !*shorter || are_near(shorter, longer, is_code);
    ow_text_free(&texts[0]);
    ow_text_free(&texts[1]);
    return are_alike;
}

static bool are_alike(struct comparison *it, const char *name, const json_t *left,
                      const json_t *right);

/* Whether an item of `list` is like `value`. The one at `likely` is tried first. */
static bool has_alike(struct comparison *it, const char *name, const json_t *list,
                      const json_t *value, size_t likely)
{
    for (size_t i = 0, size = json_array_size(list); i < size; i++)
        if (are_alike(it, name, value, json_array_get(list, (likely + i) % size)))
            return true;
    return json_array_size(list) == 0;
}

static bool are_alike(struct comparison *it, const char *name, const json_t *left,
                      const json_t *right)
{
    /* A flag names nothing. */
    if (!left || !right || ++it->count > COMPARISONS_MAX || json_is_null(left) ||
        json_is_null(right) || json_is_boolean(left) || json_equal(left, right))
        return true;
    if (json_is_array(left) &&
        (!json_is_array(right) || json_array_size(left) > json_array_size(right)))
        return are_alike(it, name, right, left);
    if (json_is_array(right) && !json_is_array(left))
        return has_alike(it, name, right, left, 0);
    for (size_t i = 0; i < json_array_size(left); i++)
        if (!has_alike(it, name, right, json_array_get(left, i), i))
            return false;
    if (json_is_array(left))
        return true;
    if (!json_is_object(left) || ow_json_is_number(left))
        return (json_is_object(right) && !ow_json_is_number(right)) ||
               are_alike_scalars(it, name, left, right);
    const char *key = NULL;
    const json_t *value = NULL;
    json_object_foreach ((json_t *)left, key, value) {
        if (!are_alike(it, key, value, json_object_get(right, key)))
            return false;
    }
    return true;
}

bool ow_calls_are_alike(const struct ow_vocabulary *words, const struct ow_tool_call *call,
                        const json_t *earlier)
{
    json_t *own = ow_arguments_that_count(words, call);
    struct comparison it = {words, ow_tool_verb(words, call->tool) == OW_WORDS_REPEATS, 0};
    bool is_alike = are_alike(&it, "", own, earlier);
    json_decref(own);
    return is_alike;
}
