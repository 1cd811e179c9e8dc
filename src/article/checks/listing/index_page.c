/* Entries and next-page links in a listing of HTML. */
#include <fnmatch.h>
#include <string.h>

#include "article/checks/fold.h"
#include "article/checks/listing/search.h"
#include "article/page/visible.h"
#include "article/url.h"

#define CARD_LEVELS_MAX 3
#define DATE_BYTES_MAX 40
#define FIELD_SEPARATORS " -:|"

static bool has_markup(const GumboNode *root)
{
    for (const GumboNode *node = root; node; node = ow_html_next_shown(node, root)) {
        GumboTag tag = ow_html_tag(node);
        if (tag == GUMBO_TAG_CODE || tag == GUMBO_TAG_EM || tag == GUMBO_TAG_STRONG)
            return true;
    }
    return false;
}

static bool shows_title(const struct ow_search *search, const GumboNode *node)
{
    char *text = ow_html_text(node);
    bool shows = ow_folds_to(text, search->title) || ow_folds_to(text, search->less_tags) ||
                 (has_markup(node) && ow_folds_to(text, search->marked_up));
    free(text);
    return shows;
}

/* A dash or a colon may part it from the field beside it. */
static bool is_title_between_fields(const struct ow_search *search, const GumboNode *node)
{
    if (!ow_html_literal(node))
        return false;
    char *folded = ow_fold(ow_html_literal(node));
    const char *title = strstr(folded, search->title);
    const char *rest = title ? title + strlen(search->title) : NULL;
    bool is_it = title && title <= folded + strspn(folded, FIELD_SEPARATORS) &&
                 rest[strspn(rest, FIELD_SEPARATORS)] == '\0';
    free(folded);
    return is_it;
}

static bool looks_like_date(const GumboNode *node)
{
    if (ow_html_tag(node) != GUMBO_TAG_SPAN)
        return ow_html_tag(node) == GUMBO_TAG_TIME;
    char *text = ow_html_text(node);
    bool looks_so =
        strlen(text) <= DATE_BYTES_MAX &&
        fnmatch(
            "*@(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec|[0-9][-./]+([0-9])[-./])*[0-9]*",
            text, FNM_EXTMATCH) == 0;
    free(text);
    return looks_so;
}

/* Whether the parts of `node` are fields, such as a title and a date, rather than one phrase. */
static bool has_fields(const GumboNode *node)
{
    const GumboNode *child = NULL;
    bool has_own_words = false;
    for (size_t i = 0; (child = ow_html_child(node, i)); i++) {
        GumboTag tag = ow_html_tag(child);
        if (ow_html_is_block(child) || looks_like_date(child) || tag == GUMBO_TAG_SMALL ||
            tag == GUMBO_TAG_BR || ow_html_has_word(child, "class", "*date* *meta* *title*"))
            return true;
        has_own_words = has_own_words || child->type == GUMBO_NODE_TEXT;
    }
    return !has_own_words;
}

/* The link may be a whole card. If that has a heading, the heading is its title. */
static bool link_shows_title(const struct ow_search *search, const GumboNode *link)
{
    bool has_heading = false;
    bool in_a_field = false;
    for (const GumboNode *node = link; node; node = ow_html_next_shown(node, link)) {
        bool shows = (shows_title(search, node) || is_title_between_fields(search, node)) &&
                     (node == link || has_fields(node->parent));
        if (shows && (node == link || ow_html_is_heading(node)))
            return true;
        has_heading = has_heading || ow_html_is_heading(node);
        in_a_field = in_a_field || shows;
    }
    return in_a_field && !has_heading;
}

/* The one heading in `card` that links nowhere. Lesser ones may follow it, for a date or an author.
 */
static const GumboNode *plain_heading_of(const GumboNode *card)
{
    const GumboNode *heading = NULL;
    for (const GumboNode *node = card; node; node = ow_html_next_shown(node, card)) {
        if (ow_html_is_heading(node) && heading && ow_html_tag(node) <= ow_html_tag(heading))
            return NULL;
        if (ow_html_is_heading(node) && !heading)
            heading = node;
        else if (heading && ow_html_tag(node) == GUMBO_TAG_A && ow_html_holds(heading, node))
            return NULL;
    }
    for (const GumboNode *node = heading; node; node = node->parent)
        if (ow_html_tag(node) == GUMBO_TAG_A)
            return NULL;
    return heading;
}

