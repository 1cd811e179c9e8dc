#include "article/checks/body/diagram.h"

#include <string.h>

#include "article/checks/fold.h"
#include "article/markdown/markdown.h"

/* A new list: the text of each element of this class, hidden or not, on one line. */
static json_t *texts_of(const struct ow_page *page, const char *class)
{
    json_t *texts = json_array();
    for (const GumboNode *node = page ? page->root : NULL; node;) {
        if (!ow_html_has_word(node, "class", class)) {
            node = ow_html_next(node, page->root);
            continue;
        }
        struct ow_text text = {0};
        for (const GumboNode *inner = node; inner; inner = ow_html_next(inner, node))
            ow_text_add(&text, ow_html_literal(inner) ? ow_html_literal(inner) : "");
        char *line = ow_one_line(ow_text_string(&text));
        json_array_append_new(texts, json_string_nocheck(line));
        free(line);
        ow_text_free(&text);
        node = ow_html_after(node, page->root);
    }
    return texts;
}

bool ow_diagrams_are_drawn(const char *markdown, const struct ow_page *page)
{
    if (!strstr(markdown, "mermaid"))
        return false;
    char *html = ow_markdown_to_html(markdown, strlen(markdown));
    struct ow_page *article = ow_page_parse(html, strlen(html), page->url);
    json_t *wanted = texts_of(article, "language-mermaid");
    json_t *found = texts_of(page, "mermaid");
    bool are_drawn =
        json_array_size(wanted) > 0 && json_array_size(found) == json_array_size(wanted);
    for (size_t i = 0; are_drawn && i < json_array_size(found); i++)
        are_drawn = json_string_length(json_array_get(found, i)) == 0 ||
                    json_equal(json_array_get(found, i), json_array_get(wanted, i));
    json_decref(found);
    json_decref(wanted);
    ow_page_free(article);
    free(html);
    return are_drawn;
}
