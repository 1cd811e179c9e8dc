#include "article/markdown/headings.h"

#include <string.h>
#include <utf8proc.h>

#include "article/markdown/tags.h"
#include "base/text.h"

#define ID_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_:."

static char *id_from_words(const char *html)
{
    struct ow_text id = {0};
    for (const char *at = html; *at;) {
        size_t markup = *at == '<' ? strcspn(at, ">") : *at == '&' ? strcspn(at, "; ") : 0;
        utf8proc_int32_t character = 0;
        utf8proc_ssize_t width = utf8proc_iterate((const utf8proc_uint8_t *)at, -1, &character);
        utf8proc_category_t category = utf8proc_category(character);
        utf8proc_uint8_t bytes[4];
        if ((category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO) ||
            strchr("-_", *at))
            ow_text_add_bytes(&id, (const char *)bytes,
                              (size_t)utf8proc_encode_char(utf8proc_tolower(character), bytes));
        else if (*at == ' ' || *at == '\n')
            ow_text_add(&id, "-");
        at += markup ? markup : (size_t)labs(width);
    }
    return id.length > 0 ? ow_text_take(&id) : ow_copy("section");
}

/* A heading that has no attributes. Starts as {.closing.end = html}. */
struct heading {
    struct ow_tag opening;
    struct ow_tag closing;
    const char *brace; /* Of a final {#id}, or NULL. */
};

static bool is_heading(const struct ow_tag *tag)
{
    return tag->name_length == 2 && tag->name[0] == 'h' && tag->name[1] >= '1' &&
           tag->name[1] <= '6';
}

static const char *find_brace(const char *words, const char *end)
{
    const char *brace = memrchr(words, '{', (size_t)(end - words));
    size_t length = brace && brace[1] == '#' ? strspn(brace + 2, ID_CHARACTERS) : 0;
    return length > 0 && brace + 2 + length == end - 1 && end[-1] == '}' ? brace : NULL;
}

static bool next_heading(struct heading *heading)
{
    struct ow_tag opening = {0};
    for (struct ow_tag tag = heading->closing; ow_tag_next(&tag);) {
        if (!is_heading(&tag))
            continue;
        if (tag.closes && opening.name && opening.name[opening.name_length] == '>') {
            *heading = (struct heading){opening, tag, find_brace(opening.end, tag.start)};
            return true;
        }
        opening = tag.closes ? (struct ow_tag){0} : tag;
    }
    return false;
}

static char *stated_id(const struct heading *heading)
{
    return ow_must(strndup(heading->brace + 2, strspn(heading->brace + 2, ID_CHARACTERS)));
}

/* `taken` has each id that is in use, with the last number that was put after it. */
static char *unused_id(const struct heading *heading, json_t *taken)
{
    char *words = ow_must(
        strndup(heading->opening.end, (size_t)(heading->closing.start - heading->opening.end)));
    char *plain = id_from_words(words);
    char *id = ow_copy(plain);
    json_t *number = json_object_get(taken, plain);
    while (json_object_get(taken, id)) {
        json_integer_set(number, json_integer_value(number) + 1);
        free(id);
        id = ow_format("%s-%" JSON_INTEGER_FORMAT, plain, json_integer_value(number));
    }
    json_object_set_new(taken, id, json_integer(0));
    free(plain);
    free(words);
    return id;
}

/* With no `taken`, a heading that states no id gets none. */
static char *set_ids(const char *html, const char *attribute, json_t *taken)
{
    struct ow_text out = {0};
    const char *rest = html;
    for (struct heading it = {.closing.end = html}; next_heading(&it);) {
        if (!it.brace && !taken)
            continue;
        char *id = it.brace ? stated_id(&it) : unused_id(&it, taken);
        const char *end = it.brace ? it.brace - (it.brace[-1] == ' ') : it.closing.start;
        ow_text_add_bytes(&out, rest, (size_t)(it.opening.start - rest));
        ow_text_printf(&out, "<h%c %s=\"%s\">", it.opening.name[1], attribute, id);
        ow_text_add_bytes(&out, it.opening.end, (size_t)(end - it.opening.end));
        rest = it.closing.start;
        free(id);
    }
    ow_text_add(&out, rest);
    return ow_text_take(&out);
}

char *ow_add_heading_ids(const char *html)
{
    json_t *taken = json_object();
    for (struct heading it = {.closing.end = html}; next_heading(&it);) {
        char *id = it.brace ? stated_id(&it) : NULL;
        if (id)
            json_object_set_new(taken, id, json_integer(0));
        free(id);
    }
    char *with_ids = set_ids(html, "id", taken);
    json_decref(taken);
    return with_ids;
}

char *ow_move_stated_ids(const char *html, const char *attribute)
{
    return set_ids(html, attribute, NULL);
}
