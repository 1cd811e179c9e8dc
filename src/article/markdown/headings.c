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

/* Cuts a final {#id} from `words`, and returns that id; or NULL. */
static char *take_stated_id(char *words)
{
    char *brace = strrchr(words, '{');
    size_t length = brace && brace[1] == '#' ? strspn(brace + 2, ID_CHARACTERS) : 0;
    if (length == 0 || !ow_same(brace + 2 + length, "}"))
        return NULL;
    char *id = ow_must(strndup(brace + 2, length));
    *(brace - (brace > words && brace[-1] == ' ')) = '\0';
    return id;
}

/* `counts` says how often each id has been given. */
static void add_heading(struct ow_text *out, char level, char *words, json_t *counts)
{
    char *id = take_stated_id(words);
    if (!id)
        id = id_from_words(words);
    json_int_t count = json_integer_value(json_object_get(counts, id));
    json_object_set_new(counts, id, json_integer(count + 1));
    ow_text_printf(out, "<h%c id=\"%s", level, id);
    if (count > 0)
        ow_text_printf(out, "-%" JSON_INTEGER_FORMAT, count);
    ow_text_printf(out, "\">%s", words);
    free(id);
}

static bool is_heading(const struct ow_tag *tag)
{
    return tag->name_length == 2 && tag->name[0] == 'h' && tag->name[1] >= '1' &&
           tag->name[1] <= '6';
}

char *ow_add_heading_ids(const char *html)
{
    struct ow_text out = {0};
    json_t *counts = json_object();
    const char *rest = html;
    struct ow_tag opening = {0};
    for (struct ow_tag tag = {.end = html}; ow_tag_next(&tag);) {
        if (!is_heading(&tag))
            continue;
        if (tag.closes && opening.name && opening.name[opening.name_length] == '>') {
            char *words = ow_must(strndup(opening.end, (size_t)(tag.start - opening.end)));
            ow_text_add_bytes(&out, rest, (size_t)(opening.start - rest));
            add_heading(&out, opening.name[1], words, counts);
            free(words);
            rest = tag.start;
        }
        opening = tag.closes ? (struct ow_tag){0} : tag;
    }
    ow_text_add(&out, rest);
    json_decref(counts);
    return ow_text_take(&out);
}
