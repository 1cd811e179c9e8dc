#include "article/source/slug.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>
#include <utf8proc.h>

#include "article/site/layout.h"
#include "base/digest.h"
#include "base/text.h"
#include "base/words.h"

#define SLUG_BYTES_MAX 200 /* With an ending, it must fit a file's name. */

static bool belongs_to_a_word(utf8proc_int32_t character)
{
    utf8proc_category_t category = utf8proc_category(character);
    /* Letters, their marks, and numbers. */
    return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO;
}

static char *tidy(const utf8proc_uint8_t *name)
{
    struct ow_text slug = {0};
    bool after_gap = false;
    while (*name) {
        utf8proc_int32_t character = 0;
        name += utf8proc_iterate(name, -1, &character);
        if (character == '\'' || character == U'’')
            continue;
        if (!belongs_to_a_word(character)) {
            after_gap = slug.length > 0;
            continue;
        }
        utf8proc_uint8_t bytes[4];
        utf8proc_ssize_t width = utf8proc_encode_char(utf8proc_tolower(character), bytes);
        ow_text_add(&slug, after_gap ? "-" : "");
        ow_text_add_bytes(&slug, (const char *)bytes, (size_t)width);
        after_gap = false;
    }
    return ow_text_take(&slug);
}

char *ow_slug_from_path(const char *path)
{
    const char *slash = strrchr(path, '/');
    char *name = ow_copy(slash ? slash + 1 : path);
    char *ending = strrchr(name, '.');
    if (ending)
        *ending = '\0';
    /* Some file systems keep an accent apart from its letter. */
    utf8proc_uint8_t *composed = utf8proc_NFC((const utf8proc_uint8_t *)name);
    char *slug = composed ? tidy(composed) : ow_copy("");
    free(composed);
    free(name);
    return slug;
}

/* Accents go, and so do the letters that have no Latin form, which `*has_lost` then says. */
static char *in_ascii(const char *slug, bool *has_lost)
{
    utf8proc_uint8_t *plain = NULL;
    utf8proc_map((const utf8proc_uint8_t *)slug, 0, &plain,
                 UTF8PROC_NULLTERM | UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT | UTF8PROC_STRIPMARK |
                     UTF8PROC_CASEFOLD);
    struct ow_text ascii = {0};
    bool after_gap = false;
    for (const utf8proc_uint8_t *at = plain; at && *at; at++) {
        *has_lost = *has_lost || !isascii(*at);
        bool is_kept = isalnum(*at) || *at == '_';
        if (is_kept)
            ow_text_printf(&ascii, "%s%c", after_gap && ascii.length > 0 ? "-" : "", *at);
        after_gap = !is_kept;
    }
    free(plain);
    return ow_text_take(&ascii);
}

/* Where words are lost, a few digits keep two slugs apart that differed only in those. */
char *ow_slug_for(const struct ow_slug_terms *terms, const char *slug)
{
    enum { DIGITS = 8 };
    bool has_lost = false;
    char *kept = terms->is_ascii ? in_ascii(slug, &has_lost) : ow_copy(slug);
    size_t most = terms->length_max ? terms->length_max : SLUG_BYTES_MAX;
    size_t length = strlen(kept);
    char *fitting = NULL;
    if (has_lost || length > most || (length == 0 && *slug)) {
        size_t room = most > DIGITS ? most - DIGITS - 1 : 0;
        length = ow_utf8_prefix(kept, length < room ? length : room);
        length -= length > 0 && kept[length - 1] == '-';
        fitting = ow_format("%.*s%s-%.*s", (int)length, kept, length > 0 ? "" : "post", DIGITS,
                            ow_sha256(slug, strlen(slug)).text);
    } else {
        fitting =
            ow_format("%s%s", kept,
                      terms->reserved && ow_matches_whole(terms->reserved, kept) ? "-post" : "");
    }
    free(kept);
    return fitting;
}

const char *ow_slug_fault(const char *slug)
{
    size_t length = strlen(slug);
    if (length == 0)
        return "is empty";
    if (length > SLUG_BYTES_MAX)
        return "is longer than 200 bytes";
    if (ow_utf8_prefix(slug, length) != length)
        return "is not UTF-8";
    if (slug[0] == '.')
        return "starts with a dot";
    if (strpbrk(slug, "/\\?#%"))
        return "has one of / \\ ? # %, and so is not one segment of an address";
    for (const char *at = slug; *at; at++)
        if ((unsigned char)*at <= ' ' || *at == '\x7F')
            return "has a space or a control character";
    return ow_slug_is_reserved(slug) ? "is the name of a site's own listing or feed" : NULL;
}

bool ow_slug_is_reserved(const char *slug)
{
    return strcasecmp(slug, OW_SITE_INDEX) == 0 || strcasecmp(slug, OW_SITE_FEED) == 0;
}
