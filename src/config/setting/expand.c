#include "config/setting/expand.h"

#include <ctype.h>
#include <string.h>

#include "base/json_write.h"
#include "base/variable.h"
#include "base/words.h"
#include "config/credentials.h"
#include "config/setting/read.h"
#include "config/template/placeholder.h"

#define WITH "with."
#define LET "let."
#define LITERAL_BRACES "{{'{{'}}"

struct expansion {
    struct ow_loader *loader;
    const struct ow_arguments *arguments;
    const struct ow_node *node;
    struct ow_setting *setting;
};

static void add(const struct expansion *expansion, enum ow_piece_kind kind, const char *text)
{
    ow_setting_add_piece(expansion->loader, expansion->setting,
                         (struct ow_piece){.kind = kind, .text = text, .origin = expansion->node});
}

bool ow_is_own_name(const char *name)
{
    return ow_starts_with(name, WITH) || ow_starts_with(name, LET);
}

/* The value of `with.NAME` or `let.NAME`, or NULL if it is absent. */
static const struct ow_setting *argument(const struct expansion *expansion, const char *whole_name,
                                         bool is_optional)
{
    const struct ow_arguments *arguments = expansion->arguments;
    const char *name = strchr(whole_name, '.') + 1;
    if (ow_starts_with(whole_name, LET)) {
        const struct ow_setting *part = ow_setting_get(arguments->parts, name);
        if (!part && !is_optional)
            ow_refuse(expansion->loader, expansion->node, "`let` has no \"%s\" above this", name);
        return part;
    }
    const struct ow_setting *value = ow_setting_get(arguments->values, name);
    if (arguments->declared && ow_word_index(arguments->declared, name) < 0) {
        ow_refuse_word(expansion->loader, expansion->node, "parameter", name, arguments->declared);
    } else if (!value && !is_optional) {
        char *why = ow_format("%s:%zu needs it", expansion->node->file, expansion->node->line);
        ow_refuse_missing(expansion->loader, arguments->values->origin, name, why);
        free(why);
    }
    return value;
}

const struct ow_setting *ow_own_value(struct ow_loader *loader, const struct ow_piece *piece,
                                      const char *name)
{
    const struct ow_arguments *arguments = piece->arguments;
    if (ow_starts_with(name, WITH))
        return argument(&(struct expansion){loader, arguments, piece->origin, NULL}, name, true);
    const struct ow_setting *part = arguments->part_count > 0 ? arguments->parts->first : NULL;
    for (size_t i = 0; i < arguments->part_count; i++, part = part->next)
        if (ow_same(part->key, name + strlen(LET)))
            return part;
    ow_refuse(loader, piece->origin, "`let` has no \"%s\" above this", name + strlen(LET));
    return NULL;
}

static enum ow_code refuse_name(const struct ow_operand *operand, const void *context, json_t **out,
                                struct ow_error *err)
{
    (void)context, (void)out;
    return ow_fail(err, OW_INVALID, "a filter on a recipe's own value takes text in quotes, not %s",
                   operand->name);
}

static const char *filter_text(const struct expansion *expansion,
                               const struct ow_placeholder *placeholder, const char *text)
{
    struct ow_error err;
    struct ow_text spelled = {0};
    json_t *value = json_string_nocheck(text);
    if (ow_placeholder_filter(placeholder, refuse_name, NULL, &value, &err) != OW_OK)
        ow_refuse(expansion->loader, expansion->node, "%s", err.message);
    if (value)
        ow_text_add_spelled(&spelled, value);
    json_decref(value);
    return ow_keep(expansion->loader->memory, ow_text_take(&spelled));
}

static void add_argument(const struct expansion *expansion,
                         const struct ow_placeholder *placeholder)
{
    struct ow_loader *loader = expansion->loader;
    const struct ow_setting *value =
        argument(expansion, placeholder->value.name, placeholder->is_optional);
    if (!ow_read_kind(loader, value, OW_NODE_SCALAR))
        return;
    if (expansion->setting->origin == expansion->node)
        expansion->setting->origin = value->origin;
    if (!placeholder->filters) {
        for (const struct ow_piece *piece = value->pieces; piece; piece = piece->next)
            ow_setting_add_piece(loader, expansion->setting, *piece);
        return;
    }
    if (ow_setting_has(value, OW_PIECE_PLACEHOLDER))
        ow_refuse(loader, expansion->node, "%s holds a placeholder, so put the filter in that",
                  placeholder->value.name);
    bool is_secret = ow_setting_has(value, OW_PIECE_SECRET) || ow_setting_has(value, OW_PIECE_NAME);
    add(expansion, is_secret ? OW_PIECE_SECRET : OW_PIECE_GIVEN,
        filter_text(expansion, placeholder, ow_setting_text(loader, value)));
}

