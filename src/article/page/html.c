#include "article/page/html.h"

#include <fnmatch.h>
#include <stdalign.h>
#include <string.h>
#include <sys/queue.h>

#include "article/url.h"
#include "base/text.h"

#define SPACES " \t\r\n\f"
#define WORD_BYTES_MAX 128

/* Gumbo frees a tree by recursion, which a deep page overflows. So the page lists what Gumbo
 * allocates, and frees that itself. */
struct allocation {
    alignas(max_align_t) LIST_ENTRY(allocation) others;
};
LIST_HEAD(ow_page_memory, allocation);

static void *allocate(void *memory, size_t size)
{
    struct allocation *allocation = ow_must(malloc(sizeof *allocation + size));
    LIST_INSERT_HEAD((struct ow_page_memory *)memory, allocation, others);
    return allocation + 1;
}

static void release(void *memory, void *bytes)
{
    (void)memory;
    if (!bytes)
        return;
    struct allocation *allocation = (struct allocation *)bytes - 1;
    LIST_REMOVE(allocation, others);
    free(allocation);
}

static bool is_deeper(const GumboNode *node, size_t levels)
{
    const GumboNode *child = NULL;
    for (size_t i = 0; (child = ow_html_child(node, i)); i++)
        if (levels == 0 || is_deeper(child, levels - 1))
            return true;
    return false;
}

static bool holds_only_cells(GumboTag tag)
{
    return tag == GUMBO_TAG_TR || tag == GUMBO_TAG_TBODY || tag == GUMBO_TAG_THEAD;
}

/* The blanks between a table's cells mean nothing, and are half of its nodes. */
static void drop_blanks(struct ow_page *page, GumboNode *node)
{
    GumboVector *children = &node->v.element.children;
    unsigned kept = 0;
    for (unsigned i = 0; i < children->length; i++) {
        GumboNode *child = children->data[i];
        if (child->type == GUMBO_NODE_WHITESPACE) {
            release(page->memory, (void *)child->v.text.text);
            release(page->memory, child);
        } else {
            child->index_within_parent = kept;
            children->data[kept++] = child;
        }
    }
    children->length = kept;
}

static char *find_base(const GumboNode *root, const char *url)
{
    for (const GumboNode *node = root; node; node = ow_html_next(node, root))
        if (ow_html_tag(node) == GUMBO_TAG_BASE && ow_html_attribute(node, "href"))
            return ow_url_resolve(url, ow_html_attribute(node, "href"));
    return ow_copy(url);
}

struct ow_page *ow_page_parse(const char *html, size_t length, const char *url)
{
    struct ow_page *page = ow_alloc(1, sizeof *page);
    page->memory = ow_alloc(1, sizeof *page->memory);
    GumboOptions options = kGumboDefaultOptions;
    options.allocator = allocate;
    options.deallocator = release;
    options.userdata = page->memory;
    options.max_errors = 0; /* Each one would keep a copy of the stack of open elements. */
    /* The name of a tag that Gumbo does not know is only in the source. */
    const char *source = memcpy(allocate(page->memory, length), html, length);
    page->root = gumbo_parse_with_options(&options, source, length)->root;
    if (is_deeper(page->root, OW_PAGE_DEPTH_MAX)) {
        ow_page_free(page);
        return NULL;
    }
    for (const GumboNode *node = page->root; node; node = ow_html_next(node, page->root))
        if (holds_only_cells(ow_html_tag(node)))
            drop_blanks(page, (GumboNode *)node);
    page->url = ow_copy(url);
    page->base = find_base(page->root, url);
    return page;
}

void ow_page_free(struct ow_page *page)
{
    if (!page)
        return;
    for (struct allocation *next = LIST_FIRST(page->memory); next;) {
        struct allocation *allocation = next;
        next = LIST_NEXT(allocation, others);
        free(allocation);
    }
    free(page->memory);
    free(page->url);
    free(page->base);
    free(page);
}

const GumboNode *ow_html_child(const GumboNode *node, size_t index)
{
    if (node->type != GUMBO_NODE_ELEMENT || index >= node->v.element.children.length)
        return NULL;
    return node->v.element.children.data[index];
}

const GumboNode *ow_html_after(const GumboNode *node, const GumboNode *root)
{
    for (; node != root; node = node->parent) {
        const GumboNode *sibling = ow_html_child(node->parent, node->index_within_parent + 1);
        if (sibling)
            return sibling;
    }
    return NULL;
}

