#include "article/markdown/foreign.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "article/markdown/markdown.h"
#include "article/markdown/marks.h"
#include "article/media.h"

#define SHORTCODE_BYTES_MAX 4096
#define TAG_BYTES_MAX 512

/* Up to and with `closing`, if that comes within one paragraph; else 0. */
static size_t length_through(const char *text, const char *closing, size_t bytes_max)
{
    const char *end = memmem(text, strnlen(text, bytes_max), closing, strlen(closing));
    if (!end || memmem(text, (size_t)(end - text), "\n\n", 2))
        return 0;
    return (size_t)(end - text) + strlen(closing);
}

size_t ow_shortcode_length(const char *text)
{
    if (!ow_starts_with(text, "{{<") && !ow_starts_with(text, "{{%"))
        return 0;
    if (!isalnum((unsigned char)text[3 + strspn(text + 3, " \n/*")]))
        return 0;
    return length_through(text, text[2] == '<' ? ">}}" : "%}}", SHORTCODE_BYTES_MAX);
}

/* A bare {{name}} is left alone: people write it in prose, and TeX has it too. */
static size_t template_length(const char *text)
{
    bool is_statement = ow_starts_with(text, "{%");
    if (!is_statement && !ow_starts_with(text, "{{"))
        return 0;
    const char *word = text + 2 + strspn(text + 2, "- \n");
    if (!isalpha((unsigned char)*word) && (is_statement || !*word || !strchr("\"'.", *word)))
        return 0;
    size_t length = length_through(text, is_statement ? "%}" : "}}", TAG_BYTES_MAX);
    const char *after = word + strspn(word, "abcdefghijklmnopqrstuvwxyz_");
    bool has_member = (*after == '.' && isalpha((unsigned char)after[1])) || *after == '(';
    bool is_tex = memchr(text, '\\', length) != NULL;
    return is_statement || (!is_tex && (word > text + 2 || (after > word + 1 && has_member)))
               ? length
               : 0;
}

static size_t attributes_length(const char *text)
{
    if (ow_starts_with(text, "{width=") || ow_starts_with(text, "{ width="))
        return length_through(text, "}", TAG_BYTES_MAX);
    if (!ow_starts_with(text, "{:"))
        return 0;
    size_t length = length_through(text, "}", TAG_BYTES_MAX);
    const char *first = text + 2 + strspn(text + 2, " ");
    bool names_one = (*first == '.' || *first == '#') && isalpha((unsigned char)first[1]);
    return names_one || memmem(text, length, "=\"", 2) || ow_starts_with(first, "toc}") ? length
                                                                                        : 0;
}

static size_t import_length(const char *text)
{
    if (!ow_starts_with(text, "import "))
        return 0;
    size_t length = strcspn(text, "\n");
    return memmem(text, length, " from \"", 7) || memmem(text, length, " from '", 7) ? length : 0;
}

/* Of any picture that names a media file. Those that are well written never show as text. */
static size_t picture_length(const char *text)
{
    if (!ow_starts_with(text, "!["))
        return 0;
    size_t label = length_through(text, "]", TAG_BYTES_MAX);
    if (label == 0 || (text[2] != '[' && text[label] != '('))
        return 0;
    size_t length =
        text[2] == '[' ? label + (text[label] == ']') : length_through(text, ")", TAG_BYTES_MAX);
    for (size_t at = text[2] == '[' ? 0 : label; at < length && text[at] != '{'; at++)
        if (ow_media_ending_length(text + at) > 0)
            return length;
    return 0;
}

static size_t directive_length(const char *text)
{
    size_t length = strcspn(text, "\n");
    size_t signs = strspn(text, *text == '!' ? "!" : ":");
    const char *name = text + signs + (text[signs] == ' ');
    size_t name_length = strspn(name, "abcdefghijklmnopqrstuvwxyz-");
    bool has_arguments = name[name_length] == '{' || name[name_length] == '[';
    if (name_length > 0 && (signs >= 3 || (signs == 2 && *text == ':' && has_arguments)))
        return length;
    bool is_contents = (length == strlen("[toc]") && strncasecmp(text, "[toc]", length) == 0) ||
                       (length == strlen("[[toc]]") && strncasecmp(text, "[[toc]]", length) == 0);
    return is_contents ? length : 0;
}

/* These may span paragraphs. Mermaid's settings start with %%{ */
static size_t comment_length(const char *text)
{
    const char *closing = ow_starts_with(text, "{/*")                    ? "*/}"
                          : ow_starts_with(text, "%%") && text[2] != '{' ? "%%"
                                                                         : NULL;
    const char *end =
        closing ? memmem(text + 2, strnlen(text + 2, SHORTCODE_BYTES_MAX), closing, strlen(closing))
                : NULL;
    return end && end > text + 2 ? (size_t)(end - text) + strlen(closing) : 0;
}

