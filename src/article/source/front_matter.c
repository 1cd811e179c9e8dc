#include "article/source/front_matter.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "article/markdown/marks.h"
#include "article/source/toml.h"
#include "base/json.h"
#include "base/json_write.h"
#include "config/node.h"
#include "config/yaml.h"

#define BLANKS " \t"
#define KEY_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"
#define FRONT_MATTER_BYTES_MAX ((size_t)1 << 20)

/* MISWRITTEN is front matter that cannot be read here, and must not be taken for text. */
enum format { NONE, YAML, TOML, JSON, MISWRITTEN };

struct reader {
    const char *name;
    enum format format;
    const char *start; /* Of the first line of fields, up to `end`. */
    const char *end;
    size_t first_line;
    json_t *values; /* Each key of `lines` to the offset, from `start`, of what follows its sign. */
    struct ow_front_matter *out;
    struct ow_error *err;
};

static const char *next_line(const char *at)
{
    at += strcspn(at, "\n");
    return at + (*at == '\n');
}

/* Whether the line holds `words`, and only blanks after them. */
static bool line_is(const char *line, const char *words)
{
    if (!ow_starts_with(line, words))
        return false;
    line += strlen(words);
    line += strspn(line, BLANKS "\r");
    return *line == '\n' || !*line;
}

static const char *skip_blank_lines(const char *at)
{
    while (*at && line_is(at, ""))
        at = next_line(at);
    return at;
}

/* Of the key that the line starts with, or 0. `*value` is then past its colon or equals sign. */
static size_t key_length(const char *line, const char **value)
{
    size_t length = strspn(line, KEY_CHARACTERS);
    const char *sign = line + length + strspn(line + length, "\"'" BLANKS);
    *value = sign + 1;
    return *sign && strchr(":=]", *sign) ? length : 0;
}

/* Hexo leaves out the first line of hyphens. Without its title, this would be a heading. */
static bool is_unopened_yaml(const char *line)
{
    const char *value = NULL;
    bool has_title = false;
    if (key_length(line, &value) == 0 || value[-1] != ':')
        return false;
    for (; !line_is(line, "") && !line_is(line, "---"); line = next_line(line))
        has_title = has_title || ow_starts_with(line, "title:") || ow_starts_with(line, "draft:");
    return has_title && line_is(line, "---");
}

/* Under a comment, or in a language that its first line names, as in ---js */
static bool is_miswritten(const char *line)
{
    const char *end = ow_starts_with(line, "<!--") ? strstr(line, "-->") : NULL;
    const char *value = NULL;
    if (!end)
        return ow_starts_with(line, "---") && islower((unsigned char)line[3]) &&
               line_is(line + 3 + strspn(line + 3, KEY_CHARACTERS), "");
    line = skip_blank_lines(next_line(end));
    return (line_is(line, "---") || line_is(line, "+++")) &&
           key_length(next_line(line), &value) > 0;
}

static enum format format_of(const char *line)
{
    if (line_is(line, "---") || is_unopened_yaml(line))
        return YAML;
    if (line_is(line, "+++"))
        return TOML;
    if (is_miswritten(line))
        return MISWRITTEN;
    if (*line != '{' || line[1 + strspn(line + 1, BLANKS "\r\n")] != '"')
        return NONE;
    return line_is(line, "{") || memmem(line, strcspn(line, "\n"), "\"title\"", strlen("\"title\""))
               ? JSON
               : NONE;
}

bool ow_starts_with_front_matter(const char *markdown)
{
    const char *line =
        skip_blank_lines(markdown + (ow_starts_with(markdown, "\uFEFF") ? strlen("\uFEFF") : 0));
    if (!line_is(line, "---"))
        return format_of(line) != NONE;
    /* After a rule and a blank line, "Note: ..." is more likely prose. */
    const char *first = next_line(line);
    bool follows_gap = line_is(first, "");
    while (*first == '#' || (*first && line_is(first, "")))
        first = next_line(first);
    const char *value = NULL;
    first += strspn(first, "\"'");
    bool is_field =
        key_length(first, &value) > 0 && value[-1] == ':' && isspace((unsigned char)*value);
    return is_field && strstr(first, "\n---") &&
           (!follows_gap || islower((unsigned char)*first) ||
            strncasecmp(first, "title:", strlen("title:")) == 0);
}

