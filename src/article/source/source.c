#include "article/source/source.h"

#include <string.h>
#include <strings.h>

#include "article/markdown/markdown.h"
#include "base/file.h"
#include "base/json.h"
#include "base/json_write.h"
#include "config/yaml.h"

#define BLANKS " \t"
#define TITLE_BYTES_MAX 2000 /* This also bounds what the Markdown parser is given here. */
#define FRONT_MATTER_BYTES_MAX ((size_t)1 << 20)

/* The start of a line in the file's text. */
struct place {
    const char *at;
    size_t line;
};

struct reader {
    const char *path;
    struct place next;
    struct place front; /* The front matter's first line, up to `front_end`. */
    const char *front_end;
    struct ow_error *err;
};

static void advance(struct place *place)
{
    place->at += strcspn(place->at, "\n");
    place->at += *place->at == '\n';
    place->line++;
}

/* Whether the line holds `words`, and only blanks after them. */
static bool line_is(const char *line, const char *words)
{
    if (!ow_starts_with(line, words))
        return false;
    line += strlen(words);
    line += strspn(line, BLANKS);
    return *line == '\n' || !*line;
}

static void skip_blank_lines(struct place *place)
{
    while (*place->at && line_is(place->at, ""))
        advance(place);
}

/* Other keys keep their case, because a site's theme may tell `pubDate` from `pubdate`. */
static const char *usual_spelling(const char *key)
{
    static const char *const known[] = {"title",      "slug",    "date",   "description",
                                        "summary",    "excerpt", "author", "tags",
                                        "categories", "draft",   "lang"};
    for (size_t i = 0; i < OW_COUNT(known); i++)
        if (strcasecmp(key, known[i]) == 0)
            return known[i];
    return key;
}

/* Just after the colon of a top-level key. Unusual YAML, such as a quoted key, gives NULL and the
 * front matter's first line. */
static struct place find_key(const struct reader *reader, const char *key)
{
    for (struct place place = reader->front; place.at != reader->front_end; advance(&place)) {
        if (strncasecmp(place.at, key, strlen(key)) != 0)
            continue;
        const char *colon = place.at + strlen(key) + strspn(place.at + strlen(key), BLANKS);
        if (*colon == ':')
            return (struct place){colon + 1, place.line};
    }
    return (struct place){NULL, reader->front.line};
}

static enum ow_code keep_keys(struct reader *reader, json_t *front, json_t *meta)
{
    if (front && !json_is_object(front) && !json_is_null(front))
        return ow_fail(reader->err, OW_INVALID,
                       "%s:%zu: the front matter must be lines such as `title: My title`",
                       reader->path, reader->front.line);
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (front, key, value) {
        const char *usual = usual_spelling(key);
        if (json_object_get(meta, usual))
            return ow_fail(reader->err, OW_INVALID, "%s:%zu: the front matter has `%s` twice",
                           reader->path, find_key(reader, usual).line, usual);
        json_object_set(meta, usual, value);
    }
    return OW_OK;
}

static enum ow_code read_front_matter(struct reader *reader, json_t *meta)
{
    skip_blank_lines(&reader->next);
    size_t opening = reader->next.line;
    if (line_is(reader->next.at, "+++"))
        return ow_fail(reader->err, OW_INVALID,
                       "%s:%zu: front matter between +++ lines is TOML, which is not read; write "
                       "it as YAML (`title: My title`) between --- lines",
                       reader->path, opening);
    if (!line_is(reader->next.at, "---"))
        return OW_OK;

    advance(&reader->next);
    reader->front = reader->next;
    for (; !line_is(reader->next.at, "---") && !line_is(reader->next.at, "...");
         advance(&reader->next))
        if (!*reader->next.at)
            return ow_fail(reader->err, OW_INVALID,
                           "%s:%zu: this front matter is never closed; end it with a line of ---",
                           reader->path, opening);
    reader->front_end = reader->next.at;
    advance(&reader->next);

    size_t length = (size_t)(reader->front_end - reader->front.at);
    if (length > FRONT_MATTER_BYTES_MAX)
        return ow_fail(reader->err, OW_TOO_LARGE,
                       "%s:%zu: the front matter is larger than the limit of %zu bytes",
                       reader->path, opening, FRONT_MATTER_BYTES_MAX);
    json_t *front = NULL;
    enum ow_code code = ow_yaml_to_json(reader->front.at, length, reader->path, reader->front.line,
                                        &front, reader->err);
    if (code == OW_OK)
        code = keep_keys(reader, front, meta);
    json_decref(front);
    return code;
}

/* Takes `key` out of `meta` as text, or as NULL if it is absent or empty. What YAML took for a
 * number or a truth value is spelled as it was typed, so that 1.10 and 007 survive. */
