/* Each block of the article is paired with a block of the earlier version that has the same words.
 * The earlier blocks that stay unpaired must be gone from the page. */
#include "article/checks/body/leftover.h"

#include <string.h>

#include "article/checks/body/dialect.h"
#include "article/checks/body/match.h"
#include "base/text.h"

/* Sites add parameters to an image's URL, and repeat a heading's words in their contents. */
static char *key_of(const struct ow_block *block)
{
    size_t length = block->kind == OW_BLOCK_IMAGE ? strcspn(block->text, "?") : strlen(block->text);
    return ow_format("%c%.*s", block->kind == OW_BLOCK_HEADING ? '#' : ' ', (int)length,
                     block->text);
}

/* For each key, the indexes of its blocks from the last to the first. */
static json_t *index_blocks(const struct ow_blocks *blocks)
{
    json_t *index = json_object();
    for (size_t i = blocks->count; i-- > 0;) {
        char *key = key_of(&blocks->items[i]);
        if (!json_object_get(index, key))
            json_object_set_new_nocheck(index, key, json_array());
        json_array_append_new(json_object_get(index, key), json_integer((json_int_t)i));
        free(key);
    }
    return index;
}

/* Takes the first of `previous` that has the key of `block` out of `unpaired`. NULL if none has. */
static const struct ow_block *take_twin(json_t *unpaired, const struct ow_blocks *previous,
                                        const struct ow_block *block)
{
    char *key = key_of(block);
    json_t *twins = json_object_get(unpaired, key);
    free(key);
    size_t count = json_array_size(twins);
    if (count == 0)
        return NULL;
    json_int_t first = json_integer_value(json_array_get(twins, count - 1));
    json_array_remove(twins, count - 1);
    return &previous->items[first];
}

static bool passes_for(const struct ow_block *wanted, const struct ow_block *found, const char *url)
{
    if (!ow_block_matches(wanted, found, &(size_t){0}))
        return false;
    char *difference = ow_block_link_difference(wanted, found, url, &(size_t){0});
    bool passes = !difference;
    free(difference);
    return passes;
}

/* A difference that the site could have made is stale if the earlier version had it. */
static const char *stale_detail(const struct ow_block *old, const struct ow_block *own,
                                const struct ow_block *found, const char *url)
{
    if (!passes_for(old, own, url) && passes_for(old, found, url))
        return "still points where the previous version did";
    if (ow_alert_of(old) && !ow_alert_of(own) && ow_is_in_alert(found, ow_alert_of(old)))
        return "is still in the previous version's alert";
    if (old->form && !ow_same(old->form, own->form) && ow_same(old->form, found->form))
        return "is still set as in the previous version";
    return NULL;
}

static char *find_stale_detail(const struct ow_placement *placement,
                               const struct ow_blocks *previous, json_t *unpaired)
{
    for (size_t i = 0; i < placement->article->count; i++) {
        const struct ow_block *own = &placement->article->items[i];
        const struct ow_block *old = take_twin(unpaired, previous, own);
        const struct ow_block *found = &placement->found->items[placement->places[i]];
        const char *fault = old ? stale_detail(old, own, found, placement->page->url) : NULL;
        if (fault) {
            *placement->contrast = (struct ow_contrast){own, found};
            return ow_format("block %zu of %zu %s: \"%s\"", i + 1, placement->article->count, fault,
                             own->opening);
        }
    }
    return NULL;
}

static bool can_hold_an_article(const GumboNode *node)
{
    GumboTag tag = ow_html_tag(node);
    return (tag == GUMBO_TAG_DIV || tag == GUMBO_TAG_SECTION || tag == GUMBO_TAG_ARTICLE ||
            tag == GUMBO_TAG_MAIN) &&
           !ow_html_has_word(node, "class", "*highlight* chroma *table* footnotes");
}

/* The element that the theme has put the article in. */
static const GumboNode *container_of(const struct ow_placement *placement)
{
    const GumboNode *root = placement->page->root;
    size_t count = placement->article->count;
    if (count == 0)
        return root;
    const GumboNode *node = placement->found->items[placement->places[0]].element;
    const GumboNode *last = placement->found->items[placement->places[count - 1]].element;
    while (node != root && !(can_hold_an_article(node) && ow_html_holds(node, last)))
        node = node->parent;
    return node;
}

static char *find_stale_block(const struct ow_placement *placement,
                              const struct ow_blocks *previous, json_t *unpaired)
{
    const GumboNode *container = container_of(placement);
    size_t count = placement->article->count;
    size_t next = 0;
    for (size_t i = 0; i < placement->found->count; i++) {
        const struct ow_block *block = &placement->found->items[i];
        while (next < count && placement->places[next] < i)
            next++;
        bool is_current = next < count && placement->places[next] == i;
        bool is_title = next == 0 && ow_html_tag(block->element) == GUMBO_TAG_H1;
        if (!is_current && !is_title && !block->aside && ow_html_holds(container, block->element) &&
            take_twin(unpaired, previous, block)) {
            *placement->contrast = (struct ow_contrast){.served = block};
            return ow_format("a block of the previous version is left: \"%s\"", block->opening);
        }
    }
    return NULL;
}

char *ow_find_leftover(const struct ow_placement *placement, const struct ow_blocks *previous)
{
    json_t *unpaired = index_blocks(previous);
    char *fault = find_stale_detail(placement, previous, unpaired);
    if (!fault)
        fault = find_stale_block(placement, previous, unpaired);
    json_decref(unpaired);
    return fault;
}