size_t ow_key_line(const json_t *lines, const char *key)
{
    char *lower = ow_lower_copy(key);
    json_int_t line = json_integer_value(json_object_get(lines, lower));
    free(lower);
    return line > 0 ? (size_t)line : 1;
}

/* The parsers keep no places, so the lines that start with a key are noted here. */
static void note_keys(struct reader *reader)
{
    size_t line = reader->first_line;
    for (const char *at = reader->start; at < reader->end; at = next_line(at), line++) {
        const char *key = at + (reader->format == YAML ? 0 : strspn(at, BLANKS "[\""));
        const char *value = NULL;
        char *typed = ow_must(strndup(key, key_length(key, &value)));
        char *lower = ow_lower_copy(typed);
        free(typed);
        if (*lower && !json_object_get(reader->out->lines, lower)) {
            json_object_set_new(reader->out->lines, lower, json_integer((json_int_t)line));
            json_object_set_new(reader->values, lower, json_integer(value - reader->start));
        }
        free(lower);
    }
}

static enum ow_code refuse(const struct reader *reader, const char *key, const char *fault)
{
    return ow_fail(reader->err, OW_INVALID, "%s:%zu: `%s` %s", reader->name,
                   ow_key_line(reader->out->lines, key), key, fault);
}

/* A key's value as it was typed, up to the end of the text; NULL if its line is not known. */
static const char *typed_value(const struct reader *reader, const char *key)
{
    const json_t *offset = json_object_get(reader->values, key);
    const char *at = reader->start + json_integer_value(offset);
    return offset ? at + strspn(at, BLANKS "\n") : NULL;
}

/* What was taken for a number or a truth value is spelled as it was typed, so that 1.10 and 007
 * survive. An empty field is dropped. */
static enum ow_code make_text(const struct reader *reader, const char *key)
{
    json_t *fields = reader->out->fields;
    const json_t *value = json_object_get(fields, key);
    const char *string = json_string_value(value);
    if (json_is_array(value) || json_is_object(value) || (string && !ow_c_string(value)))
        return refuse(reader, key, "must be text; put it in quotes");
    if (json_is_null(value) || ow_same(string, "")) {
        json_object_del(fields, key);
    } else if (value && !string) {
        const char *typed = typed_value(reader, key);
        char *text =
            typed ? ow_must(strndup(typed, strcspn(typed, BLANKS "\n,"))) : ow_json_write(value);
        ow_json_set_text(fields, key, text);
        free(text);
    }
    return OW_OK;
}

