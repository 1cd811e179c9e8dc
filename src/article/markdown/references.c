#include "article/markdown/references.h"

#include <ctype.h>
#include <curl/curl.h>
#include <string.h>
#include <strings.h>

#include "article/markdown/foreign.h"
#include "article/markdown/markdown.h"
#include "article/markdown/marks.h"
#include "article/media.h"
#include "base/json.h"

#define SPACES " \t\r\n\f"

/* How many bytes of source may spell one of a name: as %20, or as &amp;. */
enum { SPELLING_BYTES_MAX = 5 };

/* file:/// and C:\ name a file on the writer's machine, which is then found nowhere. */
static bool is_path(const char *target)
{
    size_t scheme = strcspn(target, ":/?#");
    if (target[scheme] == ':')
        return scheme == 1 || strncasecmp(target, "file:", strlen("file:")) == 0;
    return *target && !strchr("?#", *target) && !ow_starts_with(target, "//");
}

static void add_segment(struct ow_text *name, const char *segment, bool is_rooted)
{
    if (!*segment || ow_same(segment, "."))
        return;
    const char *slash = strrchr(ow_text_string(name), '/');
    const char *last = slash ? slash + 1 : ow_text_string(name);
    if (ow_same(segment, "..") && (is_rooted || (*last && !ow_same(last, "..")))) {
        name->length = slash ? (size_t)(slash - name->bytes) : 0;
        ow_text_add(name, "");
    } else {
        ow_text_printf(name, "%s%s", is_rooted || name->length > 0 ? "/" : "", segment);
    }
}

char *ow_reference_name(const char *target)
{
    target += strspn(target, SPACES);
    if (!is_path(target))
        return NULL;
    char *path = ow_must(strndup(target, strcspn(target, "?#")));
    for (size_t length = strlen(path); length > 0 && isspace((unsigned char)path[length - 1]);)
        path[--length] = '\0';
    int length = 0;
    char *decoded = ow_must(curl_easy_unescape(NULL, path, 0, &length));
    char *rest = ow_utf8_prefix(decoded, strlen(decoded)) == (size_t)length ? decoded : path;
    bool is_rooted = *rest == '/' || *rest == '\\';
    struct ow_text name = {0};
    for (const char *segment; (segment = strsep(&rest, "/\\"));)
        add_segment(&name, segment, is_rooted);
    curl_free(decoded);
    free(path);
    return ow_text_take(&name);
}

enum ow_reference_role ow_reference_role(const json_t *reference)
{
    return (enum ow_reference_role)json_integer_value(json_object_get(reference, "role"));
}

bool ow_reference_is_file(const json_t *reference)
{
    const char *name = ow_json_text(reference, "name");
    return name && ow_media_type(name);
}

static void add(json_t *references, const char *start, size_t length, enum ow_reference_role role)
{
    char *target = ow_must(strndup(start, length));
    char *name = ow_reference_name(target);
    if (length > 0 && strncasecmp(target, "data:", strlen("data:")) != 0)
        json_array_append_new(
            references, json_pack("{ss si ss*}", "target", target, "role", role, "name", name));
    free(name);
    free(target);
}

/* Each candidate is a URL, then perhaps a size, then a comma. */
static void add_candidates(json_t *references, const char *set)
{
    while (set && *(set += strspn(set, SPACES ","))) {
        size_t length = strcspn(set, SPACES);
        bool has_size = set[length - 1] != ',';
        add(references, set, length - !has_size, OW_REFERENCE_SHOWN);
        set += length;
        set += has_size ? strcspn(set, ",") : 0;
    }
}

