#include "article/source/source.h"

#include <string.h>

#include "article/markdown/markdown.h"
#include "article/source/front_matter.h"
#include "base/file.h"
#include "base/json.h"

#define BLANKS " \t"
#define TITLE_BYTES_MAX 2000 /* This also bounds what the Markdown parser is given here. */

/* The start of a line in the file's text. */
struct place {
    const char *at;
    size_t line;
};

struct reader {
    const char *path;
    struct place next;
    struct ow_error *err;
};

static void advance(struct place *place)
{
    place->at += strcspn(place->at, "\n");
    place->at += *place->at == '\n';
    place->line++;
}

/* Whether the line has nothing but these characters. */
static bool has_only(const char *line, const char *characters)
{
    return strchr("\n", line[strspn(line, characters)]) != NULL;
}

static void skip_blank_lines(struct place *place)
{
    while (*place->at && has_only(place->at, BLANKS))
        advance(place);
}

static char *take_text(json_t *meta, const char *key)
{
    char *text = ow_copy(ow_json_text(meta, key));
    json_object_del(meta, key);
    return text;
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

/* Passes a first line that only says the title, as a heading or as a paragraph of its own. */
static void skip_repeated_title(struct reader *reader, const char *title)
{
    struct reader after = *reader;
    char *words = take_heading(&after);
    if (!words) {
        words = ow_must(strndup(after.next.at, strcspn(after.next.at, "\n")));
        advance(&after.next);
        bool is_underlined =
            *after.next.at && strchr("=-", *after.next.at) && has_only(after.next.at, "=-" BLANKS);
        if (is_underlined)
            advance(&after.next);
        else if (!has_only(after.next.at, BLANKS))
            *words = '\0';
    }
    skip_blank_lines(&after.next);
    if (make_one_line(words) && ow_same(words, title) && *after.next.at)
        *reader = after;
    free(words);
}

static enum ow_code read_title(struct reader *reader, const char *given, struct ow_source *out)
{
    size_t line = ow_key_line(out->lines, "title");
    out->title = take_text(out->meta, "title");
    skip_blank_lines(&reader->next);
    if (given) {
        free(out->title);
        out->title = ow_copy(given);
    } else if (!out->title) {
        line = reader->next.line;
        out->title = take_heading(reader);
        json_object_set_new(out->lines, "title", json_integer((json_int_t)line));
    }
    const char *fault = title_fault(out->title);
    if (fault && given)
        return ow_fail(reader->err, OW_INVALID, "the title given for %s %s", reader->path, fault);
    if (fault)
        return ow_fail(reader->err, OW_INVALID, "%s:%zu: the title %s", reader->path, line, fault);
    if (given)
        skip_repeated_title(reader, out->title);
    return OW_OK;
}

static void read_body(struct reader *reader, struct ow_source *out)
{
    skip_blank_lines(&reader->next);
    out->body_line = reader->next.line;
    const char *body = reader->next.at;
    size_t length = strlen(body);
    while (length > 0 && strchr(BLANKS "\n", body[length - 1]))
        length--;

    struct ow_text markdown = {0};
    ow_text_add_bytes(&markdown, body, length + strcspn(body + length, "\n"));
    ow_text_add(&markdown, length > 0 ? "\n" : "");
    out->markdown = ow_text_take(&markdown);
}

static enum ow_code parse(const char *text, const char *name, const char *title,
                          struct ow_source *out, struct ow_error *err)
{
    struct ow_front_matter front;
    enum ow_code code = ow_front_matter_read(text, name, &front, err);
    struct reader reader = {.path = name, .next = {front.rest, front.rest_line}, .err = err};
    *out = (struct ow_source){.meta = json_incref(front.fields), .lines = json_incref(front.lines)};
    ow_front_matter_free(&front);
    if (code != OW_OK || read_title(&reader, title, out) != OW_OK) {
        ow_source_free(out);
        return err->code;
    }
    out->slug = take_text(out->meta, "slug");
    read_body(&reader, out);
    return OW_OK;
}

enum ow_code ow_source_read(const char *path, const char *title, size_t bytes_max,
                            struct ow_source *out, struct ow_error *err)
{
    struct ow_text text = {0};
    *out = (struct ow_source){0};
    enum ow_code code = ow_file_read_text(path, bytes_max, &text, err);
    if (code == OW_OK)
        code = parse(ow_text_string(&text), path, title, out, err);
    ow_text_free(&text);
    return code;
}

void ow_source_free(struct ow_source *source)
{
    free(source->title);
    free(source->slug);
    free(source->markdown);
    json_decref(source->meta);
    json_decref(source->lines);
    *source = (struct ow_source){0};
}
