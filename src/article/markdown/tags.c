#include "article/markdown/tags.h"

#include <ctype.h>
#include <gumbo.h>
#include <string.h>

#include "base/text.h"

#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-"

enum side { OPENED = 1, CLOSED = 2 };

static GumboTag kind_of(const struct ow_tag *tag)
{
    return gumbo_tagn_enum(tag->name, (unsigned)tag->name_length);
}

/* The > that ends a tag, or the < that shows it to be none. */
static const char *find_end(const char *at)
{
    while (*(at += strcspn(at, "<>=")) == '=') {
        at += 1 + strspn(at + 1, " \t\n");
        const char *closing = *at == '"' || *at == '\'' ? strchr(at + 1, *at) : NULL;
        at = closing ? closing + 1 : at;
    }
    return at;
}

static const char *skip_raw_text(const struct ow_tag *tag)
{
    GumboTag kind = tag->name && !tag->closes ? kind_of(tag) : GUMBO_TAG_UNKNOWN;
    const char *closing = kind == GUMBO_TAG_SCRIPT     ? "</script"
                          : kind == GUMBO_TAG_STYLE    ? "</style"
                          : kind == GUMBO_TAG_TEXTAREA ? "</textarea"
                                                       : NULL;
    if (!closing)
        return tag->end;
    const char *end = strcasestr(tag->end, closing);
    return end ? end : tag->end + strlen(tag->end);
}

bool ow_tag_next(struct ow_tag *tag)
{
    for (const char *at = skip_raw_text(tag); at && (at = strchr(at, '<'));) {
        const char *name = at + 1 + (at[1] == '/');
        if (ow_starts_with(at, "<!--")) {
            at = strstr(at + 2, "-->");
            continue;
        }
        size_t length = strspn(name, NAME_CHARACTERS);
        bool has_name = isalpha((unsigned char)*name) && strchr(" \t\n/>", name[length]);
        const char *end = has_name ? find_end(name + length) : name;
        if (has_name && *end == '>') {
            *tag = (struct ow_tag){at, end + 1, name, length, at[1] == '/'};
            return true;
        }
        at = end;
    }
    return false;
}

static int sides_seen(const json_t *seen, const struct ow_tag *tag)
{
    return (int)json_integer_value(json_object_getn(seen, tag->name, tag->name_length));
}

void ow_tags_note(json_t *seen, const char *html)
{
    for (struct ow_tag tag = {.end = html}; ow_tag_next(&tag);)
        json_object_setn_new(seen, tag.name, tag.name_length,
                             json_integer(sides_seen(seen, &tag) | (tag.closes ? CLOSED : OPENED)));
}

enum ow_tag_role ow_tag_role(const struct ow_tag *tag, bool is_in_block, const json_t *seen)
{
    GumboTag kind = kind_of(tag);
    if (kind == GUMBO_TAG_BR || kind == GUMBO_TAG_HR || kind == GUMBO_TAG_WBR ||
        kind == GUMBO_TAG_LI)
        return OW_TAG_MARKUP;
    bool is_known = kind != GUMBO_TAG_UNKNOWN;
    bool closes_itself = tag->end[-2] == '/';
    bool is_paired = sides_seen(seen, tag) == (OPENED | CLOSED);
    bool is_capitalised =
        isupper((unsigned char)tag->name[0]) && islower((unsigned char)tag->name[1]);
    if (is_capitalised && (closes_itself || (is_paired && !is_known)))
        return OW_TAG_COMPONENT;
    bool has_values = memchr(tag->start, '=', (size_t)(tag->end - tag->start)) != NULL;
    bool is_meant =
        is_paired || closes_itself || (is_known && (has_values || is_in_block || tag->closes));
    return is_meant ? OW_TAG_MARKUP : OW_TAG_WORD;
}
