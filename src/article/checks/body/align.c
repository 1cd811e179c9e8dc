/* From a place where the first block stands, each later one takes the first place that fits, so a
 * try is one pass over the page. A lead or a teaser may repeat the first block, and so there are
 * several tries. */
#include "article/checks/body/align.h"

#include "article/checks/body/dialect.h"
#include "article/checks/body/match.h"
#include "base/text.h"

#define TRIES_MAX 64

struct alignment {
    const struct ow_blocks *article;
    const struct ow_blocks *page;
    const char *page_url;
    size_t *places;
    size_t placed;
    const struct ow_block *anchor; /* The first one found for a block in no <article> of its own. */
    struct ow_contrast contrast;   /* Of the fault. */

    /* Where the search goes on. The offset is 0 unless a shortcode has cut the block. */
    size_t index;
    size_t offset;
    size_t next_link;
};

/* The page's block for the article's block at `index`. */
static const struct ow_block *found_for(const struct alignment *alignment, size_t index)
{
    return &alignment->page->items[alignment->places[index]];
}

static bool is_in_story(const struct alignment *alignment, const struct ow_block *found)
{
    if (alignment->anchor)
        return found->story == alignment->anchor->story;
    return !found->story || ow_html_holds(found->story, found_for(alignment, 0)->element);
}

/* The article is in one place: a teaser or a comment that has the same words is no part of it. */
static bool is_in_place(const struct alignment *alignment, const struct ow_block *wanted,
                        const struct ow_block *found)
{
    if (wanted->is_footnote || wanted->aside || wanted->story)
        return true;
    if (alignment->placed == 0)
        return !found->aside || wanted->follows_shortcode;
    const struct ow_block *previous = found_for(alignment, alignment->placed - 1);
    return is_in_story(alignment, found) &&
           (!found->aside || found->aside == previous->aside || wanted->follows_shortcode);
}

static bool seek(struct alignment *alignment, const struct ow_block *wanted)
{
    for (; alignment->index < alignment->page->count; alignment->index++) {
        const struct ow_block *found = &alignment->page->items[alignment->index];
        if (is_in_place(alignment, wanted, found) &&
            ow_block_matches(wanted, found, &alignment->offset))
            return true;
        alignment->offset = alignment->next_link = 0;
    }
    return false;
}

/* The element whose children are the block's siblings, unless it is loose text in a box. */
static const GumboNode *family_of(const struct ow_block *block)
{
    GumboTag tag = ow_html_tag(block->element);
    if (tag == GUMBO_TAG_P || tag == GUMBO_TAG_LI || tag == GUMBO_TAG_PRE ||
        ow_html_is_heading(block->element))
        return block->element->parent;
    return block->kind == OW_BLOCK_CELL ? block->element->parent->parent->parent : NULL;
}

/* Themes wrap code, images, tables and footnotes together with labels of their own. */
static bool is_kin(const struct ow_block *extra, const struct ow_block *own)
{
    if (extra->kind == OW_BLOCK_CELL)
        return own->kind == OW_BLOCK_CELL;
    return own->kind == OW_BLOCK_TEXT || own->kind == OW_BLOCK_HEADING;
}

static bool intrudes(const struct ow_block *extra, const struct ow_block *before,
                     const struct ow_block *after)
{
    const GumboNode *family = family_of(extra);
    bool is_icon = extra->kind == OW_BLOCK_IMAGE &&
                   (extra->element == before->element || extra->element == after->element);
    bool heads_footnotes =
        extra->kind == OW_BLOCK_HEADING && after->is_footnote && !before->is_footnote;
    if (!family || is_icon || heads_footnotes)
        return false;
    bool holds_before = ow_html_holds(family, before->element);
    bool holds_after = ow_html_holds(family, after->element);
    return (holds_before && (holds_after || is_kin(extra, before))) ||
           (holds_after && is_kin(extra, after) && after->is_footnote == before->is_footnote);
}

static bool labels_alert(const struct ow_block *extra, const char *alert)
{
    return alert && ow_is_in_alert(extra, alert) &&
           ow_html_has_word(extra->element, "class", "*title* *head* *label*");
}

