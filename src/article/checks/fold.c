#include "article/checks/fold.h"

#include <ctype.h>
#include <string.h>
#include <utf8proc.h>

#include "base/text.h"

typedef utf8proc_int32_t rune;

struct spelling {
    const char *written;
    const char *folded;
};

static const struct spelling prose_spellings[] = {{"‘", "'"},    {"’", "'"},
                                                  {"‚", "'"},    {"‹", "'"},
                                                  {"›", "'"},    {"′", "'"},
                                                  {"“", "\""},   {"”", "\""},
                                                  {"„", "\""},   {"«", "\""},
                                                  {"»", "\""},   {"″", "\""},
                                                  {"``", "\""},  {"<<", "\""},
                                                  {">>", "\""},  {OW_STRIKE, "~"},
                                                  {"‐", "-"},    {"‑", "-"},
                                                  {"‒", "-"},    {"–", "-"},
                                                  {"—", "-"},    {"―", "-"},
                                                  {"−", "-"},    {"…", "..."},
                                                  {"(tm)", "™"}, {"Wordpress", "WordPress"},
                                                  {NULL, NULL}};

/* Hugo shows a shortcode that is commented out as the shortcode itself. */
static const struct spelling code_spellings[] = {
    {"{{</*", "{{<"}, {"*/>}}", ">}}"}, {"{{%/*", "{{%"}, {"*/%}}", "%}}"}, {NULL, NULL}};

/* The emoji are those that WordPress chooses. */
static const struct spelling smileys[] = {
    {":)", "🙂"},     {":-)", "🙂"},  {":smile:", "🙂"}, {":(", "🙁"},     {":-(", "🙁"},
    {":sad:", "🙁"},  {";)", "😉"},      {";-)", "😉"},        {":wink:", "😉"},    {":D", "😀"},
    {":-D", "😀"},       {":grin:", "😀"},  {":P", "😛"},         {":-P", "😛"},       {":razz:", "😛"},
    {":o", "😮"},        {":-o", "😮"},     {":eek:", "😮"},      {":x", "😡"},        {":-x", "😡"},
    {":mad:", "😡"},     {":|", "😐"},      {":-|", "😐"},        {":neutral:", "😐"}, {":???:", "😕"},
    {":?:", "❓"},       {":?", "😕"},      {":-?", "😕"},        {"8-)", "😎"},       {":cool:", "😎"},
    {"8O", "😯"},        {"8-O", "😯"},     {":shock:", "😯"},    {":!:", "❗"},       {":lol:", "😆"},
    {":cry:", "😥"},     {":oops:", "😳"},  {":roll:", "🙄"},  {":idea:", "💡"},    {":evil:", "👿"},
    {":twisted:", "😈"}, {":arrow:", "➡"}, {NULL, NULL}};

struct folding {
    struct ow_text out;
    rune last; /* 0 at the start. */
    bool last_was_code;
    bool after_space;
    bool in_code;
};

/* Reads one character and moves past it. */
static rune take_rune(const char **text)
{
    rune character = 0;
    utf8proc_ssize_t width = utf8proc_iterate((const utf8proc_uint8_t *)*text, -1, &character);
    *text += width > 0 ? width : 1;
    return width > 0 ? character : 0xFFFD;
}

static void add_rune(struct ow_text *text, rune character)
{
    utf8proc_uint8_t bytes[4];
    ow_text_add_bytes(text, (char *)bytes, (size_t)utf8proc_encode_char(character, bytes));
}

static bool is_space(rune character)
{
    utf8proc_category_t category = utf8proc_category(character);
    return (character >= '\t' && character <= '\r') ||
           (category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_ZP);
}

/* Hints on where to break a line, and on how to draw an emoji. */
static bool is_hint(rune character)
{
    return character == 0xAD || character == 0x200B || character == 0x2060 || character == 0xFEFF ||
           character == 0xFE0E || character == 0xFE0F;
}

static bool is_digit(rune character)
{
    return character >= '0' && character <= '9';
}

/* A letter, mark or number of a script that puts spaces between its words. */
static bool is_spaced_script(rune character)
{
    utf8proc_category_t category = utf8proc_category(character);
    bool is_chinese_or_japanese = (character >= 0x2E80 && character <= 0x9FFF) ||
                                  (character >= 0xFF00 && character <= 0xFFEF) ||
                                  character >= 0x20000;
    return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO &&
           !is_chinese_or_japanese;
}

/* Renderers add and drop spaces around punctuation. But "now here" is not "nowhere", "1, 5" is not
 * "1,5", and in code any space may matter. */
