#include "config/template/placeholder.h"

#include <string.h>

size_t ow_placeholder_length(const char *text)
{
    const char *close = strstr(text, "}}");
    return close ? (size_t)(close + 2 - text) : strlen(text);
}

static const char *after_spaces(const char *text)
{
    return text + strspn(text, " ");
}

bool ow_placeholder_is(const char *written, const char *name)
{
    const char *inside = after_spaces(written + 2);
    return ow_starts_with(inside, name) && ow_same(after_spaces(inside + strlen(name)), "}}");
}

/* Takes what comes before the first of `stops`, less the spaces around it. */
static const char *take_name(struct ow_loader *loader, const char **rest, const char *stops)
{
    const char *start = after_spaces(*rest);
    size_t length = strcspn(start, stops);
    *rest = after_spaces(start + length);
    while (length && start[length - 1] == ' ')
        length--;
    return ow_keep_bytes(loader->memory, start, length);
}

static const struct ow_filter *find_filter(struct ow_loader *loader, const struct ow_node *at,
                                           const char *name)
{
    size_t count = 0;
    for (; ow_filters[count].name; count++)
        if (ow_same(ow_filters[count].name, name))
            return &ow_filters[count];
    const char **names = ow_keep_new(loader->memory, count + 1, sizeof *names);
    for (size_t i = 0; i < count; i++)
        names[i] = ow_filters[i].name;
    ow_refuse_word(loader, at, "filter", name, names);
    return NULL;
}

static bool take_argument(struct ow_loader *loader, const char **rest, struct ow_operand *out)
{
    const char *start = *rest;
    const char *end = *start == '\'' || *start == '"' ? strchr(start + 1, *start) : NULL;
    if (!end) {
        out->name = take_name(loader, rest, " ?|{}'\"");
        return *out->name;
    }
    out->text = ow_keep_bytes(loader->memory, start + 1, (size_t)(end - start - 1));
    *rest = after_spaces(end + 1);
    return true;
}

static struct ow_filter_use *take_filter(struct ow_loader *loader, const struct ow_node *at,
                                         const char **rest)
{
    struct ow_filter_use *use = ow_keep_new(loader->memory, 1, sizeof *use);
    use->filter = find_filter(loader, at, take_name(loader, rest, " ?|{}"));
    if (!use->filter)
        return NULL;
    size_t wanted = use->filter->argument_count;
    size_t count = 0;
    while (count < wanted && take_argument(loader, rest, &use->arguments[count]))
        count++;
    const char *pattern = ow_same(use->filter->name, "matches") ? use->arguments[0].text : NULL;
    if (pattern && !ow_filter_pattern_is_valid(pattern))
        ow_refuse(loader, at, "the pattern of \"matches\" is no POSIX extended expression");
    if (count == wanted && strchr("|}", **rest))
        return use;
    ow_refuse(loader, at,
              "the filter \"%s\" takes %zu %s; an argument is a name, or text in quotes",
              use->filter->name, wanted, wanted == 1 ? "argument" : "arguments");
    return NULL;
}

bool ow_placeholder_parse(struct ow_loader *loader, const struct ow_node *at, const char *written,
                          struct ow_placeholder *out)
{
    const char *rest = written + 2;
    *out = (struct ow_placeholder){.value.name = take_name(loader, &rest, "?|{}")};
    out->is_optional = *rest == '?';
    rest = after_spaces(rest + out->is_optional);
    for (struct ow_filter_use **last = &out->filters; *rest == '|'; last = &(*last)->next) {
        rest++;
        *last = take_filter(loader, at, &rest);
        if (!*last)
            return false;
    }
    if (ow_same(rest, "}}"))
        return true;
    ow_refuse(loader, at,
              "a placeholder is written {{NAME}}, and this one is not closed that way; for the "
              "braces themselves, write {{'{{'}}");
    return false;
}

/* To a filter, null is as good as absent. */
static json_t *unless_null(json_t *value)
{
    return json_is_null(value) ? NULL : value;
}

enum ow_code ow_placeholder_filter(const struct ow_placeholder *placeholder, ow_fetch *fetch,
                                   const void *context, json_t **value, struct ow_error *err)
{
    enum ow_code code = OW_OK;
    for (const struct ow_filter_use *use = placeholder->filters; use && code == OW_OK;
         use = use->next) {
        struct ow_filter_input input = {.value = unless_null(*value)};
        *value = NULL;
        for (size_t i = 0; code == OW_OK && i < use->filter->argument_count; i++) {
            const struct ow_operand *argument = &use->arguments[i];
            if (argument->name)
                code = fetch(argument, context, &input.arguments[i], err);
            else
                input.arguments[i] = json_string(argument->text);
            input.arguments[i] = unless_null(input.arguments[i]);
        }
        if (code == OW_OK && (input.value || use->filter->fills_absence) &&
            use->filter->apply(&input, value, err) != OW_OK)
            code = ow_fail(err, err->code, "%s %s", placeholder->value.name, err->message);
        json_decref(input.value);
        for (size_t i = 0; i < OW_FILTER_ARGUMENTS_MAX; i++)
            json_decref(input.arguments[i]);
    }
    return code;
}