/* Only a title is refused for "# like this": elsewhere that is a comment, as in many templates. */
static enum ow_code check_uncut(const struct reader *reader, const char *key)
{
    const char *typed = reader->format == YAML ? typed_value(reader, key) : NULL;
    /* What starts a line is the next key, and this one is empty. */
    if (!typed || typed[-1] == '\n' || strchr("\"'|>[{", *typed))
        return OW_OK;
    const char *sign = memmem(typed - 1, strcspn(typed, "\n") + 1, " #", 2);
    if (!sign || (!ow_same(key, "title") && isspace((unsigned char)sign[2])))
        return OW_OK;
    return refuse(reader, key,
                  "would be cut at the #, which starts a comment in YAML; put it in quotes");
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

static enum ow_code keep_fields(struct reader *reader, json_t *parsed)
{
    static const char *const texts[] = {"title", "slug", "date"};
    static const char *const prose[] = {"title", "description", "summary", "excerpt"};
    if (!json_is_object(parsed) && !json_is_null(parsed))
        return ow_fail(reader->err, OW_INVALID,
                       "%s:%zu: the front matter must be lines such as `title: My title`",
                       reader->name, reader->first_line);
    if (ow_json_depth(parsed) > OW_YAML_DEPTH_MAX)
        return ow_fail(reader->err, OW_INVALID, "%s:%zu: the front matter is nested too deeply",
                       reader->name, reader->first_line);
    note_keys(reader);
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (parsed, key, value) {
        const char *usual = usual_spelling(key);
        if (json_object_get(reader->out->fields, usual))
            return ow_fail(reader->err, OW_INVALID, "%s:%zu: the front matter has `%s` twice",
                           reader->name, ow_key_line(reader->out->lines, usual), usual);
        json_object_set(reader->out->fields, usual, value);
    }
    for (size_t i = 0; i < OW_COUNT(prose); i++)
        if (check_uncut(reader, prose[i]) != OW_OK)
            return reader->err->code;
    for (size_t i = 0; i < OW_COUNT(texts); i++)
        if (make_text(reader, texts[i]) != OW_OK)
            return reader->err->code;
    return OW_OK;
}

static enum ow_code refuse_size(const struct reader *reader, size_t line)
{
    return ow_fail(reader->err, OW_TOO_LARGE,
                   "%s:%zu: the front matter is larger than the limit of %zu bytes", reader->name,
                   line, FRONT_MATTER_BYTES_MAX);
}

static enum ow_code parse_json(struct reader *reader, json_t **out)
{
    json_error_t error;
    size_t length = strnlen(reader->start, FRONT_MATTER_BYTES_MAX);
    *out =
        json_loadb(reader->start, length, JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES, &error);
    if (!*out && (size_t)error.position == FRONT_MATTER_BYTES_MAX)
        return refuse_size(reader, reader->first_line);
    if (!*out)
        return ow_fail(reader->err, OW_INVALID, "%s:%zu: the front matter is not valid JSON: %s",
                       reader->name, reader->first_line + (size_t)error.line - 1, error.text);
    reader->end = reader->start + error.position;
    reader->out->rest = line_is(reader->end, "") ? next_line(reader->end) : reader->end;
    return OW_OK;
}

static enum ow_code parse_yaml(const struct reader *reader, size_t length, json_t **out)
{
    struct ow_error *err = reader->err;
    enum ow_code code =
        ow_yaml_to_json(reader->start, length, reader->name, reader->first_line, out, err);
    if (code != OW_OK && strstr(err->message, "mapping values are not allowed"))
        return ow_fail(err, code, "%s; put a value that has a colon in quotes", err->message);
    return code;
}

static enum ow_code parse_fenced(struct reader *reader, json_t **out)
{
    const char *fence = reader->format == TOML ? "+++" : "---";
    size_t opening = reader->first_line;
    if (line_is(reader->start, fence)) {
        reader->first_line++;
        reader->start = next_line(reader->start);
    }
    reader->end = reader->start;
    for (; !line_is(reader->end, fence) && !(reader->format == YAML && line_is(reader->end, "..."));
         reader->end = next_line(reader->end))
        if (!*reader->end)
            return ow_fail(reader->err, OW_INVALID,
                           "%s:%zu: this front matter is never closed; end it with a line of %s",
                           reader->name, opening, fence);
    reader->out->rest = next_line(reader->end);
    size_t length = (size_t)(reader->end - reader->start);
    if (length > FRONT_MATTER_BYTES_MAX)
        return refuse_size(reader, opening);
    if (reader->format == YAML)
        return parse_yaml(reader, length, out);
    struct ow_toml_error error;
    *out = ow_toml_to_json(reader->start, length, &error);
    return *out ? OW_OK
                : ow_fail(reader->err, OW_INVALID, "%s:%zu: the front matter is not valid TOML: %s",
                          reader->name, opening + error.line, error.message);
}

enum ow_code ow_front_matter_read(const char *text, const char *name, struct ow_front_matter *out,
                                  struct ow_error *err)
{
    const char *start = skip_blank_lines(text);
    *out = (struct ow_front_matter){json_object(), json_object(), start, 0};
    struct reader reader = {.name = name,
                            .format = format_of(start),
                            .start = start,
                            .first_line = ow_line_at(text, (size_t)(start - text)),
                            .values = json_object(),
                            .out = out,
                            .err = err};
    json_t *parsed = NULL;
    enum ow_code code = OW_OK;
    if (reader.format == MISWRITTEN)
        code = ow_fail(err, OW_INVALID,
                       "%s:%zu: this front matter would be published as text. Start the article "
                       "with a line of --- alone, and write it as YAML",
                       name, reader.first_line);
    else if (reader.format != NONE)
        code = (reader.format == JSON ? parse_json : parse_fenced)(&reader, &parsed);
    if (code == OW_OK && parsed)
        code = keep_fields(&reader, parsed);
    out->rest_line = ow_line_at(text, (size_t)(out->rest - text));
    json_decref(parsed);
    json_decref(reader.values);
    return code;
}

void ow_front_matter_free(struct ow_front_matter *front)
{
    json_decref(front->fields);
    json_decref(front->lines);
}