/* The latest card at each level above a link. Many links may share one, which is read once. */
struct cards {
    const GumboNode *card[CARD_LEVELS_MAX];
    const GumboNode *heading[CARD_LEVELS_MAX];
};

/* In some themes the title is a plain heading, beside a link that says "Read more" or nothing. */
static bool card_shows_title(const struct ow_search *search, const GumboNode *link,
                             struct cards *seen)
{
    const GumboNode *card = link->parent;
    for (int level = 0; card && level < CARD_LEVELS_MAX; level++, card = card->parent) {
        GumboTag tag = ow_html_tag(card);
        if (tag == GUMBO_TAG_BODY || tag == GUMBO_TAG_MAIN || tag == GUMBO_TAG_HTML)
            return false;
        bool is_new = seen->card[level] != card;
        if (is_new)
            seen->heading[level] = plain_heading_of(card);
        seen->card[level] = card;
        if (seen->heading[level])
            return is_new && shows_title(search, seen->heading[level]);
        if (tag == GUMBO_TAG_LI || tag == GUMBO_TAG_ARTICLE)
            return false;
    }
    return false;
}

static bool says_next(const GumboNode *link)
{
    static const char classes[] = "next *-next *_next next-* older older-* nav-previous";
    static const char *const labels[] = {"next", "next page", "older", "older posts",
                                         "older entries"};
    if (ow_html_has_word(link, "class", classes) ||
        ow_html_has_word(link->parent, "class", classes) ||
        ow_html_has_word(link, "aria-label", "next"))
        return true;
    char *text = ow_html_text(link);
    char *line = ow_one_line(text);
    bool says = false;
    for (size_t i = 0; i < OW_COUNT(labels) && !says; i++) {
        const char *label = strcasestr(line, labels[i]);
        char *rest = label
                         ? ow_format("%.*s%s", (int)(label - line), line, label + strlen(labels[i]))
                         : NULL;
        says = rest && !ow_has_letter(rest); /* Arrows may stand around it. */
        free(rest);
    }
    free(text);
    free(line);
    return says;
}

static const char *target_of(const GumboNode *node)
{
    GumboTag tag = ow_html_tag(node);
    return tag == GUMBO_TAG_A || tag == GUMBO_TAG_LINK ? ow_html_attribute(node, "href") : NULL;
}

/* Whether `url` is the listing's own address and then page/2/, page2 or ?paged=2, for page 2. */
static bool is_following_page(const struct ow_search *search, const char *url)
{
    static const char *const prefixes[] = {"page/", "page", "?page=", "?paged="};
    if (!ow_starts_with(url, search->first_url))
        return false;
    const char *rest = url + strlen(search->first_url);
    rest += *rest == '/';
    bool is_it = false;
    for (size_t i = 0; i < OW_COUNT(prefixes) && !is_it; i++) {
        char *ending = ow_format("%s%zu/", prefixes[i], search->page_number + 1);
        is_it = ow_starts_with(ending, rest) && strlen(rest) + 1 >= strlen(ending);
        free(ending);
    }
    return is_it;
}

/* A row of numbers has no link that says "next", and in some themes the one that does leads back.
 * So a link that only looks the part comes last. */
static char *find_next(const struct ow_search *search, const struct ow_page *page)
{
    const GumboNode *root = page->root;
    for (const GumboNode *node = root; node; node = ow_html_next(node, root))
        if (target_of(node) && ow_html_has_word(node, "rel", "next"))
            return ow_url_resolve(page->base, target_of(node));
    for (const GumboNode *node = root; node; node = ow_html_next_shown(node, root)) {
        char *url = target_of(node) ? ow_url_resolve(page->base, target_of(node)) : NULL;
        if (url && is_following_page(search, url))
            return url;
        free(url);
    }
    for (const GumboNode *node = root; node; node = ow_html_next_shown(node, root))
        if (target_of(node) && *target_of(node) != '#' && says_next(node))
            return ow_url_resolve(page->base, target_of(node));
    return NULL;
}

void ow_search_html(struct ow_search *search, const struct ow_page *page)
{
    struct cards seen = {0};
    for (const GumboNode *node = page->root; node && !search->found;
         node = ow_html_next_shown(node, page->root))
        search->found = ow_html_tag(node) == GUMBO_TAG_A && target_of(node) &&
                        ow_search_url(search, page->base, target_of(node)) &&
                        (link_shows_title(search, node) || card_shows_title(search, node, &seen));
    if (!search->found)
        search->next = find_next(search, page);
}