static void add_those_of(json_t *references, const GumboNode *element)
{
    static const struct {
        GumboTag tag;
        enum ow_reference_role role;
        const char *attribute;
    } places[] = {
        {GUMBO_TAG_IMG, OW_REFERENCE_SHOWN, "src"},
        {GUMBO_TAG_IMG, OW_REFERENCE_SHOWN, "data-src"},
        {GUMBO_TAG_IMAGE, OW_REFERENCE_SHOWN, "href"},
        {GUMBO_TAG_SOURCE, OW_REFERENCE_SHOWN, "src"},
        {GUMBO_TAG_VIDEO, OW_REFERENCE_SHOWN, "src"},
        {GUMBO_TAG_VIDEO, OW_REFERENCE_SHOWN, "poster"},
        {GUMBO_TAG_AUDIO, OW_REFERENCE_SHOWN, "src"},
        {GUMBO_TAG_TRACK, OW_REFERENCE_SHOWN, "src"},
        {GUMBO_TAG_IFRAME, OW_REFERENCE_EMBEDDED, "src"},
        {GUMBO_TAG_IFRAME, OW_REFERENCE_EMBEDDED, "data-src"},
        {GUMBO_TAG_EMBED, OW_REFERENCE_EMBEDDED, "src"},
        {GUMBO_TAG_OBJECT, OW_REFERENCE_EMBEDDED, "data"},
        {GUMBO_TAG_SCRIPT, OW_REFERENCE_EMBEDDED, "src"},
        {GUMBO_TAG_A, OW_REFERENCE_LINKED, "href"},
    };
    for (size_t i = 0; i < OW_COUNT(places); i++) {
        const char *target = element->v.element.tag == places[i].tag
                                 ? ow_html_attribute(element, places[i].attribute)
                                 : NULL;
        if (target)
            add(references, target, strlen(target), places[i].role);
    }
    add_candidates(references, ow_html_attribute(element, "srcset"));
    add_candidates(references, ow_html_attribute(element, "data-srcset"));
}

json_t *ow_page_references(const struct ow_page *page)
{
    json_t *references = json_array();
    for (const GumboNode *node = page ? page->root : NULL; node;
         node = ow_html_next(node, page->root))
        if (node->type == GUMBO_NODE_ELEMENT)
            add_those_of(references, node);
    return references;
}

/* Its arguments that look like media files. Those of Hugo's own `figure` certainly are. */
static void add_arguments(json_t *references, const char *shortcode, size_t length)
{
    const char *name = shortcode + 3 + strspn(shortcode + 3, SPACES);
    enum ow_reference_role role =
        ow_starts_with(name, "figure ") ? OW_REFERENCE_SHOWN : OW_REFERENCE_MENTIONED;
    char *arguments = ow_must(strndup(name, length - 3 - (size_t)(name - shortcode)));
    for (char *at = arguments; *(at += strspn(at, SPACES "="));) {
        bool is_quoted = *at == '"';
        at += is_quoted;
        size_t size = strcspn(at, is_quoted ? "\"" : SPACES "=");
        char *value = ow_must(strndup(at, size));
        if (ow_media_type(value))
            add(references, value, size, strchr(value, ' ') ? OW_REFERENCE_MENTIONED : role);
        free(value);
        at += size + (at[size] != '\0');
    }
    free(arguments);
}

json_t *ow_references_of(const char *markdown)
{
    struct ow_foreigners foreigners = ow_foreign_syntax(markdown);
    char *masked = ow_mask_shortcodes(markdown, &foreigners);
    char *html = ow_markdown_to_html(masked, strlen(masked));
    struct ow_page *page = ow_page_parse(html, strlen(html), "");
    json_t *references = ow_page_references(page);
    for (size_t i = 0; i < foreigners.count; i++) {
        const struct ow_foreign *item = &foreigners.items[i];
        if (item->kind == OW_FOREIGN_SHORTCODE && item->is_in_prose)
            add_arguments(references, markdown + item->offset, item->length);
    }
    ow_page_free(page);
    free(html);
    free(masked);
    free(foreigners.items);
    return references;
}

bool ow_may_have_media(const char *markdown)
{
    return ow_has_media_ending(markdown) || strstr(markdown, "![") || strcasestr(markdown, "src");
}