/* Whether `written` is one placeholder that names a value of the recipe. */
static bool names_argument(const struct expansion *expansion, const char *written,
                           struct ow_placeholder *out)
{
    return expansion->arguments && ow_starts_with(written, "{{") &&
           ow_placeholder_length(written) == strlen(written) &&
           ow_is_own_name(written + 2 + strspn(written + 2, " ")) &&
           ow_placeholder_parse(expansion->loader, expansion->node, written, out) &&
           !out->value.inner;
}

/* A copy without the parts that `let` names later, so that none can use itself. */
static const struct ow_arguments *as_they_stand(const struct expansion *expansion)
{
    struct ow_config_memory *memory = expansion->loader->memory;
    if (!expansion->arguments)
        return NULL;
    struct ow_arguments *copy = ow_keep_new(memory, 1, sizeof *copy);
    *copy = *expansion->arguments;
    copy->part_count = copy->parts ? copy->parts->count : 0;
    return copy;
}

static void add_placeholder(const struct expansion *expansion, const char *written)
{
    struct ow_placeholder placeholder;
    if (ow_same(written, LITERAL_BRACES))
        add(expansion, OW_PIECE_WRITTEN, "{{");
    else if (ow_placeholder_is(written, "onceward.program"))
        add(expansion, OW_PIECE_PROGRAM, expansion->loader->program);
    else if (names_argument(expansion, written, &placeholder))
        add_argument(expansion, &placeholder);
    else
        ow_setting_add_piece(expansion->loader, expansion->setting,
                             (struct ow_piece){OW_PIECE_PLACEHOLDER, written, expansion->node,
                                               .arguments = as_they_stand(expansion)});
}

/* Adds text that holds no ${NAME}. */
static void add_written(const struct expansion *expansion, const char *bytes, size_t length)
{
    struct ow_config_memory *memory = expansion->loader->memory;
    for (const char *rest = ow_keep_bytes(memory, bytes, length); *rest;) {
        const char *open = strstr(rest, "{{");
        while (open && open[2] == '{') /* As in {{{content.name}}: 1}. */
            open++;
        size_t size = !open ? strlen(rest) : (size_t)(open - rest);
        if (size) {
            add(expansion, OW_PIECE_WRITTEN, ow_keep_bytes(memory, rest, size));
        } else {
            size = ow_placeholder_length(rest);
            add_placeholder(expansion, ow_keep_bytes(memory, rest, size));
        }
        rest += size;
    }
}

static void add_variable(const struct expansion *expansion, const char *name)
{
    struct ow_loader *loader = expansion->loader;
    struct ow_variable variable;
    struct ow_error err;
    enum ow_code code = ow_variable_read(name, &variable, &err);
    const char *value = ow_keep(loader->memory, variable.text);
    if (code != OW_OK) {
        ow_refuse(loader, expansion->node, "%s", err.message);
    } else if (!value) {
        ow_refuse(loader, expansion->node, "the environment variable %s is not set", name);
    } else if (!ow_names_credential(name) && ow_webhook_path(name, value)) {
        const char *path = ow_webhook_path(name, value);
        bool is_name = !variable.is_from_file && ow_webhook_path_is_name(name, value);
        if (!is_name)
            ow_secrets_add(loader->secrets, path);
        add(expansion, OW_PIECE_GIVEN,
            ow_keep_bytes(loader->memory, value, (size_t)(path - value)));
        add(expansion, is_name ? OW_PIECE_NAME : OW_PIECE_SECRET, path);
    } else {
        bool is_secret = ow_names_credential(name) || variable.is_from_file;
        if (is_secret)
            ow_secrets_add(loader->secrets, value);
        add(expansion, is_secret ? OW_PIECE_SECRET : OW_PIECE_GIVEN, value);
    }
}

/* The length of NAME if `text` starts with ${NAME}, else 0. */
static size_t variable_length(const char *text)
{
    if (!ow_starts_with(text, "${") || isdigit((unsigned char)text[2]))
        return 0;
    size_t length = 0;
    while (isalnum((unsigned char)text[2 + length]) || text[2 + length] == '_')
        length++;
    return text[2 + length] == '}' ? length : 0;
}

