#include "config/template/placeholder.h"

#include <ctype.h>
#include <string.h>

#include "base/json.h"
#include "base/words.h"
#include "config/template/operator.h"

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

enum { DEPTH_MAX = 32 };

struct parser {
    struct ow_loader *loader;
    const struct ow_node *at;
    const char *rest; /* It never starts with a space. */
    size_t depth;
    size_t open_parentheses;
    bool is_expression; /* It is more than a name with filters. */
};

static bool stands_at(const char *text, const char *symbol)
{
    size_t length = strlen(symbol);
    return strncmp(text, symbol, length) == 0 &&
           (!isalpha((unsigned char)*symbol) || strchr(" ()['\"|},]", text[length]));
}

static bool take(struct parser *parser, const char *symbol)
{
    if (!stands_at(parser->rest, symbol))
        return false;
    parser->rest = after_spaces(parser->rest + strlen(symbol));
    return true;
}

static bool is_at_keyword(const char *text)
{
    static const char *const keywords[] = {"and", "or", "not", "in", "if", "else"};
    for (size_t i = 0; i < OW_COUNT(keywords); i++)
        if (stands_at(text, keywords[i]))
            return true;
    return false;
}

/* The first name of a value may have spaces, as the key of a field may. */
static const char *take_name(struct parser *parser, bool may_have_spaces)
{
    const char *stops = parser->open_parentheses > 0 ? " ?|{}=<>!)" : " ?|{}=<>!";
    const char *start = parser->rest;
    const char *end = start;
    while (!is_at_keyword(parser->rest) && strcspn(parser->rest, stops) > 0 &&
           (end == start || may_have_spaces)) {
        end = parser->rest + strcspn(parser->rest, stops);
        parser->rest = after_spaces(end);
    }
    return ow_keep_bytes(parser->loader->memory, start, (size_t)(end - start));
}

/* A new value, or NULL if none stands there. */
static json_t *take_scalar(struct parser *parser)
{
    const char *start = parser->rest;
    const char *end = *start == '\'' || *start == '"' ? strchr(start + 1, *start) : NULL;
    json_t *value = end ? json_stringn_nocheck(start + 1, (size_t)(end - start - 1)) : NULL;
    size_t length = end ? (size_t)(end - start + 1) : strcspn(start, " |}=<>!),]");
    if (!value &&
        (strchr("-0123456789", *start) || stands_at(start, "true") || stands_at(start, "false")))
        (void)ow_json_parse(start, length, &value, &(struct ow_error){0});
    if (value)
        parser->rest = after_spaces(start + length);
    return value;
}

static const json_t *take_literal(struct parser *parser)
{
    if (!take(parser, "["))
        return ow_keep_json(parser->loader->memory, take_scalar(parser));
    json_t *list = ow_keep_json(parser->loader->memory, json_array());
    while (json_array_append_new(list, take_scalar(parser)) == 0 && take(parser, ","))
        continue;
    if (!take(parser, "]"))
        ow_refuse(parser->loader, parser->at, "a list is written as in ['draft', 'future']");
    return list;
}

static struct ow_placeholder *take_choice(struct parser *parser);

static bool take_operand(struct parser *parser, bool is_first, struct ow_operand *out)
{
    if (take(parser, "(")) {
        parser->open_parentheses++;
        out->inner = take_choice(parser);
        out->name = out->inner->value.name;
        parser->open_parentheses--;
        if (!take(parser, ")"))
            ow_refuse(parser->loader, parser->at, "a ( is not closed");
    } else if (!(out->literal = take_literal(parser))) {
        out->name = take_name(parser, is_first);
    }
    parser->is_expression |= out->inner || (is_first && out->literal);
    return out->inner || out->literal || *out->name;
}

static struct ow_filter_use *append(struct parser *parser, struct ow_placeholder *chain,
                                    const struct ow_filter *filter)
{
    struct ow_filter_use **end = &chain->filters;
    while (*end)
        end = &(*end)->next;
    *end = ow_keep_new(parser->loader->memory, 1, sizeof **end);
    (*end)->filter = filter;
    return *end;
}

static const struct ow_filter *take_filter_name(struct parser *parser)
{
    struct ow_loader *loader = parser->loader;
    size_t length = strcspn(parser->rest, " ?|{}()=<>!");
    const char *name = ow_keep_bytes(loader->memory, parser->rest, length);
    parser->rest = after_spaces(parser->rest + length);
    size_t count = 0;
    for (; ow_filters[count].name; count++)
        if (ow_same(ow_filters[count].name, name))
            return &ow_filters[count];
    const char **names = ow_keep_new(loader->memory, count + 1, sizeof *names);
    for (size_t i = 0; i < count; i++)
        names[i] = ow_filters[i].name;
    ow_refuse_word(loader, parser->at, "filter", name, names);
    return NULL;
}

static void take_arguments(struct parser *parser, struct ow_filter_use *use)
{
    size_t wanted = use->filter->argument_count;
    size_t count = 0;
    while (count < wanted && take_operand(parser, false, &use->arguments[count]))
        count++;
    const char *pattern =
        ow_same(use->filter->name, "matches") ? json_string_value(use->arguments[0].literal) : NULL;
    if (pattern && !ow_pattern_is_valid(pattern))
        ow_refuse(parser->loader, parser->at,
                  "the pattern of \"matches\" is no POSIX extended expression");
    if (count < wanted || !(strchr("|})=<>!", *parser->rest) || is_at_keyword(parser->rest)))
        ow_refuse(parser->loader, parser->at,
                  "the filter \"%s\" takes %zu %s; an argument is a name, or text in quotes",
                  use->filter->name, wanted, wanted == 1 ? "argument" : "arguments");
}

