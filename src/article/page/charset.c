#include "article/page/charset.h"

#include <ctype.h>
#include <errno.h>
#include <iconv.h>
#include <string.h>
#include <strings.h>

#define META_WITHIN_BYTES 8192
#define LABEL_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"

char *ow_charset_named(const char *content_type)
{
    const char *label = content_type ? strcasestr(content_type, "charset") : NULL;
    if (!label)
        return NULL;
    label += strlen("charset");
    label += strspn(label, " =\"'");
    size_t length = strspn(label, LABEL_CHARACTERS);
    return length ? ow_must(strndup(label, length)) : NULL;
}

static char *charset_in_meta(const struct ow_fetched *fetched)
{
    size_t length = fetched->body.length;
    struct ow_page *start =
        ow_page_parse(ow_text_string(&fetched->body),
                      length < META_WITHIN_BYTES ? length : META_WITHIN_BYTES, fetched->url);
    char *charset = NULL;
    for (const GumboNode *node = start ? start->root : NULL; node && !charset;
         node = ow_html_next(node, start->root)) {
        if (ow_html_tag(node) != GUMBO_TAG_META)
            continue;
        charset = ow_html_has_word(node, "http-equiv", "content-type")
                      ? ow_charset_named(ow_html_attribute(node, "content"))
                      : ow_copy(ow_html_attribute(node, "charset"));
    }
    ow_page_free(start);
    return charset;
}

/* NULL if there is none. */
static char *declared_charset(const struct ow_fetched *fetched)
{
    const char *bytes = ow_text_string(&fetched->body);
    if (ow_starts_with(bytes, "\xEF\xBB\xBF"))
        return ow_copy("utf-8");
    if (ow_starts_with(bytes, "\xFF\xFE") || ow_starts_with(bytes, "\xFE\xFF"))
        return ow_copy("utf-16");
    char *charset = ow_charset_named(fetched->content_type);
    return charset ? charset : charset_in_meta(fetched);
}

bool ow_charset_is_missing(const struct ow_fetched *fetched)
{
    const char *bytes = ow_text_string(&fetched->body);
    size_t ascii = 0;
    while (ascii < fetched->body.length && isascii(bytes[ascii]))
        ascii++;
    /* XHTML is UTF-8 unless it says otherwise. */
    if (ascii == fetched->body.length || strcasestr(fetched->content_type, "+xml"))
        return false;
    char *charset = declared_charset(fetched);
    bool is_missing = !charset;
    free(charset);
    return is_missing;
}

static char *find_charset(const struct ow_fetched *fetched)
{
    char *charset = declared_charset(fetched);
    if (charset)
        return charset;
    bool is_utf8 = ow_utf8_prefix(ow_text_string(&fetched->body), fetched->body.length) ==
                   fetched->body.length;
    return ow_copy(is_utf8 ? "utf-8" : "windows-1252");
}

/* On the web, these labels stand for a larger charset than they do for iconv. */
static const char *as_on_the_web(const char *label)
{
    static const char *const meanings[][2] = {
        {"iso-8859-1", "windows-1252"}, {"latin1", "windows-1252"}, {"us-ascii", "windows-1252"},
        {"iso-8859-9", "windows-1254"}, {"shift_jis", "cp932"},     {"euc-kr", "cp949"},
        {"gb2312", "gb18030"},          {"gbk", "gb18030"}};
    for (size_t i = 0; i < OW_COUNT(meanings); i++)
        if (strcasecmp(label, meanings[i][0]) == 0)
            return meanings[i][1];
    return label;
}

/* A byte that the charset lacks becomes U+FFFD. An unknown charset is taken for UTF-8. */
static void convert(const struct ow_text *body, const char *charset, struct ow_text *out)
{
    iconv_t converter = iconv_open("utf-8", as_on_the_web(charset));
    if ((intptr_t)converter == -1) {
        ow_text_add_bytes(out, ow_text_string(body), body->length);
        return;
    }
    char *rest = body->bytes;
    for (size_t left = body->length; left > 0;) {
        char chunk[16384];
        char *end = chunk;
        size_t room = sizeof chunk;
        bool stuck = iconv(converter, &rest, &left, &end, &room) == (size_t)-1 && errno != E2BIG;
        ow_text_add_bytes(out, chunk, sizeof chunk - room);
        if (stuck) {
            ow_text_add(out, "\uFFFD");
            rest++;
            left--;
        }
    }
    iconv_close(converter);
}

struct ow_page *ow_page_decode(const struct ow_fetched *fetched)
{
    char *charset = find_charset(fetched);
    struct ow_text html = {0};
    convert(&fetched->body, charset, &html);
    const char *start = ow_text_string(&html);
    size_t mark = ow_starts_with(start, "\uFEFF") ? strlen("\uFEFF") : 0;
    struct ow_page *page = ow_page_parse(start + mark, html.length - mark, fetched->url);
    ow_text_free(&html);
    free(charset);
    return page;
}