/* The first stranger between the last block that was placed and the one just found. */
static const struct ow_block *find_stranger(const struct alignment *alignment)
{
    const struct ow_block *before = found_for(alignment, alignment->placed - 1);
    const struct ow_block *after = &alignment->page->items[alignment->index];
    const char *alert = ow_alert_of(&alignment->article->items[alignment->placed]);
    for (const struct ow_block *extra = before + 1; extra < after; extra++)
        if (intrudes(extra, before, after) && !labels_alert(extra, alert))
            return extra;
    return NULL;
}

static bool shows(const struct ow_block *found, const struct ow_block *wanted)
{
    return ow_block_matches(wanted, found, &(size_t){0});
}

/* What stands where the next block is missing: after the one before, or before the one after. */
static const struct ow_block *find_stand_in(const struct alignment *alignment)
{
    const struct ow_blocks *page = alignment->page;
    const struct ow_block *later = alignment->placed + 1 < alignment->article->count
                                       ? &alignment->article->items[alignment->placed + 1]
                                       : NULL;
    if (alignment->placed == 0) {
        const GumboNode *family_before = NULL;
        for (size_t i = 0; later && i < page->count; i++) {
            const struct ow_block *found = &page->items[i];
            const GumboNode *family = family_of(found);
            if (family && family == family_before && shows(found, later))
                return found - 1;
            family_before = family;
        }
        return NULL;
    }
    const struct ow_block *before = found_for(alignment, alignment->placed - 1);
    const struct ow_block *next = before + 1;
    if (next == page->items + page->count || (later && shows(next, later)))
        return NULL;
    bool is_between = later && next + 1 < page->items + page->count && shows(next + 1, later);
    return is_between || intrudes(next, before, before) ? next : NULL;
}

/* Places the next block, or says what is wrong with it. */
static char *place_next(struct alignment *alignment)
{
    const struct ow_block *wanted = &alignment->article->items[alignment->placed];
    if (!seek(alignment, wanted)) {
        alignment->contrast = (struct ow_contrast){wanted, find_stand_in(alignment)};
        return ow_copy("is missing");
    }
    alignment->places[alignment->placed] = alignment->index;
    const struct ow_block *stranger =
        alignment->placed > 0 && !wanted->follows_shortcode ? find_stranger(alignment) : NULL;
    alignment->contrast =
        (struct ow_contrast){wanted, stranger ? stranger : found_for(alignment, alignment->placed)};
    if (stranger)
        return ow_format("comes after \"%s\", which the article does not have there",
                         stranger->opening);
    char *difference = ow_block_difference(wanted, found_for(alignment, alignment->placed),
                                           alignment->page_url, &alignment->next_link);
    if (difference)
        return difference;
    if (!alignment->anchor && !wanted->story)
        alignment->anchor = found_for(alignment, alignment->placed);
    alignment->placed++;
    if (!wanted->open_end) {
        alignment->index++;
        alignment->offset = alignment->next_link = 0;
    }
    return NULL;
}

void ow_keep_furthest(struct ow_mismatch *best, struct ow_mismatch other)
{
    bool is_better = !best->fault || other.placed > best->placed;
    free(is_better ? best->fault : other.fault);
    json_decref(is_better ? best->sides : other.sides);
    if (is_better)
        *best = other;
}

struct ow_mismatch ow_align(const struct ow_blocks *article, const struct ow_blocks *page,
                            const char *page_url, size_t *places)
{
    struct ow_mismatch best = {0};
    for (size_t start = 0, tries = 0; start <= page->count && tries < TRIES_MAX; tries++) {
        struct alignment alignment = {
            .article = article, .page = page, .page_url = page_url, .index = start};
        alignment.places = places;
        char *fault = NULL;
        while (!fault && alignment.placed < article->count)
            fault = place_next(&alignment);
        if (!fault) {
            free(best.fault);
            json_decref(best.sides);
            return (struct ow_mismatch){.placed = OW_ALL_PLACED};
        }
        char *detail = ow_format("block %zu of %zu %s: \"%s\"", alignment.placed + 1,
                                 article->count, fault, article->items[alignment.placed].opening);
        ow_keep_furthest(&best, (struct ow_mismatch){.fault = detail,
                                                     .placed = alignment.placed,
                                                     .sides = ow_sides_of(alignment.contrast)});
        free(fault);
        start = (alignment.placed > 0 ? places[0] : alignment.index) + 1;
    }
    return best;
}
