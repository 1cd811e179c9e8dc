#include "article/markdown/markdown.h"

#include <cmark-gfm-core-extensions.h>
#include <cmark-gfm.h>
#include <ctype.h>
#include <string.h>
#include <sys/resource.h>
#include <utf8proc.h>

#include "article/markdown/headings.h"
#include "article/markdown/tags.h"
#include "base/text.h"

#define PROCESSOR_SECONDS_MAX 15
#define MEMORY_BYTES_MAX ((rlim_t)2 << 30)
#define OPTIONS (CMARK_OPT_UNSAFE | CMARK_OPT_FOOTNOTES)

static cmark_parser *new_parser(void)
{
    static const char *const extensions[] = {"table", "strikethrough", "autolink", "tasklist"};
    cmark_gfm_core_extensions_ensure_registered();
    cmark_parser *parser = ow_must(cmark_parser_new(OPTIONS));
    for (size_t i = 0; i < OW_COUNT(extensions); i++)
        cmark_parser_attach_syntax_extension(parser, cmark_find_syntax_extension(extensions[i]));
    return parser;
}

struct document {
    cmark_parser *parser;
    cmark_node *root;
};

static struct document parse(const char *markdown, size_t length)
{
    cmark_parser *parser = new_parser();
    cmark_parser_feed(parser, markdown, length);
    return (struct document){parser, ow_must(cmark_parser_finish(parser))};
}

static void free_document(struct document document)
{
    cmark_node_free(document.root);
    cmark_parser_free(document.parser);
}

/* Frees the document. */
static char *render(struct document document, int options)
{
    char *html = cmark_render_html(document.root, options,
                                   cmark_parser_get_syntax_extensions(document.parser));
    free_document(document);
    return ow_must(html);
}

/* The nodes that hold raw HTML, and what their tags are paired with. */
struct raw_html {
    cmark_node **nodes;
    size_t count;
    json_t *seen;
};

static bool is_block(cmark_node *node)
{
    return cmark_node_get_type(node) == CMARK_NODE_HTML_BLOCK;
}

static struct raw_html find_raw_html(cmark_node *root)
{
    struct raw_html raw = {.seen = json_object()};
    cmark_iter *walk = ow_must(cmark_iter_new(root));
    while (cmark_iter_next(walk) != CMARK_EVENT_DONE) {
        cmark_node *node = cmark_iter_get_node(walk);
        if (!is_block(node) && cmark_node_get_type(node) != CMARK_NODE_HTML_INLINE)
            continue;
        raw.nodes = ow_grow(raw.nodes, raw.count, sizeof(cmark_node *));
        raw.nodes[raw.count++] = node;
        ow_tags_note(raw.seen, cmark_node_get_literal(node));
    }
    cmark_iter_free(walk);
    return raw;
}

static void free_raw_html(struct raw_html raw)
{
    free(raw.nodes);
    json_decref(raw.seen);
}

/* A word alone on its line made raw HTML of the paragraph that it starts. */
static void parse_again(cmark_node *block, const char *markdown)
{
    struct document again = parse(markdown, strlen(markdown));
    for (cmark_node *child; (child = cmark_node_first_child(again.root));)
        if (!cmark_node_insert_before(block, child))
            cmark_node_free(child);
    cmark_node_free(block);
    free_document(again);
}

static void escape_words(cmark_node *node, const json_t *seen)
{
    const char *html = cmark_node_get_literal(node);
    const char *rest = html;
    bool starts_with_word = false;
    struct ow_text escaped = {0};
    for (struct ow_tag tag = {.end = html}; ow_tag_next(&tag);) {
        if (ow_tag_role(&tag, is_block(node), seen) != OW_TAG_WORD)
            continue;
        starts_with_word = starts_with_word || tag.start == html + strspn(html, " ");
        ow_text_add_bytes(&escaped, rest, (size_t)(tag.start - rest));
        ow_text_add(&escaped, "&lt;");
        ow_text_add_bytes(&escaped, tag.start + 1, (size_t)(tag.end - tag.start - 2));
        ow_text_add(&escaped, "&gt;");
        rest = tag.end;
    }
    if (rest == html)
        return;
    ow_text_add(&escaped, rest);
    if (starts_with_word && is_block(node))
        parse_again(node, escaped.bytes);
    else
        cmark_node_set_literal(node, escaped.bytes);
    ow_text_free(&escaped);
}

/* Chinese and Japanese put no space after an address. It ends at one of their stops, or at any
 * letter of theirs in the host's name. */
static size_t address_length(const char *text)
{
    const char *host = strstr(text, "//");
    const char *path = strchr(host ? host + 2 : text, '/');
    const char *at = text;
    for (utf8proc_ssize_t width = 0; *at; at += labs(width)) {
        utf8proc_int32_t character = 0;
        width = utf8proc_iterate((const utf8proc_uint8_t *)at, -1, &character);
        bool is_stop = utf8proc_category(character) >= UTF8PROC_CATEGORY_PC;
        if (utf8proc_charwidth(character) == 2 &&
            (is_stop || ((!path || at < path) && at > text && isalnum((unsigned char)at[-1]))))
            break;
    }
    return (size_t)(at - text);
}