/* Markdown drops the backslash before a sign, which TeX needs. */
static size_t formula_length(const char *text)
{
    size_t length = ow_starts_with(text, "$$") ? length_through(text + 2, "$$", TAG_BYTES_MAX) : 0;
    for (size_t at = 2; at < length; at++)
        if (text[at] == '\\' && ispunct((unsigned char)text[at + 1]))
            return length + 2;
    return 0;
}

static struct ow_foreign recognise(const char *markdown, size_t offset)
{
    static const struct {
        size_t (*length)(const char *text);
        const char *follows; /* The characters that may come before it; NULL for any. */
    } kinds[] = {
        [OW_FOREIGN_SHORTCODE] = {ow_shortcode_length, NULL},
        [OW_FOREIGN_TEMPLATE] = {template_length, NULL},
        [OW_FOREIGN_ATTRIBUTES] = {attributes_length, NULL},
        [OW_FOREIGN_IMPORT] = {import_length, "\n"},
        [OW_FOREIGN_PICTURE] = {picture_length, NULL},
        [OW_FOREIGN_DIRECTIVE] = {directive_length, "\n"},
        [OW_FOREIGN_COMMENT] = {comment_length, " \n"},
        [OW_FOREIGN_FORMULA] = {formula_length, NULL},
    };
    struct ow_foreign found = {.offset = offset};
    const char *before = offset > 0 ? markdown + offset - 1 : "\n";
    for (size_t kind = 0; *before != '\\' && kind < OW_COUNT(kinds) && found.length == 0; kind++) {
        found.kind = (enum ow_foreign_kind)kind;
        if (!kinds[kind].follows || strchr(kinds[kind].follows, *before))
            found.length = kinds[kind].length(markdown + offset);
    }
    return found;
}

/* A mark stands after the first two bytes of its syntax. */
static int compare_with_mark(const void *mark, const void *item)
{
    size_t sought = *(const size_t *)mark;
    size_t own = ((const struct ow_foreign *)item)->offset + 2;
    return (sought > own) - (sought < own);
}

/* The end of the code, comment, script or style that `html` starts with; else `html`. */
static const char *skip_literal(const char *html)
{
    static const char *const brackets[][2] = {{"<code", "</code"},     {"<pre>", "</pre"},
                                              {"<pre ", "</pre"},      {"<!--", "-->"},
                                              {"<script", "</script"}, {"<style", "</style"}};
    for (size_t i = 0; *html == '<' && i < OW_COUNT(brackets); i++) {
        if (strncasecmp(html, brackets[i][0], strlen(brackets[i][0])) != 0)
            continue;
        const char *end = strcasestr(html, brackets[i][1]);
        return end ? end : html + strlen(html) - 1;
    }
    return html;
}

static void find_those_in_prose(struct ow_marks *marks, const struct ow_foreigners *found)
{
    char *marked = ow_marks_take(marks);
    char *html = ow_markdown_to_html(marked, strlen(marked));
    for (const char *at = html; *at; at = skip_literal(at) + 1) {
        size_t offset = 0;
        struct ow_foreign *item =
            ow_marks_read(marks, at, &offset)
                ? bsearch(&offset, found->items, found->count, sizeof *item, compare_with_mark)
                : NULL;
        if (item && (item->kind != OW_FOREIGN_PICTURE || (at > html && at[-1] == '[')))
            item->is_in_prose = true;
    }
    free(html);
    free(marked);
}

struct ow_foreigners ow_foreign_syntax(const char *markdown)
{
    struct ow_foreigners found = {0};
    struct ow_marks marks = ow_marks_of(markdown);
    for (size_t at = 0; markdown[at += strcspn(markdown + at, "{!i:[%$")];) {
        struct ow_foreign item = recognise(markdown, at);
        if (item.length > 0) {
            found.items = ow_grow(found.items, found.count, sizeof item);
            found.items[found.count++] = item;
            ow_marks_put(&marks, at + 2);
        }
        at += item.length == 0 ? 1 : item.kind == OW_FOREIGN_SHORTCODE ? item.length : 2;
    }
    if (found.count > 0)
        find_those_in_prose(&marks, &found);
    return found;
}

char *ow_mask_shortcodes(const char *markdown, const struct ow_foreigners *foreigners)
{
    char *masked = ow_copy(markdown);
    for (size_t i = 0; i < foreigners->count; i++) {
        const struct ow_foreign *item = &foreigners->items[i];
        for (size_t at = 0;
             item->kind == OW_FOREIGN_SHORTCODE && item->is_in_prose && at < item->length; at++)
            if (masked[item->offset + at] != '\n')
                masked[item->offset + at] = at == 0 ? '#' : 'x';
    }
    return masked;
}
