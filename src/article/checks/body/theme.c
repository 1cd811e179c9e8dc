#include "article/checks/body/theme.h"

#include <string.h>

#include "article/checks/fold.h"
#include "article/page/visible.h"
#include "article/url.h"
#include "base/text.h"

#define MARK_BYTES_MAX 32
#define INSETS_IN_A_ROW_MAX 8

static bool links_to_fragment(const GumboNode *node)
{
    const char *target = ow_html_tag(node) == GUMBO_TAG_A ? ow_html_attribute(node, "href") : NULL;
    return target && strchr(target, '#');
}

static bool links_within(const GumboNode *node, const struct ow_page *page)
{
    if (!links_to_fragment(node))
        return false;
    char *target = ow_url_resolve(page->base, ow_html_attribute(node, "href"));
    bool is_within = ow_url_like(page->base, target, OW_SAME_PAGE) ||
                     ow_url_like(target, page->url, OW_SAME_ENTRY);
    free(target);
    return is_within;
}

static bool is_raised_link(const GumboNode *node, const struct ow_page *page)
{
    const GumboNode *child = NULL;
    for (size_t i = 0; (child = ow_html_child(node, i)); i++)
        if ((ow_html_tag(node) == GUMBO_TAG_SUP && links_within(child, page)) ||
            (ow_html_tag(child) == GUMBO_TAG_SUP && links_within(node, page)))
            return true;
    return false;
}

bool ow_is_footnote_mark(const GumboNode *node, const struct ow_page *page)
{
    if (ow_html_tag(node) != GUMBO_TAG_SUP && !links_to_fragment(node))
        return false;
    char *text = ow_html_text(node);
    bool says_so = ow_html_has_word(node, "class", "*footnote* fn fnref") ||
                   ow_html_has_word(node, "role", "doc-noteref doc-backlink");
    bool looks_so = is_raised_link(node, page) || strstr(text, "↩") ||
                    (ow_html_has_word(node, "href", "*#*fn* *#*footnote* *#*note*[0-9]") &&
                     links_within(node, page));
    bool is_mark =
        strlen(text) <= MARK_BYTES_MAX && (says_so || (looks_so && !ow_has_letter(text)));
    free(text);
    return is_mark;
}

bool ow_is_heading_anchor(const GumboNode *node, const GumboNode *heading)
{
    bool says_so = ow_html_has_word(node, "class", "*anchor* *permalink* headerlink hash-link");
    if (!says_so && !links_to_fragment(node))
        return false;
    char *shown = ow_html_text(node);
    char *text = ow_fold(shown);
    char *whole = ow_html_text(heading);
    bool is_sign = !ow_has_letter(text) && !strpbrk(text, "0123456789");
    /* Some themes make the heading's own words the link. */
    bool is_label = says_so && links_to_fragment(node) && !ow_folds_to(whole, text) &&
                    (strcasestr(text, "link") || strcasestr(text, "anchor"));
    free(shown);
    free(text);
    free(whole);
    return is_sign || is_label;
}

bool ow_is_code_ornament(const GumboNode *node)
{
    if (ow_html_tag(node) == GUMBO_TAG_BUTTON)
        return true;
    if (!ow_html_has_word(node, "class", "ln lnt *-ln-n* *line*no* *line*num* *gutter*") &&
        !ow_html_has_word(node, "style", "*user-select:*") &&
        !ow_html_has_word(node, "aria-hidden", "true"))
        return false;
    char *text = ow_html_text(node);
    char *line = ow_one_line(text);
    bool is_number = line[strspn(line, "0123456789 .:|")] == '\0';
    free(text);
    free(line);
    return is_number;
}

bool ow_is_code_line(const GumboNode *node)
{
    return ow_html_is_block(node) || ow_html_has_word(node, "class", "line code-line token-line");
}

bool ow_is_aside(const GumboNode *node)
{
    GumboTag tag = ow_html_tag(node);
    if (tag == GUMBO_TAG_ASIDE || tag == GUMBO_TAG_NAV || tag == GUMBO_TAG_FOOTER)
        return true;
    /* Blogs give these the names of the article's tags and of the layout as classes. */
    if (tag == GUMBO_TAG_BODY || tag == GUMBO_TAG_MAIN ||
        ow_html_has_word(node, "class",
                         "has-*excerpt no-*excerpt has-*related* no-*related* tag-* category-*"))
        return false;
    return ow_html_has_word(node, "class",
                            "related related-* *-related *related*posts *teaser *excerpt sidebar "
                            "comment comments comments-area *comment-content *comment-body");
}

static bool is_in_aside(const GumboNode *node)
{
    for (; node && ow_html_tag(node) != GUMBO_TAG_MAIN; node = node->parent)
        if (ow_is_aside(node))
            return true;
    return false;
}

const GumboNode *ow_find_headline(const struct ow_page *page, const char *title)
{
    char *folded = ow_fold(title);
    const GumboNode *headline = NULL;
    bool is_certain = false;
    for (const GumboNode *node = page->root; node && !is_certain;
         node = ow_html_next_shown(node, page->root)) {
        char *text = ow_html_tag(node) == GUMBO_TAG_H1 ? ow_html_text(node) : NULL;
        if (text && ow_folds_to(text, folded)) {
            is_certain = !is_in_aside(node);
            headline = is_certain || !headline ? node : headline;
        }
        free(text);
    }
    free(folded);
    return headline;
}

static bool says_nothing(const GumboNode *node)
{
    return node->type == GUMBO_NODE_WHITESPACE || node->type == GUMBO_NODE_COMMENT;
}

static const GumboNode *next_sibling(const GumboNode *node)
{
    do
        node = ow_html_child(node->parent, node->index_within_parent + 1);
    while (node && says_nothing(node));
    return node;
}

bool ow_is_inset(const GumboNode *node)
{
    int figures = 0;
    for (; node && ow_html_tag(node) == GUMBO_TAG_FIGURE && figures < INSETS_IN_A_ROW_MAX;
         figures++)
        node = next_sibling(node);
    return figures > 0 && node && !ow_html_is_block(node) && !ow_html_is_hidden(node);
}

bool ow_is_cut_by_inset(const GumboNode *node)
{
    return ow_html_tag(node) == GUMBO_TAG_P &&
           (node->parse_flags & GUMBO_INSERTION_IMPLICIT_END_TAG) &&
           ow_is_inset(next_sibling(node));
}

enum ow_checkbox ow_checkbox_of(const GumboNode *node)
{
    if (ow_html_tag(node) == GUMBO_TAG_INPUT && ow_html_has_word(node, "type", "checkbox"))
        return ow_html_attribute(node, "checked") ? OW_CHECKED : OW_UNCHECKED;
    if (ow_html_tag(node) != GUMBO_TAG_I)
        return OW_NO_CHECKBOX;
    if (ow_html_has_word(node, "class", "*-check-square *-square-check"))
        return OW_CHECKED;
    return ow_html_has_word(node, "class", "*-square") ? OW_UNCHECKED : OW_NO_CHECKBOX;
}

const char *ow_image_source(const GumboNode *image)
{
    static const char *const names[] = {"data-src", "data-lazy-src", "data-original", "src"};
    for (size_t i = 0; i < OW_COUNT(names); i++) {
        const char *source = ow_html_attribute(image, names[i]);
        if (source && *source)
            return source;
    }
    return NULL;
}