const GumboNode *ow_html_next(const GumboNode *node, const GumboNode *root)
{
    const GumboNode *child = ow_html_child(node, 0);
    return child ? child : ow_html_after(node, root);
}

bool ow_html_holds(const GumboNode *ancestor, const GumboNode *node)
{
    while (node && node != ancestor)
        node = node->parent;
    return node != NULL;
}

GumboTag ow_html_tag(const GumboNode *node)
{
    bool is_html =
        node->type == GUMBO_NODE_ELEMENT && node->v.element.tag_namespace == GUMBO_NAMESPACE_HTML;
    return is_html ? node->v.element.tag : GUMBO_TAG_LAST;
}

bool ow_html_is_heading(const GumboNode *node)
{
    return ow_html_tag(node) >= GUMBO_TAG_H1 && ow_html_tag(node) <= GUMBO_TAG_H6;
}

bool ow_html_is_block(const GumboNode *node)
{
    static const GumboTag tags[] = {
        GUMBO_TAG_ADDRESS, GUMBO_TAG_ARTICLE,  GUMBO_TAG_ASIDE,      GUMBO_TAG_BLOCKQUOTE,
        GUMBO_TAG_BODY,    GUMBO_TAG_CAPTION,  GUMBO_TAG_CENTER,     GUMBO_TAG_DD,
        GUMBO_TAG_DETAILS, GUMBO_TAG_DIV,      GUMBO_TAG_DL,         GUMBO_TAG_DT,
        GUMBO_TAG_FIGURE,  GUMBO_TAG_FIELDSET, GUMBO_TAG_FIGCAPTION, GUMBO_TAG_FOOTER,
        GUMBO_TAG_FORM,    GUMBO_TAG_HEADER,   GUMBO_TAG_HGROUP,     GUMBO_TAG_HR,
        GUMBO_TAG_LI,      GUMBO_TAG_MAIN,     GUMBO_TAG_NAV,        GUMBO_TAG_OL,
        GUMBO_TAG_P,       GUMBO_TAG_PRE,      GUMBO_TAG_SECTION,    GUMBO_TAG_SUMMARY,
        GUMBO_TAG_TABLE,   GUMBO_TAG_TD,       GUMBO_TAG_TH,         GUMBO_TAG_UL};
    GumboTag tag = ow_html_tag(node);
    for (size_t i = 0; i < OW_COUNT(tags); i++)
        if (tag == tags[i])
            return true;
    return ow_html_is_heading(node);
}

const char *ow_html_literal(const GumboNode *node)
{
    bool is_text = node->type == GUMBO_NODE_TEXT || node->type == GUMBO_NODE_WHITESPACE ||
                   node->type == GUMBO_NODE_CDATA;
    return is_text ? node->v.text.text : NULL;
}

const char *ow_html_attribute(const GumboNode *node, const char *name)
{
    if (node->type != GUMBO_NODE_ELEMENT)
        return NULL;
    const GumboAttribute *attribute = gumbo_get_attribute(&node->v.element.attributes, name);
    return attribute ? attribute->value : NULL;
}

/* Moves the first word of `*list` to `word`, cut if it is long. False at the list's end. */
static bool take_word(const char **list, char word[WORD_BYTES_MAX])
{
    *list += strspn(*list, SPACES);
    size_t length = strcspn(*list, SPACES);
    size_t kept = length < WORD_BYTES_MAX ? length : WORD_BYTES_MAX - 1;
    memcpy(word, *list, kept);
    word[kept] = '\0';
    *list += length;
    return length > 0;
}

bool ow_html_has_word(const GumboNode *node, const char *name, const char *patterns)
{
    char word[WORD_BYTES_MAX];
    char pattern[WORD_BYTES_MAX];
    for (const char *words = ow_html_attribute(node, name); words && take_word(&words, word);)
        for (const char *rest = patterns; take_word(&rest, pattern);)
            if (fnmatch(pattern, word, FNM_CASEFOLD) == 0)
                return true;
    return false;
}

const char *ow_html_meta(const GumboNode *node, const char *property)
{
    if (ow_html_tag(node) != GUMBO_TAG_META ||
        !(ow_html_has_word(node, "property", property) || ow_html_has_word(node, "name", property)))
        return NULL;
    return ow_html_attribute(node, "content");
}
