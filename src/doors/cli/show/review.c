#include "doors/cli/show/review.h"

#include <string.h>
#include <utf8proc.h>

#include "base/json.h"
#include "base/json_write.h"
#include "doors/cli/show/advice.h"
#include "doors/cli/show/record.h"

enum { LABEL_COLUMNS = 10, CONTEXT_LINES = 2, PIECE_BYTES = 4096 };

/* A reviewer must see what reorders or hides text. The joiners are part of words and emoji. */
static bool is_invisible(utf8proc_int32_t character)
{
    utf8proc_category_t category = utf8proc_category(character);
    return category == UTF8PROC_CATEGORY_CC || category == UTF8PROC_CATEGORY_ZL ||
           category == UTF8PROC_CATEGORY_ZP ||
           (category == UTF8PROC_CATEGORY_CF && character != 0x200C && character != 0x200D);
}

/* Ends the line. It is printed in pieces, since ow_print() would cut a long one short. */
static void print_visibly(const struct ow_terminal *out, enum ow_style style, const char *bytes,
                          size_t length)
{
    struct ow_text piece = {0};
    for (size_t at = 0; at < length;) {
        utf8proc_int32_t character = 0;
        utf8proc_ssize_t width = utf8proc_iterate((const utf8proc_uint8_t *)bytes + at,
                                                  (utf8proc_ssize_t)(length - at), &character);
        if (character == '\t')
            ow_text_add(&piece, "⇥");
        else if (width <= 0 || is_invisible(character))
            ow_text_printf(&piece, "<U+%04X>", (unsigned)character);
        else
            ow_text_add_bytes(&piece, bytes + at, (size_t)width);
        at += width > 0 ? (size_t)width : 1;
        if (piece.length >= PIECE_BYTES || at == length) {
            ow_print(out, style, "%s", piece.bytes);
            ow_text_free(&piece);
        }
    }
    ow_print_break(out);
}

static const char *line_end(const char *line, const char *end)
{
    const char *newline = memchr(line, '\n', (size_t)(end - line));
    return newline ? newline : end;
}

/* Each line stands behind `margin`, so that no content can pass for onceward's own words. Of more
 * than twice `edge` lines, only that many at each end are shown. */
static void print_lines(const struct ow_terminal *out, enum ow_style style, const char *margin,
                        const json_t *string, size_t edge)
{
    const char *start = json_string_value(string);
    if (!start)
        return;
    const char *end = start + json_string_length(string);
    size_t count = 0;
    for (const char *line = start; line < end; line = line_end(line, end) + 1)
        count++;
    size_t index = 0;
    for (const char *line = start; line < end; line = line_end(line, end) + 1, index++) {
        if (index < edge || count - index <= edge || count == 2 * edge + 1) {
            ow_print(out, style == OW_PLAIN ? OW_FAINT : style, "    %s ", margin);
            print_visibly(out, style, line, (size_t)(line_end(line, end) - line));
        } else if (index == edge) {
            ow_print_line(out, OW_FAINT, "    … %zu lines are the same", count - 2 * edge);
        }
    }
}

static void print_field(const struct ow_terminal *out, const char *label, const char *value)
{
    if (!*value)
        return;
    ow_print(out, OW_FAINT, "  %-*s", LABEL_COLUMNS, label);
    print_visibly(out, OW_PLAIN, value, strlen(value));
}

static void print_json(const struct ow_terminal *out, const char *margin, const json_t *value)
{
    char *text = ow_json_write(value);
    ow_print(out, OW_FAINT, "    %s ", margin);
    print_visibly(out, OW_PLAIN, text, strlen(text));
    free(text);
}

static void print_name(const struct ow_terminal *out, const char *name)
{
    ow_print(out, OW_PLAIN, "  ");
    print_visibly(out, OW_COMMAND, name, strlen(name));
}

static void show_identity(const struct ow_terminal *out, const json_t *review)
{
    const json_t *record = json_object_get(review, "operation");
    enum ow_style style = ow_style_of_record(record);
    ow_print_mark(out, style);
    ow_print(out, style, "%s", ow_shown(record, "state"));
    ow_print_line(out, OW_STRONG, "  %s", ow_shown(record, "id"));
    ow_print(out, OW_PLAIN, "  ");
    ow_print_wrapped(out, OW_PLAIN, 2, ow_shown(record, "summary"));
    ow_print_break(out);
    char *action = ow_format("%s.%s", ow_shown(record, "destination"), ow_shown(record, "intent"));
    print_field(out, "action", action);
    free(action);
    print_field(out, "target", ow_shown(review, "target"));
    print_field(out, "subject", ow_shown(record, "subject"));
    print_field(out, "caller", ow_shown(record, "caller"));
    print_field(out, "version", ow_shown(record, "version"));
}

static void show_content(const struct ow_terminal *out, json_t *content)
{
    ow_print_heading(out, content ? "Content" : "Its content is not kept.");
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (content, name, value) {
        print_name(out, name);
        if (json_string_length(value) > 0)
            print_lines(out, OW_PLAIN, "│", value, SIZE_MAX);
        else
            print_json(out, "=", value);
    }
}

