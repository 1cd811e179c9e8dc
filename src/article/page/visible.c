#include "article/page/visible.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

static bool style_hides(const char *style)
{
    struct ow_text declarations = {0};
    ow_text_add(&declarations, ";");
    for (const char *at = style; *at; at++) {
        const char *comment_end = ow_starts_with(at, "/*") ? strstr(at + 2, "*/") : NULL;
        if (comment_end)
            at = comment_end + 1;
        else if (!isspace((unsigned char)*at))
            ow_text_add_bytes(&declarations, at, 1);
    }
    bool hides = strcasestr(declarations.bytes, ";display:none") ||
                 strcasestr(declarations.bytes, ";visibility:hidden");
    ow_text_free(&declarations);
    return hides;
}

/* Gumbo is older than this element, and has no number for it. */
static bool is_closed_dialog(const GumboNode *node)
{
    static const char start[] = "<dialog";
    const size_t length = strlen(start);
    GumboStringPiece tag = node->v.element.original_tag;
    return tag.length > length && strncasecmp(tag.data, start, length) == 0 &&
           strchr("> \t\r\n", tag.data[length]) && !ow_html_attribute(node, "open");
}

bool ow_html_is_hidden(const GumboNode *node)
{
    static const GumboTag tags[] = {GUMBO_TAG_HEAD,    GUMBO_TAG_TITLE,    GUMBO_TAG_SCRIPT,
                                    GUMBO_TAG_STYLE,   GUMBO_TAG_NOSCRIPT, GUMBO_TAG_NOFRAMES,
                                    GUMBO_TAG_NOEMBED, GUMBO_TAG_IFRAME,   GUMBO_TAG_TEXTAREA,
                                    GUMBO_TAG_SELECT,  GUMBO_TAG_DATALIST, GUMBO_TAG_SVG,
                                    GUMBO_TAG_CANVAS,  GUMBO_TAG_AUDIO,    GUMBO_TAG_VIDEO};
    if (node->type != GUMBO_NODE_ELEMENT)
        return false;
    for (size_t i = 0; i < OW_COUNT(tags); i++)
        if (node->v.element.tag == tags[i])
            return true;
    const char *style = ow_html_attribute(node, "style");
    return ow_html_attribute(node, "hidden") || (style && style_hides(style)) ||
           is_closed_dialog(node) ||
           ow_html_has_word(node, "class", "sr-only screen-reader-text visually-hidden");
}

const GumboNode *ow_html_next_shown(const GumboNode *node, const GumboNode *root)
{
    node = ow_html_is_hidden(node) ? ow_html_after(node, root) : ow_html_next(node, root);
    while (node && ow_html_is_hidden(node))
        node = ow_html_after(node, root);
    return node;
}

const char *ow_html_emoji(const GumboNode *node)
{
    bool is_emoji =
        ow_html_tag(node) == GUMBO_TAG_IMG && ow_html_has_word(node, "class", "emoji wp-smiley");
    return is_emoji ? ow_html_attribute(node, "alt") : NULL;
}

char *ow_html_text(const GumboNode *root)
{
    struct ow_text text = {0};
    for (const GumboNode *node = root; node; node = ow_html_next_shown(node, root)) {
        const char *words = ow_html_literal(node) ? ow_html_literal(node) : ow_html_emoji(node);
        if (words)
            ow_text_add(&text, words);
        else if (ow_html_is_block(node) || ow_html_tag(node) == GUMBO_TAG_BR)
            ow_text_add(&text, " ");
    }
    return ow_text_take(&text);
}