/* Whether these bytes of source are one way to write `name`. */
static bool spells(const char *start, const char *end, const char *name)
{
    struct ow_text plain = {0};
    for (const char *at = start; at < end; at++) {
        if (*at == '\\' && ispunct((unsigned char)at[1]))
            at++;
        ow_text_add_bytes(&plain, at, 1);
        at += ow_starts_with(at, "&amp;") ? strlen("amp;") : 0;
    }
    char *own = ow_reference_name(ow_text_string(&plain));
    bool is_it = ow_same(own, name);
    free(own);
    ow_text_free(&plain);
    return is_it;
}

/* Where the target starts that has its file's ending at `dot`; NULL if it cannot be told. */
static const char *find_start(const char *markdown, const char *dot, const char *name)
{
    const char *end = dot + ow_media_ending_length(dot);
    size_t most = SPELLING_BYTES_MAX * strlen(name);
    for (const char *start = dot; start > markdown && (size_t)(dot - start) <= most; start--)
        if (strchr("(<\"'=,:" SPACES, start[-1]) && spells(start, end, name))
            return start;
    return NULL;
}

/* A new object: the offset of each target's ending, as text, to the target's name. */
static json_t *locate(const char *markdown)
{
    struct ow_marks marks = ow_marks_of(markdown);
    for (const char *dot = markdown; (dot = strchr(dot, '.')); dot++) {
        size_t length = ow_media_ending_length(dot);
        if (length > 0 && dot[length] != ']') /* A link's label must stay as it is. */
            ow_marks_put(&marks, (size_t)(dot - markdown));
    }
    char *marked = ow_marks_take(&marks);
    json_t *references = ow_references_of(marked);
    json_t *places = json_object();
    for (size_t i = 0; i < json_array_size(references); i++) {
        const char *name = ow_json_text(json_array_get(references, i), "name");
        struct ow_text plain = {0};
        size_t offset = 0;
        for (const char *at = name; at && *at; at++) {
            if (ow_marks_read(&marks, at, &offset))
                at = strchr(at + 1, 'z');
            else
                ow_text_add_bytes(&plain, at, 1);
        }
        char *key = ow_format("%zu", offset);
        if (offset > 0)
            ow_json_set_text(places, key, plain.bytes);
        free(key);
        ow_text_free(&plain);
    }
    json_decref(references);
    free(marked);
    return places;
}

/* The name of the reference whose file's ending is at `dot`, or NULL. */
static const char *name_at(const json_t *places, const char *markdown, const char *dot)
{
    if (ow_media_ending_length(dot) == 0)
        return NULL;
    char *key = ow_format("%zu", (size_t)(dot - markdown));
    const char *name = ow_json_text(places, key);
    free(key);
    return name;
}

json_t *ow_reference_lines(const char *markdown)
{
    json_t *places = locate(markdown);
    json_t *lines = json_object();
    json_int_t line = 1;
    for (const char *at = markdown; *at; line += *at++ == '\n') {
        const char *name = name_at(places, markdown, at);
        if (name && !json_object_get(lines, name))
            json_object_set_new(lines, name, json_integer(line));
    }
    json_decref(places);
    return lines;
}

/* So written, it ends neither a link's target nor an attribute nor a candidate of a srcset. */
static void add_target(struct ow_text *out, const char *target)
{
    for (; *target; target++) {
        if (strchr(":/?#@$&+=%;", *target))
            ow_text_add_bytes(out, target, 1);
        else
            ow_text_add_percent_encoded(out, target, 1);
    }
}

char *ow_references_rewrite(const char *markdown, const json_t *targets)
{
    if (json_object_size(targets) == 0)
        return ow_copy(markdown);
    json_t *places = locate(markdown);
    struct ow_text out = {0};
    const char *rest = markdown;
    for (const char *dot = markdown; (dot = strchr(dot, '.')); dot++) {
        const char *name = name_at(places, markdown, dot);
        const char *target = ow_json_text(targets, name);
        const char *start = target ? find_start(rest, dot, name) : NULL;
        if (start) {
            ow_text_add_bytes(&out, rest, (size_t)(start - rest));
            add_target(&out, target);
            rest = dot + ow_media_ending_length(dot);
        }
    }
    ow_text_add(&out, rest);
    json_decref(places);
    return ow_text_take(&out);
}
