#include "article/task.h"

#include <stdio.h>

#include "article/checks/gone.h"
#include "article/checks/round.h"
#include "article/checks/stored.h"
#include "article/inspection/inspection.h"
#include "article/markdown/markdown.h"
#include "article/markdown/references.h"
#include "article/preview/page.h"
#include "article/url.h"
#include "base/error.h"
#include "base/json.h"
#include "base/json_write.h"
#include "base/limits.h"
#include "base/url.h"
#include "base/words.h"

#define DEFAULT_TIMEOUT_MS (30 * OW_SECOND_MS)

static json_t *refuse(const char *reason)
{
    return json_pack("{s:s}", "error", reason);
}

/* The text at `key`, whole: a NUL becomes U+FFFD, as it does in Markdown and HTML. */
static char *whole_text(const json_t *task, const char *key)
{
    const json_t *value = json_object_get(task, key);
    struct ow_text text = {0};
    for (size_t at = 0; at < json_string_length(value); at++) {
        const char *byte = json_string_value(value) + at;
        if (*byte)
            ow_text_add_bytes(&text, byte, 1);
        else
            ow_text_add(&text, "\uFFFD");
    }
    return ow_text_take(&text);
}

static bool is_absent_or_texts(const json_t *list)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        if (!json_is_string(json_array_get(list, i)))
            return false;
    return !list || json_is_null(list) || json_is_array(list);
}

static const char *text_or(const json_t *task, const char *key, const char *by_default)
{
    const char *given = ow_json_text(task, key);
    return given && *given ? given : by_default;
}

static const char *origin_in(const json_t *task)
{
    return text_or(task, "origin", ow_json_text(task, "url"));
}

static enum ow_code validate(const json_t *task, struct ow_error *err)
{
    static const char *const texts[] = {"title", "url"};
    static const char *const lists[] = {"previous", "ignore", "skip"};
    for (size_t i = 0; i < OW_COUNT(texts); i++)
        if (!ow_json_text(task, texts[i]))
            return ow_fail(err, OW_INVALID, "the article has no `%s` text", texts[i]);
    if (!ow_is_web_address(origin_in(task)))
        return ow_fail(err, OW_INVALID, "the page's URL must start with https:// or http://");
    for (size_t i = 0; i < OW_COUNT(lists); i++)
        if (!is_absent_or_texts(json_object_get(task, lists[i])))
            return ow_fail(err, OW_INVALID, "`%s` must be a list of texts", lists[i]);
    const json_t *skip = json_object_get(task, "skip");
    for (size_t i = 0; i < json_array_size(skip); i++) {
        const char *name = json_string_value(json_array_get(skip, i));
        if (ow_word_index(ow_check_names, name) >= 0)
            continue;
        struct ow_text hint = {0};
        ow_text_add_suggestion(&hint, ow_check_names, name);
        ow_fail(err, OW_INVALID, "there is no check \"%s\" to skip; %s", name, hint.bytes);
        ow_text_free(&hint);
        return OW_INVALID;
    }
    return OW_OK;
}

static size_t amount(const json_t *task, const char *key, size_t by_default)
{
    json_int_t given = json_integer_value(json_object_get(task, key));
    return given > 0 ? (size_t)given : by_default;
}

static struct ow_reader reader_for(const json_t *task, const char *origin)
{
    return (struct ow_reader){
        .origin = origin,
        .ca_file = text_or(task, "ca_file", NULL),
        .timeout_ms = (int64_t)amount(task, "timeout_ms", DEFAULT_TIMEOUT_MS),
        .answer_bytes = amount(task, "answer_bytes", OW_DEFAULT_LIMITS.answer_bytes),
        .header_bytes = amount(task, "header_bytes", OW_DEFAULT_LIMITS.header_bytes)};
}

static json_t *check(const json_t *task)
{
    struct ow_error err;
    if (validate(task, &err) != OW_OK)
        return refuse(err.message);

    char *origin = ow_url_resolve(NULL, origin_in(task));
    char *url = ow_url_resolve(origin, ow_json_text(task, "url"));
    char *listing = ow_url_resolve(origin, text_or(task, "listing", "/"));
    char *title = whole_text(task, "title");
    char *markdown = whole_text(task, "markdown");
    struct ow_expected expected = {.title = title,
                                   .markdown = markdown,
                                   .url = url,
                                   .previous = json_object_get(task, "previous"),
                                   .ignore = json_object_get(task, "ignore"),
                                   .canonical = ow_json_text(task, "canonical"),
                                   .cover = ow_json_text(task, "cover"),
                                   .files = json_object_get(task, "files"),
                                   .previous_files = json_object_get(task, "previous_files")};
    const struct ow_reader reader = reader_for(task, origin);
    const json_t *skip = json_object_get(task, "skip");
    json_t *answer = json_is_true(json_object_get(task, "is_gone"))
                         ? ow_check_gone(url, title, &reader, listing, skip)
                         : ow_check_round(&expected, &reader, listing, skip);
    if (ow_json_text(task, "stored"))
        json_object_set_new(answer, "difference",
                            ow_stored_difference(ow_json_text(task, "stored"), markdown, url));
    free(origin);
    free(url);
    free(listing);
    free(title);
    free(markdown);
    return answer;
}

static json_t *inspect(const json_t *task)
{
    const struct ow_reader reader = reader_for(task, ow_json_text(task, "origin"));
    return ow_inspect(task, reader.origin ? &reader : NULL);
}

static json_t *render(const json_t *task)
{
    char *markdown =
        ow_references_rewrite(ow_json_text(task, "markdown"), json_object_get(task, "targets"));
    char *html =
        json_is_true(json_object_get(task, "wants_html")) ? ow_markdown_to_body(markdown) : NULL;
    json_t *answer = json_pack("{ss ss*}", "markdown", markdown, "html", html);
    free(html);
    free(markdown);
    return answer;
}

static json_t *perform(const json_t *task)
{
    static const char *const names[] = {"inspect", "render", "check", "preview", NULL};
    static json_t *(*const tasks[])(const json_t *) = {inspect, render, check, ow_preview};
    int index = ow_word_index(names, ow_json_text(task, "task"));
    if (index < 0)
        return refuse("a task is a JSON object whose `task` is \"inspect\", \"render\", \"check\" "
                      "or \"preview\"");
    return ow_json_text(task, "markdown") ? tasks[index](task)
                                          : refuse("the article has no `markdown` text");
}

int ow_task_main(void)
{
    ow_limit_parsers();
    json_t *task = json_loadf(stdin, JSON_ALLOW_NUL, NULL);
    json_t *answer = perform(task);
    char *line = ow_json_write(answer);
    bool written = puts(line) >= 0 && fflush(stdout) == 0;
    free(line);
    json_decref(answer);
    json_decref(task);
    return written ? EXIT_SUCCESS : EXIT_FAILURE;
}

void ow_task_add_reader(json_t *task, const struct ow_call *call, const struct ow_limits *limits)
{
    json_object_update_new(task, json_pack("{ss* sI sI sI}", "ca_file", call->ca_file, "timeout_ms",
                                           (json_int_t)call->timeout_ms, "answer_bytes",
                                           (json_int_t)limits->answer_bytes, "header_bytes",
                                           (json_int_t)limits->header_bytes));
}
