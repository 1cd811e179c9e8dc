/* Markdown would take a shortcode's brackets, quotes and stars for its own, yet only the parser
 * knows what is code. So each shortcode goes through the parser as one plain word, and is then put
 * back if it landed in code. */
#include "article/checks/body/shortcode.h"

#include <string.h>

#include "article/markdown/foreign.h"
#include "article/markdown/markdown.h"
#include "base/digest.h"
#include "base/json.h"
#include "base/text.h"

struct stand_ins {
    struct ow_hex prefix; /* A word is this, an index into `shortcodes`, and a "z". */
    json_t *shortcodes;
};

static void add_with_stand_ins(struct ow_text *out, const char *markdown, struct stand_ins *words)
{
    while (*markdown) {
        size_t length = ow_shortcode_length(markdown);
        if (length > 0) {
            ow_text_printf(out, "%s%zuz", words->prefix.text, json_array_size(words->shortcodes));
            json_array_append_new(words->shortcodes, json_stringn_nocheck(markdown, length));
        } else {
            length = 1 + strcspn(markdown + 1, "{");
            ow_text_add_bytes(out, markdown, length);
        }
        markdown += length;
    }
}

/* `opened` says how long `out` was at the latest opening shortcode of each name. */
static void add_shortcode(struct ow_text *out, const char *shortcode, json_t *opened)
{
    const char *name = shortcode + 3 + strspn(shortcode + 3, " \n");
    bool closes = *name == '/';
    name += strspn(name, "/ ");
    size_t name_length = strcspn(name, " \n>");
    const json_t *start = json_object_getn(opened, name, name_length);
    if (shortcode[2] == '<' && !closes) {
        json_object_setn_new(opened, name, name_length, json_integer((json_int_t)out->length));
    } else if (shortcode[2] == '<' && start) {
        if ((size_t)json_integer_value(start) < out->length)
            out->length = (size_t)json_integer_value(start);
        json_object_deln(opened, name, name_length);
    }
    ow_text_add(out, OW_SHORTCODE);
}

static char *replace_stand_ins(const char *html, const struct stand_ins *words)
{
    struct ow_text out = {0};
    json_t *opened = json_object();
    bool in_code = false;
    while (*html) {
        if (*html != *words->prefix.text || !ow_starts_with(html, words->prefix.text)) {
            if (*html == '<' && (ow_starts_with(html, "<code") || ow_starts_with(html, "</code")))
                in_code = html[1] != '/';
            ow_text_add_bytes(&out, html++, 1);
            continue;
        }
        char *end = NULL;
        size_t index = strtoul(html + strlen(words->prefix.text), &end, 10);
        const char *shortcode = json_string_value(json_array_get(words->shortcodes, index));
        if (in_code)
            ow_text_add_html(&out, shortcode);
        else
            add_shortcode(&out, shortcode, opened);
        html = end + 1;
    }
    json_decref(opened);
    return ow_text_take(&out);
}

char *ow_html_with_shortcodes(const char *markdown)
{
    struct stand_ins words = {.prefix = ow_random_hex(24), .shortcodes = json_array()};
    words.prefix.text[0] = 'z'; /* Unlike the rest, so that no text before a word can mimic it. */
    struct ow_text plain = {0};
    add_with_stand_ins(&plain, markdown, &words);
    char *rendered = ow_markdown_to_html(ow_text_string(&plain), plain.length);
    char *html = replace_stand_ins(rendered, &words);
    free(rendered);
    ow_text_free(&plain);
    json_decref(words.shortcodes);
    return html;
}
