#include "core/calls/errors.h"

#include <string.h>

#include "base/json.h"

/* A longer error is a program's output, in which any word may stand. */
enum { TRUSTED_BYTES_MAX = 8192, ECHOES_MAX = 32, STATUS_DIGITS = 3 };

struct reading {
    const struct ow_vocabulary *words;
    const char *error; /* Folded. */
    const char *asked; /* The arguments, as ow_text_add_folded_values() gives them. */
};

static const char *word_before(const struct reading *it, const char *at)
{
    return at > it->error ? memrchr(it->error, ' ', (size_t)(at - it->error)) : at;
}

/* Whether the phrase stands in an argument too, with the same word or the argument's end on each
 * side. `length` counts the spaces around it. */
static bool is_echo(const struct reading *it, const char *at, size_t length)
{
    const char *end = at + length;
    const char *before = word_before(it, at);
    size_t after = *end ? strcspn(end, " ") + 1 : 0;
    bool found = false;
    for (unsigned sides = 0; sides < 4 && !found; sides++) {
        const char *from = sides & 1 ? before : at;
        size_t more = sides & 2 ? after : 0;
        char *context = ow_format("%s%.*s%s", from == at ? " |" : "", (int)(end + more - from),
                                  from, more ? "" : "| ");
        found = strstr(it->asked, context) != NULL;
        free(context);
    }
    return found;
}

static bool says(const struct reading *it, enum ow_word_list list)
{
    const json_t *phrases = it->words->lists[list];
    for (size_t i = 0; i < json_array_size(phrases); i++) {
        const char *phrase = json_string_value(json_array_get(phrases, i));
        const char *at = strstr(it->error, phrase);
        for (size_t echoes = 0; at && echoes < ECHOES_MAX; echoes++, at = strstr(at + 1, phrase))
            if (!is_echo(it, at, strlen(phrase)))
                return true;
    }
    return false;
}

/* The highest that it names, or 0. */
static long status_in(const struct reading *it)
{
    long highest = 0;
    size_t echoes = 0;
    for (const char *at = it->error; at[1] && echoes < ECHOES_MAX; at = strchr(at + 1, ' ')) {
        if (strspn(at + 1, "0123456789") != STATUS_DIGITS || at[1 + STATUS_DIGITS] != ' ')
            continue;
        const char *before = word_before(it, at);
        char *label = ow_format("%.*s", (int)(at + 1 - before), before);
        long status = strtol(at, NULL, 10);
        bool is_status =
            status > highest && status >= 400 && status < 600 &&
            (at == it->error || ow_json_lists(it->words->lists[OW_WORDS_STATUS], label));
        if (is_status && is_echo(it, at, STATUS_DIGITS + 2))
            echoes++;
        else if (is_status)
            highest = status;
        free(label);
    }
    return highest;
}

static enum ow_verdict judge(const struct reading *it, const char *tool, enum ow_cause *cause)
{
    long status = status_in(it);
    *cause = OW_CAUSE_DOUBT;
    if (status >= 500 || status == 408 || says(it, OW_WORDS_DOUBT))
        return OW_VERDICT_UNKNOWN;
    *cause = OW_CAUSE_UNEXPLAINED;
    if (strlen(it->error) > TRUSTED_BYTES_MAX || status == 409)
        return OW_VERDICT_UNKNOWN;
    /* It may have been throttled on the read that follows its write. GitHub says 403 for that. */
    if (status == 429 || says(it, OW_WORDS_THROTTLED))
        return ow_tool_makes(it->words, tool) ? OW_VERDICT_UNKNOWN : OW_VERDICT_THROTTLED;
    if (status == 401 || status == 403 || status == 407 || says(it, OW_WORDS_DENIED))
        return OW_VERDICT_DENIED;
    return status || says(it, OW_WORDS_REFUSED) ? OW_VERDICT_REJECTED : OW_VERDICT_UNKNOWN;
}

enum ow_verdict ow_tool_error_verdict(const struct ow_vocabulary *words,
                                      const struct ow_tool_call *call, const char *text,
                                      enum ow_cause *cause)
{
    struct ow_text asked = {0};
    char *error = ow_fold_words(text);
    ow_text_add_folded_values(&asked, call->arguments);
    enum ow_verdict verdict =
        judge(&(struct reading){words, error, asked.bytes}, call->tool, cause);
    if (verdict != OW_VERDICT_UNKNOWN)
        *cause = OW_CAUSE_NONE;
    ow_text_free(&asked);
    free(error);
    return verdict;
}

static bool is_mark_of_error(const json_t *json, const char *name, const json_t *value)
{
    const char *word = json_string_value(value);
    json_int_t number = word ? strtol(word, NULL, 10) : json_integer_value(value);
    if (ow_same(name, "ok") || ow_same(name, "success"))
        return json_is_false(value);
    if (ow_same(name, "error") || ow_same(name, "errors"))
        return (json_string_length(value) || json_object_size(value) || json_array_size(value)) &&
               json_object_size(json) <= 3 && !json_object_size(json_object_get(json, "data")) &&
               !json_object_get(json, "result");
    return (ow_same(name, "status") || ow_same(name, "object") || ow_same(name, "type")) &&
           ((word && strcasecmp(word, "error") == 0) ||
            (number >= 400 && number < 600 && json_object_get(json, "message")));
}

bool ow_tool_result_is_error(const struct ow_vocabulary *words, const struct ow_tool_call *call,
                             const char *text, const json_t *json)
{
    if (ow_starts_with(text, "Error: ") && ow_tool_makes(words, call->tool))
        return true;
    if (json_object_get(json, "id") || json_is_true(json_object_get(json, "success")) ||
        json_is_true(json_object_get(json, "ok")))
        return false; /* It shows what was made. */
    const char *name = NULL;
    const json_t *value = NULL;
    json_object_foreach ((json_t *)json, name, value) {
        if (is_mark_of_error(json, name, value) &&
            !json_equal(value, json_object_get(call->arguments, name)))
            return true;
    }
    return false;
}
