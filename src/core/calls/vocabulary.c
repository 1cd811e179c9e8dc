#include "core/calls/vocabulary.h"

#include <string.h>
#include <utf8proc.h>

#include "base/json.h"
#include "base/json_write.h"

const char *const ow_word_list_names[] = {
    "doubt", "denied",     "throttled", "refused", "status", "makes",   "repeats", "keys",
    "ids",   "timestamps", "prose",     "code",    "names",  "ambient", "places",  NULL};

static void end_word(struct ow_text *text)
{
    if (text->length == 0 || text->bytes[text->length - 1] != ' ')
        ow_text_add_bytes(text, " ", 1);
}

static void add_folded(struct ow_text *text, const char *bytes, size_t length)
{
    bool follows_lower = false;
    end_word(text);
    for (const char *end = bytes + length; bytes < end;) {
        utf8proc_int32_t point = 0;
        utf8proc_ssize_t size = utf8proc_iterate((const uint8_t *)bytes, end - bytes, &point);
        utf8proc_category_t category = size > 0 ? utf8proc_category(point) : UTF8PROC_CATEGORY_CN;
        bool is_letter = category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO;
        if (!is_letter || (follows_lower && category == UTF8PROC_CATEGORY_LU))
            end_word(text);
        if (is_letter) {
            uint8_t lower[4];
            size_t count = (size_t)utf8proc_encode_char(utf8proc_tolower(point), lower);
            ow_text_add_bytes(text, (const char *)lower, count);
        }
        follows_lower = category == UTF8PROC_CATEGORY_LL;
        /* Text may be JSON, with its line breaks spelled out. */
        bool is_escape = point == '\\' && bytes + 1 < end && (bytes[1] == 'n' || bytes[1] == 't');
        bytes += (size > 0 ? size : 1) + is_escape;
    }
    end_word(text);
}

char *ow_fold_words(const char *text)
{
    struct ow_text folded = {0};
    add_folded(&folded, text, strlen(text));
    return ow_text_take(&folded);
}

/* The limit on the content's depth bounds the recursion. */
void ow_text_add_folded_values(struct ow_text *text, const json_t *value)
{
    if (text->length == 0)
        ow_text_add(text, " | ");
    if (json_is_string(value) || ow_json_is_number(value)) {
        struct ow_text spelled = {0};
        ow_text_add_spelled(&spelled, value);
        for (const char *line = ow_text_string(&spelled); *line; line += strspn(line, "\n")) {
            size_t length = strcspn(line, "\n");
            add_folded(text, line, length);
            ow_text_add(text, "| ");
            line += length;
        }
        ow_text_free(&spelled);
        return;
    }
    for (size_t i = 0; i < json_array_size(value); i++)
        ow_text_add_folded_values(text, json_array_get(value, i));
    for (void *each = json_object_iter((json_t *)value); each;
         each = json_object_iter_next((json_t *)value, each))
        ow_text_add_folded_values(text, json_object_iter_value(each));
}

static bool has_phrase(const json_t *phrases, const char *folded, enum ow_phrase_place place)
{
    for (size_t i = 0; i < json_array_size(phrases); i++) {
        const char *phrase = json_string_value(json_array_get(phrases, i));
        if (place == OW_AT_START ? ow_starts_with(folded, phrase)
            : place == OW_AT_END ? ow_ends_with(folded, phrase)
                                 : strstr(folded, phrase) != NULL)
            return true;
    }
    return false;
}

bool ow_name_has(const struct ow_vocabulary *words, enum ow_word_list list, const char *name,
                 enum ow_phrase_place place)
{
    char *folded = ow_fold_words(name);
    bool found = has_phrase(words->lists[list], folded, place);
    free(folded);
    return found;
}

enum ow_word_list ow_tool_verb(const struct ow_vocabulary *words, const char *tool)
{
    char *folded = ow_fold_words(tool);
    enum ow_word_list verb = OW_WORD_LIST_COUNT;
    for (const char *rest = folded; rest && verb == OW_WORD_LIST_COUNT;
         rest = strchr(rest + 1, ' ')) {
        if (has_phrase(words->lists[OW_WORDS_REPEATS], rest, OW_AT_START))
            verb = OW_WORDS_REPEATS;
        else if (has_phrase(words->lists[OW_WORDS_MAKES], rest, OW_AT_START))
            verb = OW_WORDS_MAKES;
    }
    free(folded);
    return verb;
}