static enum ow_code take_text(const struct reader *reader, json_t *meta, const char *key,
                              char **out)
{
    json_t *value = json_object_get(meta, key);
    struct place place = find_key(reader, key);
    const char *typed = place.at ? place.at + strspn(place.at, BLANKS "\n") : NULL;
    const char *string = json_string_value(value);
    if (json_is_array(value) || json_is_object(value) ||
        (string && strlen(string) != json_string_length(value)))
        return ow_fail(reader->err, OW_INVALID, "%s:%zu: `%s` must be text; put it in quotes",
                       reader->path, place.line, key);
    if (string)
        *out = *string ? ow_copy(string) : NULL;
    else if (value && !json_is_null(value))
        *out = typed ? ow_must(strndup(typed, strcspn(typed, BLANKS "\n"))) : ow_json_write(value);
    json_object_del(meta, key);
    return OW_OK;
}

/* The words of a `# ` heading on the next line, which is then passed; NULL if there is none. */
static char *take_heading(struct reader *reader)
{
    size_t indent = strspn(reader->next.at, " ");
    const char *mark = reader->next.at + indent;
    if (indent > 3 || mark[0] != '#' || strspn(mark + 1, BLANKS) == 0)
        return NULL;
    char *line = ow_must(strndup(mark + 2, strcspn(mark + 2, "\n")));
    advance(&reader->next);
    if (strlen(line) > TITLE_BYTES_MAX)
        return line; /* To be refused, unparsed. */
    char *words = ow_markdown_to_text(line);
    free(line);
    return words;
}

/* Trims `title`, and makes one space of each run of white space. False at a control character. */
static bool make_one_line(char *title)
{
    size_t kept = 0;
    for (const char *at = title; *at; at++) {
        bool space = strchr(BLANKS "\r\n", *at) != NULL;
        if (!space && ((unsigned char)*at < ' ' || *at == '\x7F'))
            return false;
        if (!space)
            title[kept++] = *at;
        else if (kept > 0 && title[kept - 1] != ' ')
            title[kept++] = ' ';
    }
    title[kept - (kept > 0 && title[kept - 1] == ' ')] = '\0';
    return true;
}

static const char *title_fault(char *title)
{
    if (!title)
        return "is missing; start the file with a line such as `# My title`, or give --title";
    if (strlen(title) > TITLE_BYTES_MAX)
        return "is longer than 2000 bytes";
    if (ow_utf8_prefix(title, strlen(title)) != strlen(title))
        return "is not UTF-8";
    if (!make_one_line(title))
        return "has a control character";
    return *title ? NULL : "is empty";
}

static enum ow_code read_title(struct reader *reader, const char *given, struct ow_source *out)
{
    size_t line = find_key(reader, "title").line;
    if (given) {
        out->title = ow_copy(given);
        json_object_del(out->meta, "title");
    } else if (take_text(reader, out->meta, "title", &out->title) != OW_OK) {
        return reader->err->code;
    }
    if (!out->title) {
        skip_blank_lines(&reader->next);
        line = reader->next.line;
        out->title = take_heading(reader);
    }
    const char *fault = title_fault(out->title);
    if (fault && given)
        return ow_fail(reader->err, OW_INVALID, "the title given for %s %s", reader->path, fault);
    if (fault)
        return ow_fail(reader->err, OW_INVALID, "%s:%zu: the title %s", reader->path, line, fault);
    return OW_OK;
}

static void read_body(struct reader *reader, struct ow_source *out)
{
    out->body_line = reader->next.line;
    skip_blank_lines(&reader->next);
    const char *body = reader->next.at;
    size_t length = strlen(body);
    while (length > 0 && strchr(BLANKS "\n", body[length - 1]))
        length--;

    struct ow_text markdown = {0};
    ow_text_add_bytes(&markdown, body, length + strcspn(body + length, "\n"));
    ow_text_add(&markdown, length > 0 ? "\n" : "");
    out->markdown = ow_text_take(&markdown);
}

static enum ow_code take_apart(struct reader *reader, const char *title, struct ow_source *out)
{
    char *date = NULL;
    if (read_front_matter(reader, out->meta) != OW_OK || read_title(reader, title, out) != OW_OK ||
        take_text(reader, out->meta, "slug", &out->slug) != OW_OK ||
        take_text(reader, out->meta, "date", &date) != OW_OK)
        return reader->err->code;
    ow_json_set_text(out->meta, "date", date);
    free(date);
    out->slug_line = find_key(reader, "slug").line;
    out->date_line = find_key(reader, "date").line;
    read_body(reader, out);
    return OW_OK;
}

enum ow_code ow_source_read(const char *path, const char *title, size_t bytes_max,
                            struct ow_source *out, struct ow_error *err)
{
    *out = (struct ow_source){.meta = json_object()};
    struct ow_text text = {0};
    enum ow_code code = ow_file_read_text(path, bytes_max, &text, err);
    if (code == OW_OK) {
        struct reader reader = {.path = path, .next = {ow_text_string(&text), 1}, .err = err};
        code = take_apart(&reader, title, out);
    }
    if (code != OW_OK)
        ow_source_free(out);
    ow_text_free(&text);
    return code;
}

void ow_source_free(struct ow_source *source)
{
    free(source->title);
    free(source->slug);
    free(source->markdown);
    json_decref(source->meta);
    *source = (struct ow_source){0};
}
