#include "article/markdown/markdown.h"

#include <cmark-gfm-core-extensions.h>
#include <cmark-gfm.h>
#include <string.h>
#include <sys/resource.h>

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

char *ow_markdown_to_html(const char *markdown, size_t length)
{
    cmark_parser *parser = new_parser();
    cmark_parser_feed(parser, markdown, length);
    cmark_node *document = ow_must(cmark_parser_finish(parser));
    char *html = cmark_render_html(document, OPTIONS, cmark_parser_get_syntax_extensions(parser));
    cmark_node_free(document);
    cmark_parser_free(parser);
    return ow_must(html);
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
#ifndef __SANITIZE_ADDRESS__ /* The sanitizer reserves terabytes of addresses. */
    lower_limit(RLIMIT_AS, MEMORY_BYTES_MAX);
#endif
}
