#include "article/preview/page.h"

#include <string.h>

#include "article/markdown/markdown.h"
#include "article/markdown/references.h"
#include "article/page/html.h"
#include "base/asset.h"
#include "base/json.h"
#include "base/text.h"
#include "base/words.h"

#define POLICY "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'"

enum { NOTE_BYTES_MAX = 300 };

extern const struct ow_asset ow_article_assets[];

/* Of any other element, only what it holds is shown. */
static const char *const kept_tags[] = {
    "a",       "abbr",       "aside",  "b",      "bdi",     "blockquote", "br",      "caption",
    "cite",    "code",       "dd",     "del",    "details", "div",        "dl",      "dt",
    "em",      "figcaption", "figure", "h1",     "h2",      "h3",         "h4",      "h5",
    "h6",      "hr",         "i",      "ins",    "kbd",     "li",         "mark",    "ol",
    "p",       "pre",        "q",      "rp",     "rt",      "ruby",       "s",       "samp",
    "section", "small",      "span",   "strike", "strong",  "sub",        "summary", "sup",
    "table",   "tbody",      "td",     "tfoot",  "th",      "thead",      "tr",      "u",
    "ul",      "var",        NULL};
static const char *const kept_attributes[] = {"align",   "colspan", "dir", "lang",
                                              "rowspan", "start",   NULL};
static const char *const kept_classes[] = {"footnotes", "footnote-ref", "footnote-backref", NULL};

/* These act on the published page, so whoever approves it must know of them. */
static const char *const named_tags[] = {"audio", "base",     "embed",  "form",   "iframe",
                                         "link",  "meta",     "object", "script", "style",
                                         "svg",   "template", "video",  NULL};

struct writer {
    struct ow_text page;
    const json_t *pictures;
    size_t room; /* For pictures, since one may be shown many times. */
};

char *ow_preview_style(void)
{
    return ow_format("%s%s", ow_asset_find(ow_article_assets, "style.css")->text,
                     ow_asset_find(ow_article_assets, "preview.css")->text);
}

static void add_attribute(struct ow_text *page, const char *name, const char *value)
{
    if (!value)
        return;
    ow_text_printf(page, " %s=\"", name);
    ow_text_add_html(page, value);
    ow_text_add(page, "\"");
}

/* `source` may be NULL. */
static void add_left_out(struct ow_text *page, const char *what, const char *source)
{
    char *place = source ? ow_excerpt(source, strlen(source), NOTE_BYTES_MAX) : NULL;
    ow_text_printf(page, "<span class=\"left-out\">%s%s", what, place ? ": " : "");
    ow_text_add_html(page, place ? place : "");
    ow_text_add(page, "</span>");
    free(place);
}

static void add_picture(struct writer *writer, const char *source, const char *description)
{
    char *name = source ? ow_reference_name(source) : NULL;
    const char *data = ow_starts_with(source ? source : "", "data:image/") ? source
                       : name ? ow_json_text(writer->pictures, name)
                              : NULL;
    if (data && strlen(data) <= writer->room) {
        writer->room -= strlen(data);
        ow_text_add(&writer->page, "<img");
        add_attribute(&writer->page, "src", data);
        add_attribute(&writer->page, "alt", description ? description : "");
        ow_text_add(&writer->page, ">");
    } else {
        add_left_out(&writer->page,
                     name || data ? "A picture that is not at hand, or too large to show"
                                  : "A picture from the web, which is not fetched",
                     source);
    }
    free(name);
}

static void add_start_tag(struct ow_text *page, const GumboNode *node, const char *name)
{
    ow_text_printf(page, "<%s", name);
    for (const char *const *each = kept_attributes; *each; each++)
        add_attribute(page, *each, ow_html_attribute(node, *each));
    if (ow_word_index(kept_classes, ow_html_attribute(node, "class")) >= 0)
        add_attribute(page, "class", ow_html_attribute(node, "class"));
    add_attribute(page, "title",
                  ow_html_attribute(node, "href")); /* It shows, but leads nowhere. */
    ow_text_add(page, ow_same(name, "details") ? " open>" : ">");
}

static void add_node(struct writer *writer, const GumboNode *node)
{
    struct ow_text *page = &writer->page;
    if (node->type != GUMBO_NODE_ELEMENT && node->type != GUMBO_NODE_TEMPLATE) {
        ow_text_add_html(page, ow_html_literal(node) ? ow_html_literal(node) : "");
        return;
    }
    const char *name = gumbo_normalized_tagname(node->v.element.tag);
    if (ow_word_index(named_tags, name) >= 0) {
        char *what = ow_format("An element &lt;%s&gt;, which is not shown", name);
        add_left_out(page, what, ow_html_attribute(node, "src"));
        free(what);
        return;
    }
    if (ow_same(name, "img"))
        add_picture(writer, ow_html_attribute(node, "src"), ow_html_attribute(node, "alt"));
    if (ow_same(name, "input") && ow_same(ow_html_attribute(node, "type"), "checkbox"))
        ow_text_printf(page, "<input type=\"checkbox\" disabled%s>",
                       ow_html_attribute(node, "checked") ? " checked" : "");
    bool is_kept = ow_word_index(kept_tags, name) >= 0;
    if (is_kept)
        add_start_tag(page, node, name);
    for (size_t i = 0; ow_html_child(node, i); i++)
        add_node(writer, ow_html_child(node, i));
    if (is_kept && !ow_same(name, "br") && !ow_same(name, "hr"))
        ow_text_printf(page, "</%s>", name);
}

/* `text` may be NULL. */
static void add_words(struct ow_text *page, const char *tag, const char *text)
{
    if (!text)
        return;
    ow_text_printf(page, "<%s dir=\"auto\">", tag);
    ow_text_add_html(page, text);
    ow_text_printf(page, "</%s>\n", tag);
}

static void add_top(struct writer *writer, const json_t *task)
{
    struct ow_text *page = &writer->page;
    char *style = ow_preview_style();
    ow_text_printf(page,
                   "<!doctype html>\n<meta charset=\"utf-8\">\n"
                   "<meta http-equiv=\"Content-Security-Policy\" content=\"" POLICY "\">\n"
                   "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                   "<style>%s</style>\n",
                   style);
    free(style);
    add_words(page, "title", ow_json_text(task, "title"));
    ow_text_add(page, "<main>\n<header>\n");
    add_words(page, "h1", ow_json_text(task, "title"));
    add_words(page, "p", ow_json_text(task, "excerpt"));
    if (ow_json_text(task, "cover"))
        add_picture(writer, ow_json_text(task, "cover"), NULL);
    ow_text_add(page, "</header>\n<article dir=\"auto\">\n");
}

json_t *ow_preview(const json_t *task)
{
    char *html = ow_markdown_to_body(ow_json_text(task, "markdown"));
    struct ow_page *parsed = ow_page_parse(html, strlen(html), "http://preview.invalid/");
    free(html);
    if (!parsed)
        return json_pack("{ss}", "error", "its HTML is nested too deeply");
    struct writer writer = {.pictures = json_object_get(task, "pictures"),
                            .room = (size_t)json_integer_value(json_object_get(task, "room"))};
    add_top(&writer, task);
    add_node(&writer, parsed->root);
    ow_text_add(&writer.page, "</article>\n</main>\n");
    json_t *answer = json_pack("{ss}", "html", writer.page.bytes);
    ow_text_free(&writer.page);
    ow_page_free(parsed);
    return answer;
}