static struct ow_placeholder *take_value(struct parser *parser)
{
    struct ow_placeholder *chain = ow_keep_new(parser->loader->memory, 1, sizeof *chain);
    if (!take_operand(parser, true, &chain->value) && parser->is_expression)
        ow_refuse(parser->loader, parser->at, "a value is missing before \"%.20s\"", parser->rest);
    chain->is_optional =
        take(parser, "?") || (chain->value.inner && chain->value.inner->is_optional);
    for (const struct ow_filter *filter; take(parser, "|") && (filter = take_filter_name(parser));)
        take_arguments(parser, append(parser, chain, filter));
    return chain;
}

static struct ow_operand as_operand(struct ow_placeholder *chain)
{
    return (struct ow_operand){.name = chain->value.name, .inner = chain};
}

static bool take_operator(struct parser *parser, const char *symbol)
{
    bool is_taken = !parser->loader->failed && take(parser, symbol);
    parser->is_expression |= is_taken;
    return is_taken;
}

static struct ow_placeholder *take_negation(struct parser *parser)
{
    size_t negations = 0;
    while (take_operator(parser, "not"))
        negations++;
    struct ow_placeholder *chain = take_value(parser);
    const struct ow_filter *comparison = ow_comparisons;
    while (comparison->name && !take_operator(parser, comparison->name))
        comparison++;
    if (comparison->name)
        append(parser, chain, comparison)->arguments[0] = as_operand(take_value(parser));
    while (negations-- > 0)
        append(parser, chain, &ow_operator_not);
    return chain;
}

static struct ow_placeholder *take_both(struct parser *parser)
{
    struct ow_placeholder *chain = take_negation(parser);
    while (take_operator(parser, "and"))
        append(parser, chain, &ow_operator_and)->arguments[0] = as_operand(take_negation(parser));
    return chain;
}

static struct ow_placeholder *take_either(struct parser *parser)
{
    struct ow_placeholder *chain = take_both(parser);
    while (take_operator(parser, "or")) {
        struct ow_placeholder *other = take_both(parser);
        append(parser, chain, &ow_operator_or)->arguments[0] = as_operand(other);
        chain->is_optional = other->is_optional;
    }
    return chain;
}

static struct ow_placeholder *take_choice(struct parser *parser)
{
    if (++parser->depth > DEPTH_MAX) {
        ow_refuse(parser->loader, parser->at, "this is nested deeper than %d levels", DEPTH_MAX);
        parser->rest = "";
    }
    struct ow_placeholder *chain = take_either(parser);
    if (take_operator(parser, "if")) {
        struct ow_placeholder *chosen = chain;
        chain = take_either(parser);
        struct ow_placeholder *other = take_operator(parser, "else") ? take_choice(parser) : NULL;
        struct ow_filter_use *use = append(parser, chain, &ow_operator_if);
        use->arguments[0] = as_operand(chosen);
        use->arguments[1] = other ? as_operand(other) : (struct ow_operand){.literal = json_null()};
        chain->is_optional = !other || chosen->is_optional || other->is_optional;
    }
    parser->depth--;
    return chain;
}

bool ow_placeholder_parse(struct ow_loader *loader, const struct ow_node *at, const char *written,
                          struct ow_placeholder *out)
{
    const char *start = after_spaces(written + 2);
    struct parser parser = {loader, at, .rest = start};
    struct ow_placeholder *chain = take_choice(&parser);
    *out = *chain;
    if (parser.is_expression)
        *out = (struct ow_placeholder){
            .value = {ow_keep_bytes(loader->memory, start, strcspn(start, "}")), .inner = chain},
            .is_optional = chain->is_optional};
    if (ow_same(parser.rest, "}}"))
        return !loader->failed;
    if (parser.is_expression || (*parser.rest && strchr("=!", *parser.rest)))
        ow_refuse(loader, at,
                  "\"%.20s\" cannot stand there; a condition has == != < <= > >= in, and, or, not",
                  parser.rest);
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

enum ow_code ow_operand_value(const struct ow_operand *operand, ow_fetch *fetch,
                              const void *context, json_t **out, struct ow_error *err)
{
    *out = json_deep_copy(operand->literal);
    if (operand->literal)
        return OW_OK;
    if (!operand->inner)
        return fetch(operand, context, out, err);
    if (ow_operand_value(&operand->inner->value, fetch, context, out, err) != OW_OK)
        return err->code;
    return ow_placeholder_filter(operand->inner, fetch, context, out, err);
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
            if (!use->filter->needs || use->filter->needs(input.value, i))
                code =
                    ow_operand_value(&use->arguments[i], fetch, context, &input.arguments[i], err);
            input.arguments[i] = unless_null(input.arguments[i]);
        }
        if (code == OW_OK && (input.value || use->filter->fills_absence) &&
            use->filter->apply(&input, value, err) != OW_OK)
            code = ow_fail(err, err->code, "%s %s",
                           placeholder->value.name ? placeholder->value.name : "a value",
                           err->message);
        json_decref(input.value);
        for (size_t i = 0; i < OW_FILTER_ARGUMENTS_MAX; i++)
            json_decref(input.arguments[i]);
    }
    return code;
}