static void add_scalar(const struct expansion *expansion)
{
    const char *rest = expansion->node->text;
    for (const char *at = rest; (at = strchr(at, '$'));) {
        bool is_escaped = at[1] == '$';
        size_t length = variable_length(at + is_escaped);
        if (length == 0) {
            at++;
            continue;
        }
        add_written(expansion, rest, (size_t)(at - rest));
        rest = at + 1;
        if (!is_escaped) {
            add_variable(expansion, ow_keep_bytes(expansion->loader->memory, at + 2, length));
            rest += length + 2;
        }
        at = rest + is_escaped;
    }
    add_written(expansion, rest, strlen(rest));
}

/* A part of `let` may be right in itself, so what does not fit here is blamed on here. */
static const struct ow_setting *whole_argument(const struct expansion *expansion,
                                               const struct ow_placeholder *whole)
{
    const struct ow_setting *value = argument(expansion, whole->value.name, whole->is_optional);
    if (!value || ow_setting_is_null(value) || !expansion->arguments->parts ||
        value->origin->parent != expansion->arguments->parts->origin)
        return value;
    *expansion->setting = *value;
    expansion->setting->origin = expansion->node;
    return expansion->setting;
}

static const struct ow_setting *expand_scalar(const struct expansion *expansion)
{
    const struct ow_node *node = expansion->node;
    struct ow_placeholder whole;
    if (strlen(node->text) != node->length)
        ow_refuse(expansion->loader, node, "a value cannot hold a NUL character");
    if (names_argument(expansion, node->text, &whole) && !whole.filters)
        return whole_argument(expansion, &whole);
    add_scalar(expansion);
    expansion->setting->is_typed = node->is_plain && !strpbrk(node->text, "${");
    return expansion->setting;
}

/* Reads `when: with.NAME` or `when: not with.NAME`. Any other `when` is an ordinary key. */
static const struct ow_node *find_condition(const struct expansion *expansion, bool *holds)
{
    const struct ow_node *when = expansion->arguments ? ow_node_get(expansion->node, "when") : NULL;
    if (!when)
        return NULL;
    bool is_negated = ow_starts_with(when->text, "not ");
    const char *name = when->text + (is_negated ? strlen("not ") : 0);
    if (!ow_starts_with(name, WITH))
        return NULL;
    const struct ow_setting *value = argument(expansion, name, true);
    bool is_given = value && !ow_same(ow_setting_text(expansion->loader, value), "false");
    *holds = is_given != is_negated;
    return when;
}

static void add_child(const struct expansion *expansion, const struct ow_node *node)
{
    const struct ow_setting *child = ow_expand(expansion->loader, node, expansion->arguments);
    if (!child)
        return;
    bool is_spliced = !node->key && node->kind != OW_NODE_LIST && child->kind == OW_NODE_LIST;
    if (!is_spliced) {
        ow_setting_add_child(expansion->loader, expansion->setting, node->key, child);
        expansion->setting->last->place = node;
    }
    for (const struct ow_setting *item = child->first; is_spliced && item; item = item->next)
        ow_setting_add_child(expansion->loader, expansion->setting, NULL, item);
}

const struct ow_setting *ow_expand(struct ow_loader *loader, const struct ow_node *node,
                                   const struct ow_arguments *arguments)
{
    if (arguments && node == arguments->passed)
        return NULL;
    const struct expansion expansion = {loader, arguments, node, ow_setting_new(loader, node)};
    if (node->kind == OW_NODE_SCALAR)
        return expand_scalar(&expansion);

    bool holds = true;
    const struct ow_node *when = find_condition(&expansion, &holds);
    const struct ow_node *then = when ? ow_node_get(node, "then") : NULL;
    const struct ow_node *otherwise = then ? ow_node_get(node, "else") : NULL;
    if (!holds)
        return otherwise ? ow_expand(loader, otherwise, arguments) : NULL;
    expansion.setting->kind = node->kind;
    for (const struct ow_node *child = node->first; child; child = child->next) {
        if (child == when || child == then || child == otherwise)
            continue;
        if (then)
            ow_refuse(loader, child,
                      "no other key can stand beside \"when\" and \"then\", but \"else\"");
        add_child(&expansion, child);
    }
    return then ? ow_expand(loader, then, arguments) : expansion.setting;
}
