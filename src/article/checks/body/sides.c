#include "article/checks/body/sides.h"

#include <string.h>

#include "base/text.h"

enum { SIDE_BYTES_MAX = 2000, LEAD_BYTES = 200 };

static size_t folded_length(const char *words, size_t bytes)
{
    char *start = ow_must(strndup(words, ow_utf8_prefix(words, bytes)));
    char *folded = ow_fold(start);
    size_t length = strlen(folded);
    free(folded);
    free(start);
    return length;
}

/* Where to start showing `words`, whose folded form has `shared` bytes in common with the other. */
static const char *start_of(const char *words, size_t shared)
{
    size_t low = 0;
    for (size_t high = strlen(words); low < high;) {
        size_t middle = low + (high - low) / 2;
        if (folded_length(words, middle) < shared)
            low = middle + 1;
        else
            high = middle;
    }
    const char *start = words + ow_utf8_prefix(words, low > LEAD_BYTES ? low - LEAD_BYTES : 0);
    const char *space = start > words ? memchr(start, ' ', LEAD_BYTES / 2) : NULL;
    return space ? space + 1 : start;
}

static bool links_to(const struct ow_block *block, const char *target)
{
    for (size_t i = 0; i < block->link_count; i++)
        if (ow_same(block->links[i].target, target))
            return true;
    return false;
}

static void add_line(struct ow_text *side, const char *lead, const char *words)
{
    char *line = ow_excerpt(words, strlen(words), SIDE_BYTES_MAX);
    ow_text_printf(side, "%s%s", lead, line);
    free(line);
}

/* `other` is NULL unless it has the same words. */
static json_t *side_of(const struct ow_block *own, size_t shared, const struct ow_block *other)
{
    if (!own)
        return NULL;
    struct ow_text side = {0};
    const char *start = start_of(own->words, shared);
    add_line(&side, start > own->words ? "… " : "", start);
    for (size_t i = 0; other && i < own->link_count && side.length < (size_t)2 * SIDE_BYTES_MAX;
         i++)
        if (!links_to(other, own->links[i].target))
            add_line(&side, "\nLink: ", own->links[i].target);
    json_t *text = json_string(ow_text_string(&side));
    ow_text_free(&side);
    return text;
}

json_t *ow_sides_of(struct ow_contrast contrast)
{
    const struct ow_block *reviewed = contrast.reviewed;
    const struct ow_block *served = contrast.served;
    size_t shared = 0;
    bool agree = false;
    if (reviewed && served) {
        char *left = ow_fold(reviewed->words);
        char *right = ow_fold(served->words);
        while (left[shared] && left[shared] == right[shared])
            shared++;
        agree = left[shared] == right[shared];
        free(left);
        free(right);
    }
    bool is_late = !agree && shared > SIDE_BYTES_MAX / 2;
    return json_pack("{so* so*}", "reviewed",
                     side_of(reviewed, is_late ? shared : 0, agree ? served : NULL), "served",
                     side_of(served, is_late ? shared : 0, agree ? reviewed : NULL));
}