static void show_route(const struct ow_terminal *out, const json_t *step, size_t index)
{
    const json_t *route = json_array_get(json_object_get(step, "routes"), index);
    ow_print(out, OW_COMMAND, "  %s", ow_shown(step, "name"));
    ow_print_line(out, OW_PLAIN, "%s over %s (%s)%s", index > 0 ? ", or else" : "",
                  ow_shown(route, "name"), ow_shown(route, "transport"),
                  json_is_true(json_object_get(step, "applied")) ? ": done" : "");
    const json_t *before = json_object_get(route, "before");
    for (size_t i = 0; i < json_array_size(before); i++)
        if (json_object_get(json_array_get(before, i), "request"))
            print_json(out, "may first", json_object_get(json_array_get(before, i), "request"));
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (json_object_get(route, "request"), name, value)
        print_json(out, name, value);
}

static void show_plan(const struct ow_terminal *out, const json_t *plan)
{
    const json_t *steps = json_object_get(plan, "steps");
    if (!steps)
        return;
    ow_print_heading(out, json_is_true(json_object_get(plan, "has_changed"))
                              ? "Requests, by a plan that has changed since it was accepted"
                              : "Requests");
    for (size_t i = 0; i < json_array_size(steps); i++) {
        const json_t *step = json_array_get(steps, i);
        for (size_t j = 0; j < json_array_size(json_object_get(step, "routes")); j++)
            show_route(out, step, j);
    }
}

static void show_run(const struct ow_terminal *out, const json_t *run)
{
    const json_t *text = json_object_get(run, "text");
    if (ow_same(ow_shown(run, "change"), "added"))
        print_lines(out, OW_GOOD, "+", text, SIZE_MAX);
    else if (ow_same(ow_shown(run, "change"), "removed"))
        print_lines(out, OW_BAD, "-", text, SIZE_MAX);
    else
        print_lines(out, OW_FAINT, " ", text, CONTEXT_LINES);
}

void ow_show_runs(const struct ow_terminal *out, const json_t *runs)
{
    for (size_t i = 0; i < json_array_size(runs); i++)
        show_run(out, json_array_get(runs, i));
}

void ow_show_difference(const struct ow_terminal *out, const json_t *previous)
{
    if (!previous) {
        ow_print_heading(out, "No earlier version was published.");
        return;
    }
    const json_t *fields = json_object_get(previous, "difference");
    ow_print_break(out);
    ow_print(out, OW_STRONG, "Difference from %s", ow_shown(previous, "id"));
    ow_print_line(out, OW_FAINT, ", the last published (%s)", ow_shown(previous, "version"));
    if (json_array_size(fields) == 0)
        ow_print_line(out, OW_PLAIN, fields ? "  None." : "  Not known: a content is not kept.");
    for (size_t i = 0; i < json_array_size(fields); i++) {
        print_name(out, ow_shown(json_array_get(fields, i), "field"));
        ow_show_runs(out, json_object_get(json_array_get(fields, i), "runs"));
    }
}

static void show_rejections(const struct ow_terminal *out, const json_t *rejections)
{
    for (size_t i = 0; i < json_array_size(rejections); i++) {
        const json_t *each = json_array_get(rejections, i);
        const char *note = ow_json_text(each, "note");
        char *line = ow_format("%s rejected this content as %s, at %s%s%s", ow_shown(each, "by"),
                               ow_shown(each, "id"), ow_shown(each, "at"), note ? ": " : ".",
                               note ? note : "");
        ow_print_break(out);
        ow_print_marked(out, OW_WARNING, line);
        free(line);
    }
}

/* An approval that is copied from a review binds what that review showed. */
static void bind_approval(json_t *review, json_t *record)
{
    const char *next = ow_shown(record, "next");
    const char *version = strstr(next, " --version ");
    if (version && json_object_get(review, "previous"))
        json_object_set_new(
            record, "next",
            json_sprintf("%.*s --revision %" JSON_INTEGER_FORMAT "%s", (int)(version - next), next,
                         json_integer_value(json_object_get(review, "revision")), version));
}

static const char *after_advice_to_review(const char *advice)
{
    const char *command = strstr(advice, ": onceward review ");
    const char *newline = command ? strchr(command, '\n') : NULL;
    return newline ? newline + 1 : advice;
}

void ow_show_review(const struct ow_cli *cli, json_t *review)
{
    json_t *record = json_object_get(review, "operation");
    const struct ow_terminal *out = &cli->out;
    bind_approval(review, record);
    ow_advice_adapt_member(cli, record, "next");
    if (cli->wants_json) {
        ow_print_json(out, review);
        return;
    }
    show_identity(out, review);
    json_t *content = json_object_get(review, "content");
    show_content(out, json_is_object(content) ? content : NULL);
    show_plan(out, json_object_get(review, "plan"));
    if (*ow_shown(record, "subject"))
        ow_show_difference(out, json_object_get(review, "previous"));
    show_rejections(out, json_object_get(review, "rejections"));
    ow_print_break(out);
    ow_print_mark(out, OW_COMMAND);
    ow_show_advice(out, 2, after_advice_to_review(ow_shown(record, "next")));
}