static bool space_counts(const struct folding *folding, rune next)
{
    return (folding->last_was_code && folding->in_code) ||
           (is_spaced_script(folding->last) && is_spaced_script(next)) ||
           ((folding->last == '.' || folding->last == ',') && is_digit(next) &&
            folding->out.length > 1 && is_digit(folding->out.bytes[folding->out.length - 2]));
}

static void put(struct folding *folding, rune character)
{
    bool doubles = character == folding->last && !folding->after_space && !folding->in_code &&
                   !folding->last_was_code;
    if (doubles && character == '-')
        return;
    if (doubles && character == '\'') {
        folding->out.length--;
        character = '"';
    }
    if (folding->after_space && space_counts(folding, character))
        ow_text_add(&folding->out, " ");
    add_rune(&folding->out, character);
    folding->last = character;
    folding->last_was_code = folding->in_code;
    folding->after_space = false;
}

static const struct spelling *spelling_at(const struct spelling *spellings, const char *text)
{
    for (; spellings->written; spellings++)
        if (*text == *spellings->written && ow_starts_with(text, spellings->written))
            return spellings;
    return NULL;
}

static const struct spelling *find_spelling(const struct folding *folding, const char *text)
{
    static const struct spelling times = {"×", "x"};
    if (folding->in_code)
        return spelling_at(code_spellings, text);
    if (is_digit(folding->last) && ow_starts_with(text, times.written)) {
        const char *rest = text + strlen(times.written);
        return is_digit(rest[strspn(rest, " ")]) ? &times : NULL;
    }
    const struct spelling *smiley =
        folding->after_space || !folding->last ? spelling_at(smileys, text) : NULL;
    if (smiley && !isalnum((unsigned char)text[strlen(smiley->written)]))
        return smiley;
    return spelling_at(prose_spellings, text);
}

char *ow_fold(const char *text)
{
    /* Not NFKC, which would take x² for x2. */
    char *composed = (char *)utf8proc_NFC((const utf8proc_uint8_t *)text);
    struct folding folding = {0};
    for (const char *at = composed ? composed : text; *at;) {
        const struct spelling *spelling = find_spelling(&folding, at);
        if (spelling) {
            for (const char *folded = spelling->folded; *folded;)
                put(&folding, take_rune(&folded));
            at += strlen(spelling->written);
            continue;
        }
        rune character = take_rune(&at);
        if (character == *OW_CODE_START || character == *OW_CODE_END)
            folding.in_code = character == *OW_CODE_START;
        else if (is_space(character))
            folding.after_space = true;
        else if (!is_hint(character))
            put(&folding, character);
    }
    free(composed);
    return ow_text_take(&folding.out);
}

bool ow_folds_to(const char *text, const char *folded)
{
    char *own = ow_fold(text);
    bool same = ow_same(own, folded);
    free(own);
    return same;
}

struct ow_angles ow_angles_of(const char *text)
{
    static const struct spelling angles[] = {
        {"<<", "<"}, {"«", "<"}, {">>", ">"}, {"»", ">"}, {NULL, NULL}};
    struct ow_text directions = {0};
    bool has_typed = false;
    bool in_code = false;
    while (*text) {
        in_code = *text == *OW_CODE_START || (in_code && *text != *OW_CODE_END);
        const struct spelling *angle = in_code ? NULL : spelling_at(angles, text);
        if (angle) {
            ow_text_add(&directions, angle->folded);
            has_typed = has_typed || *text == *angle->folded;
        }
        text += angle ? strlen(angle->written) : 1;
    }
    return (struct ow_angles){.directions = directions.bytes, .has_typed = has_typed};
}

bool ow_angles_agree(const struct ow_angles *left, const struct ow_angles *right)
{
    return (!left->has_typed && !right->has_typed) || ow_same(left->directions, right->directions);
}

char *ow_one_line(const char *text)
{
    struct ow_text line = {0};
    bool after_space = false;
    while (*text) {
        rune character = take_rune(&text);
        if (is_space(character)) {
            after_space = line.length > 0;
        } else if (character >= ' ') {
            ow_text_add(&line, after_space ? " " : "");
            add_rune(&line, character);
            after_space = false;
        }
    }
    return ow_text_take(&line);
}

bool ow_has_letter(const char *text)
{
    while (*text) {
        utf8proc_category_t category = utf8proc_category(take_rune(&text));
        if (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO)
            return true;
    }
    return false;
}

char *ow_without_tags(const char *title)
{
    struct ow_text words = {0};
    for (const char *at = title; *at; at++) {
        bool opens_tag = *at == '<' && (isalpha((unsigned char)at[1]) || at[1] == '/');
        const char *tag_end = opens_tag ? strchr(at, '>') : NULL;
        if (tag_end)
            at = tag_end;
        else
            ow_text_add_bytes(&words, at, 1);
    }
    return ow_text_take(&words);
}
