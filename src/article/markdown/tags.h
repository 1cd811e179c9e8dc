/* Markdown takes <your-token> and the <String> of List<String> for HTML, and a browser then shows
 * nothing of them. A tag that was meant as one is closed somewhere, or is of a kind that need not
 * be. The others are words. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

struct ow_tag {
    const char *start;
    const char *end; /* Past its > */
    const char *name;
    size_t name_length;
    bool closes;
};

enum ow_tag_role {
    OW_TAG_MARKUP,
    OW_TAG_WORD,
    OW_TAG_COMPONENT, /* Of MDX, such as <Chart />, which only its own site can show. */
};

/* Moves to the next tag after `tag->end`, past comments and scripts. False if there is none. */
bool ow_tag_next(struct ow_tag *tag);

/* Notes the tags of one piece of raw HTML in `seen`, an object. */
void ow_tags_note(json_t *seen, const char *html);

/* `seen` has those of the whole article. */
enum ow_tag_role ow_tag_role(const struct ow_tag *tag, bool is_in_block, const json_t *seen);
