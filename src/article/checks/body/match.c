#include "article/checks/body/match.h"

#include <string.h>

#include "article/checks/body/dialect.h"
#include "article/checks/body/shortcode.h"
#include "article/checks/fold.h"
#include "article/url.h"
#include "base/text.h"

static bool points_alike(const char *wanted, const char *found)
{
    return ow_same(wanted, found) || strcasestr(wanted, OW_SHORTCODE_IN_URL) ||
           ow_url_like(wanted, found, OW_SAME_TARGET);
}

/* Where `wanted` would have to start in `text`, or NULL. */
static const char *find_start(const struct ow_block *wanted, const char *text)
{
    if (!wanted->open_start)
        return text;
    if (wanted->open_end)
        return strstr(text, wanted->text);
    return ow_ends_with(text, wanted->text) ? text + strlen(text) - strlen(wanted->text) : NULL;
}

bool ow_block_matches(const struct ow_block *wanted, const struct ow_block *found, size_t *offset)
{
    if (wanted->kind == OW_BLOCK_IMAGE || found->kind == OW_BLOCK_IMAGE)
        return wanted->kind == found->kind && points_alike(wanted->text, found->text);
    /* A table of contents cannot stand in for a heading, nor the title for a paragraph. */
    if ((wanted->kind == OW_BLOCK_HEADING) != (found->kind == OW_BLOCK_HEADING))
        return false;
    if (*offset > 0 && !wanted->open_start)
        return false;
    const char *start = find_start(wanted, found->text + *offset);
    if (!start ||
        !(wanted->open_end ? ow_starts_with(start, wanted->text) : ow_same(start, wanted->text)))
        return false;
    *offset = (size_t)(start - found->text) + strlen(wanted->text);
    return true;
}

/* Whether the link's text is its address. Renderers differ in which of those they make a link. */
static bool is_bare(const struct ow_link *link)
{
    static const char *const schemes[] = {"", "http://", "https://", "mailto:"};
    bool bare = false;
    for (size_t i = 0; i < OW_COUNT(schemes) && !bare; i++) {
        char *written = ow_format("%s%s", schemes[i], link->text);
        bare = ow_folds_to(link->target, written) ||
               ow_url_like(written, link->target, OW_SAME_TARGET);
        free(written);
    }
    return bare;
}

static bool links_agree(const struct ow_link *wanted, const struct ow_link *found)
{
    /* For www.example.org, each renderer guesses the scheme. */
    return points_alike(wanted->target, found->target) ||
           (ow_starts_with(wanted->text, "www.") && is_bare(wanted) && is_bare(found));
}

/* Themes link headings to themselves, words to the site's tags, and images to a larger copy. */
static bool site_may_add(const struct ow_link *link, const char *page_url)
{
    return !*link->text || is_bare(link) ||
           ow_url_like(page_url, link->target, link->is_card ? OW_SAME_PAGE : OW_SAME_ORIGIN);
}

static bool is_piece(const struct ow_block *block)
{
    return block->open_start || block->open_end;
}

/* A piece is only part of `found`, whose other links are not its concern. */
static char *piece_link_difference(const struct ow_block *wanted, const struct ow_block *found,
                                   size_t *next_link)
{
    for (size_t i = 0; i < wanted->link_count; i++) {
        bool kept = is_bare(&wanted->links[i]);
        for (size_t tried = 0; tried < found->link_count && !kept; tried++)
            kept =
                links_agree(&wanted->links[i], &found->links[(*next_link)++ % found->link_count]);
        if (!kept)
            return ow_format("lacks its link to %s", wanted->links[i].target);
    }
    return NULL;
}

static char *link_difference(const struct ow_block *wanted, const struct ow_block *found,
                             const char *page_url)
{
    size_t next = 0;
    for (size_t i = 0; i < found->link_count; i++) {
        const struct ow_link *link = &found->links[i];
        size_t own = next;
        while (own < wanted->link_count && !ow_same(wanted->links[own].text, link->text) &&
               is_bare(&wanted->links[own]))
            own++;
        if (own < wanted->link_count && ow_same(wanted->links[own].text, link->text)) {
            if (!links_agree(&wanted->links[own], link))
                return ow_format("links to %s, not to %s", link->target, wanted->links[own].target);
            next = own + 1;
        } else if (!site_may_add(link, page_url)) {
            return ow_format("has a link to %s that the article lacks", link->target);
        }
    }
    for (; next < wanted->link_count; next++)
        if (!is_bare(&wanted->links[next]))
            return ow_format("lacks its link to %s", wanted->links[next].target);
    return NULL;
}

char *ow_block_link_difference(const struct ow_block *wanted, const struct ow_block *found,
                               const char *page_url, size_t *next_link)
{
    return is_piece(wanted) ? piece_link_difference(wanted, found, next_link)
                            : link_difference(wanted, found, page_url);
}

static bool numbers_differ(struct ow_ordinal wanted, struct ow_ordinal found)
{
    return wanted.is_known && found.is_known && wanted.value != found.value;
}

char *ow_block_difference(const struct ow_block *wanted, const struct ow_block *found,
                          const char *page_url, size_t *next_link)
{
    if (wanted->checkbox != OW_NO_CHECKBOX && found->checkbox != OW_NO_CHECKBOX &&
        wanted->checkbox != found->checkbox)
        return ow_copy(found->checkbox == OW_CHECKED ? "is ticked" : "is not ticked");
    if (numbers_differ(wanted->column, found->column))
        return ow_format("is in column %d, not %d", found->column.value, wanted->column.value);
    if (!wanted->is_footnote && numbers_differ(wanted->item, found->item))
        return ow_format("has the number %d, not %d", found->item.value, wanted->item.value);
    if (!is_piece(wanted) && !ow_angles_agree(&wanted->angles, &found->angles))
        return ow_copy("has another sign in the place of << or >>");
    char *difference = ow_dialect_difference(wanted, found);
    return difference ? difference : ow_block_link_difference(wanted, found, page_url, next_link);
}
