#include "base/words.h"

#include <ctype.h>
#include <regex.h>
#include <string.h>

enum { WORD_MAX = 48 };

int ow_word_index(const char *const *words, const char *word)
{
    for (int i = 0; words[i]; i++)
        if (ow_same(words[i], word))
            return i;
    return -1;
}

static size_t least(size_t left, size_t right)
{
    return left < right ? left : right;
}

static bool same_letter(char left, char right)
{
    return tolower((unsigned char)left) == tolower((unsigned char)right);
}

size_t ow_word_distance(const char *left, const char *right)
{
    size_t rows = strnlen(left, WORD_MAX);
    size_t columns = strnlen(right, WORD_MAX);
    size_t edits[WORD_MAX + 1][WORD_MAX + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                edits[i][j] = i + j;
                continue;
            }
            edits[i][j] = least(least(edits[i - 1][j], edits[i][j - 1]) + 1,
                                edits[i - 1][j - 1] + !same_letter(left[i - 1], right[j - 1]));
            if (i > 1 && j > 1 && same_letter(left[i - 1], right[j - 2]) &&
                same_letter(left[i - 2], right[j - 1]))
                edits[i][j] = least(edits[i][j], edits[i - 2][j - 2] + 1);
        }
    }
    return edits[rows][columns];
}

const char *ow_word_nearest(const char *const *words, const char *typed)
{
    const char *nearest = NULL;
    size_t fewest = strlen(typed) / 4 + 2;
    for (; *words; words++) {
        size_t edits = ow_word_distance(typed, *words);
        if (edits < fewest) {
            fewest = edits;
            nearest = *words;
        }
    }
    return nearest;
}

void ow_text_add_suggestion(struct ow_text *text, const char *const *words, const char *typed)
{
    const char *nearest = ow_word_nearest(words, typed);
    if (nearest) {
        ow_text_printf(text, "did you mean \"%s\"?", nearest);
        return;
    }
    ow_text_add(text, words[0] ? "expected one of: " : "there are none");
    for (size_t i = 0; words[i]; i++)
        ow_text_printf(text, "%s%s", i ? ", " : "", words[i]);
}

bool ow_is_glob(const char *name)
{
    return strpbrk(name, "*?[") != NULL;
}

/* With no `text`, whether the pattern compiles. */
static bool try_pattern(const char *pattern, const char *text)
{
    char *whole = ow_format("^(%s)$", pattern);
    regex_t compiled;
    bool is_valid = regcomp(&compiled, whole, REG_EXTENDED | REG_NOSUB) == 0;
    free(whole);
    if (!is_valid)
        return false;
    bool fits = !text || regexec(&compiled, text, 0, NULL, 0) == 0;
    regfree(&compiled);
    return fits;
}

bool ow_pattern_is_valid(const char *pattern)
{
    return try_pattern(pattern, NULL);
}

bool ow_matches_whole(const char *pattern, const char *text)
{
    return try_pattern(pattern, text);
}