/* What the link took from its sentence is parsed anew, and follows it. */
static void end_bare_link(cmark_node *link)
{
    cmark_node *words = cmark_node_first_child(link);
    const char *text = words && !cmark_node_next(words) ? cmark_node_get_literal(words) : NULL;
    const char *url = cmark_node_get_url(link);
    size_t length = text && ow_ends_with(url, text) ? address_length(text) : 0;
    if (length == 0 || !text[length] || !(strstr(text, "://") || ow_starts_with(text, "www.")))
        return;
    struct document rest = parse(text + length, strlen(text + length));
    cmark_node_own(rest.root); /* Its words would point into the paragraph. */
    cmark_node *paragraph = cmark_node_first_child(rest.root);
    for (cmark_node *child; (child = cmark_node_last_child(paragraph));)
        if (!cmark_node_insert_after(link, child))
            cmark_node_free(child);
    free_document(rest);
    char *address = ow_must(strndup(url, strlen(url) - strlen(text + length)));
    cmark_node_set_url(link, address);
    cmark_node_set_literal(words, address + strlen(address) - length);
    free(address);
}

static void end_bare_links(cmark_node *root)
{
    cmark_iter *walk = ow_must(cmark_iter_new(root));
    for (cmark_event_type event; (event = cmark_iter_next(walk)) != CMARK_EVENT_DONE;) {
        cmark_node *node = cmark_iter_get_node(walk);
        if (event == CMARK_EVENT_EXIT && cmark_node_get_type(node) == CMARK_NODE_LINK) {
            end_bare_link(node);
            cmark_iter_reset(walk, node, event); /* The rest may hold another. */
        }
    }
    cmark_iter_free(walk);
}

char *ow_markdown_to_html(const char *markdown, size_t length)
{
    struct document document = parse(markdown, length);
    end_bare_links(document.root);
    struct raw_html raw = find_raw_html(document.root);
    for (size_t i = 0; i < raw.count; i++)
        escape_words(raw.nodes[i], raw.seen);
    free_raw_html(raw);
    return render(document, OPTIONS);
}

char *ow_markdown_to_body(const char *markdown)
{
    char *html = ow_markdown_to_html(markdown, strlen(markdown));
    char *body = ow_add_heading_ids(html);
    free(html);
    return body;
}

char *ow_markdown_to_safe_html(const char *markdown)
{
    struct document document = parse(markdown, strlen(markdown));
    end_bare_links(document.root);
    return render(document, OPTIONS & ~CMARK_OPT_UNSAFE);
}

json_t *ow_markdown_tags(const char *markdown)
{
    struct document document = parse(markdown, strlen(markdown));
    struct raw_html raw = find_raw_html(document.root);
    json_t *tags = json_array();
    for (size_t i = 0; i < raw.count; i++) {
        const char *counted = cmark_node_get_literal(raw.nodes[i]);
        int line = cmark_node_get_start_line(raw.nodes[i]);
        for (struct ow_tag tag = {.end = counted}; ow_tag_next(&tag);) {
            for (; counted < tag.start; counted++)
                line += *counted == '\n';
            json_array_append_new(
                tags, json_pack("{si ss% ss% si}", "line", line, "text", tag.start,
                                (size_t)(tag.end - tag.start), "name", tag.name, tag.name_length,
                                "role", ow_tag_role(&tag, is_block(raw.nodes[i]), raw.seen)));
        }
    }
    free_raw_html(raw);
    free_document(document);
    return tags;
}

char *ow_markdown_to_text(const char *line)
{
    cmark_parser *parser = new_parser();
    cmark_parser_feed(parser, "# ", 2); /* So that "1984. A year" does not start a list. */
    cmark_parser_feed(parser, line, strlen(line));
    cmark_node *document = ow_must(cmark_parser_finish(parser));

    struct ow_text text = {0};
    cmark_iter *walk = ow_must(cmark_iter_new(document));
    while (cmark_iter_next(walk) != CMARK_EVENT_DONE) {
        const char *literal = cmark_node_get_literal(cmark_iter_get_node(walk));
        if (literal)
            ow_text_add(&text, literal);
    }
    cmark_iter_free(walk);
    cmark_node_free(document);
    cmark_parser_free(parser);
    return ow_text_take(&text);
}

/* This fails only where the limit is lower already. */
static void lower_limit(unsigned resource, rlim_t most)
{
    (void)setrlimit(resource, &(struct rlimit){.rlim_cur = most, .rlim_max = most});
}

void ow_limit_parsers(void)
{
    lower_limit(RLIMIT_CORE, 0);
    lower_limit(RLIMIT_CPU, PROCESSOR_SECONDS_MAX);
#ifndef OW_SANITIZED /* The sanitizer reserves terabytes of addresses. */
    lower_limit(RLIMIT_AS, MEMORY_BYTES_MAX);
#endif
}
