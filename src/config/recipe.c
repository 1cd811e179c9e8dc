#include "config/recipe.h"

#include <string.h>

#include "base/asset.h"
#include "base/file.h"
#include "base/words.h"
#include "config/credentials.h"
#include "config/setting/expand.h"
#include "config/setting/read.h"

#define EXTENSION ".yaml"

extern const struct ow_asset ow_config_assets[];

enum parameter_type { TYPE_TEXT, TYPE_URL, TYPE_PATH, TYPE_LIST, TYPE_ANY };
static const char *const type_names[] = {"text", "url", "path", "list", "any", NULL};

static void refuse_recipe(struct ow_loader *loader, const struct ow_node *at, const char *name)
{
    size_t count = 0;
    while (ow_config_assets[count].name)
        count++;
    const char **names = ow_keep_new(loader->memory, count + 1, sizeof *names);
    for (size_t i = 0; i < count; i++)
        names[i] = ow_keep_bytes(loader->memory, ow_config_assets[i].name,
                                 strcspn(ow_config_assets[i].name, "."));
    ow_refuse_word(loader, at, "recipe", name, names);
}

static const struct ow_node *parse_recipe(struct ow_loader *loader,
                                          const struct ow_setting *setting)
{
    const char *name = ow_read_text(loader, setting, "");
    const char *file = ow_keep(loader->memory, ow_format("%s" EXTENSION, name));
    const struct ow_asset *asset = ow_asset_find(ow_config_assets, file);
    struct ow_text text = {0};
    struct ow_error problem;
    if (asset) {
        ow_text_add_bytes(&text, asset->text, asset->length);
    } else if (!strpbrk(name, "./")) {
        refuse_recipe(loader, setting->origin, name);
    } else {
        file = ow_read_path(loader, setting);
        if (ow_file_read_text(file, OW_YAML_BYTES_MAX, &text, &problem) != OW_OK)
            ow_refuse(loader, setting->origin, "%s", problem.message);
    }
    const struct ow_document document = {ow_text_string(&text), text.length, file, 1};
    const struct ow_node *root = NULL;
    if (!loader->failed && ow_node_parse(loader->memory, &document, &root, loader->err) != OW_OK)
        loader->failed = true;
    ow_text_free(&text);
    return loader->failed ? NULL : root;
}

/* A copy in which what a user wrote is data: braces in a password are not a placeholder. */
static struct ow_setting *as_data(struct ow_loader *loader, const struct ow_setting *value,
                                  bool is_secret)
{
    struct ow_setting *copy = ow_setting_new(loader, value->origin);
    copy->kind = value->kind;
    copy->is_typed = value->is_typed && !is_secret;
    for (const struct ow_setting *child = value->first; child; child = child->next)
        ow_setting_add_child(loader, copy, child->key, as_data(loader, child, is_secret));
    for (const struct ow_piece *piece = value->pieces; piece; piece = piece->next) {
        struct ow_piece data = *piece;
        if (is_secret)
            data.kind = OW_PIECE_SECRET;
        else if (data.kind == OW_PIECE_WRITTEN || data.kind == OW_PIECE_PLACEHOLDER)
            data.kind = OW_PIECE_GIVEN;
        ow_setting_add_piece(loader, copy, data);
    }
    if (is_secret)
        ow_secrets_add(loader->secrets, ow_setting_text(loader, copy));
    return copy;
}

/* Without its final slashes, so that a recipe can write {{with.url}}/path. */
static void add_url(struct ow_loader *loader, struct ow_setting *copy, const struct ow_setting *url)
{
    const char *text = ow_read_text(loader, url, "");
    if (!ow_is_url(text))
        ow_refuse(loader, url->origin, "expected a URL, such as https://example.com");
    size_t left = strlen(text);
    while (left && text[left - 1] == '/')
        left--;
    for (const struct ow_piece *piece = url->pieces; piece; piece = piece->next) {
        struct ow_piece cut = *piece;
        size_t length = strnlen(piece->text, left);
        cut.text = ow_keep_bytes(loader->memory, piece->text, length);
        left -= length;
        ow_setting_add_piece(loader, copy, cut);
    }
}

static const struct ow_setting *as_type(struct ow_loader *loader, const struct ow_setting *value,
                                        enum parameter_type type)
{
    if (type == TYPE_LIST)
        ow_read_kind(loader, value, OW_NODE_LIST);
    if (type == TYPE_LIST || type == TYPE_ANY || !ow_read_kind(loader, value, OW_NODE_SCALAR))
        return value;
    struct ow_setting *copy = ow_setting_new(loader, value->origin);
    if (type == TYPE_TEXT) {
        *copy = *value;
        copy->is_typed = false;
    } else if (type == TYPE_URL) {
        add_url(loader, copy, value);
    } else {
        const char *path = ow_read_path(loader, value);
        ow_setting_add_piece(loader, copy,
                             (struct ow_piece){.kind = OW_PIECE_GIVEN,
                                               .text = path ? path : "",
                                               .origin = value->origin});
    }
    return copy;
}

static void check_pattern(struct ow_loader *loader, const struct ow_setting *terms,
                          const struct ow_setting *value)
{
    const struct ow_setting *pattern = ow_setting_get(terms, "pattern");
    if (!pattern)
        return;
    const char *expected = ow_read_text(loader, ow_require(loader, terms, "expected"), "");
    const char *text = ow_read_text(loader, pattern, "");
    if (!ow_pattern_is_valid(text))
        ow_refuse(loader, pattern->origin, "expected a POSIX extended regular expression");
    else if (value && !ow_matches_whole(text, ow_setting_text(loader, value)))
        ow_refuse(loader, value->origin, "expected %s", expected);
}

/* A copy in which every `fill->key` of the user's text is the recipe's template for that word. */
static const struct ow_setting *fill_in(struct ow_loader *loader, const struct ow_setting *value,
                                        const struct ow_setting *fill)
{
    if (!ow_read_kind(loader, value, OW_NODE_SCALAR) || !ow_read_kind(loader, fill, OW_NODE_SCALAR))
        return value;
    struct ow_setting *copy = ow_setting_new(loader, value->origin);
    for (const struct ow_piece *piece = value->pieces; piece; piece = piece->next) {
        struct ow_piece rest = *piece;
        bool is_text = piece->kind != OW_PIECE_PLACEHOLDER && *fill->key;
        for (const char *word; is_text && (word = strstr(rest.text, fill->key));) {
            struct ow_piece before = rest;
            before.text = ow_keep_bytes(loader->memory, rest.text, (size_t)(word - rest.text));
            ow_setting_add_piece(loader, copy, before);
            for (const struct ow_piece *filler = fill->pieces; filler; filler = filler->next)
                ow_setting_add_piece(loader, copy, *filler);
            rest.text = word + strlen(fill->key);
        }
        ow_setting_add_piece(loader, copy, rest);
    }
    return copy;
}

/* Adds the parameter's value, if it has one, to `arguments`. A default sees those before it. */
static void bind(struct ow_loader *loader, const struct ow_node *declaration,
                 const struct ow_setting *with, struct ow_arguments *arguments)
{
    const char *name = declaration->key;
    const struct ow_node *fallback = ow_node_get(declaration, "default");
    arguments->passed = fallback;
    const struct ow_setting *terms = ow_expand(loader, declaration, arguments);
    arguments->passed = NULL;
    ow_read_keys(loader, terms,
                 OW_WORDS("type", "required", "default", "secret", "pattern", "expected", "fills"),
                 NULL);
    int type = ow_read_word(loader, ow_setting_get(terms, "type"), type_names, TYPE_TEXT);
    bool is_required = ow_read_flag(loader, ow_setting_get(terms, "required"), false);
    bool is_secret =
        ow_read_flag(loader, ow_setting_get(terms, "secret"), ow_field_names_credential(name));

    const struct ow_setting *value = ow_setting_get(with, name);
    if (value && !ow_setting_is_null(value))
        value = as_data(loader, value, is_secret);
    else
        value = fallback ? ow_expand(loader, fallback, arguments) : NULL;
    check_pattern(loader, terms, value);
    const struct ow_setting *fills = ow_setting_get(terms, "fills");
    for (const struct ow_setting *fill = ow_read_first(loader, fills, OW_NODE_MAP); value && fill;
         fill = fill->next)
        value = fill_in(loader, value, fill);
    if (value)
        ow_setting_add_child(loader, arguments->values, name,
                             as_type(loader, value, (enum parameter_type)type));
    else if (is_required)
        ow_refuse_missing(loader, arguments->values->origin, name, "the recipe requires it");
}

static void bind_declared(struct ow_loader *loader, const struct ow_node *declarations,
                          const struct ow_setting *with, struct ow_arguments *arguments)
{
    if (declarations->kind != OW_NODE_MAP) {
        ow_refuse(loader, declarations, "expected parameters, as in {url: {required: true}}");
        return;
    }
    size_t count = 0;
    for (const struct ow_node *node = declarations->first; node; node = node->next)
        count++;
    const char **names = ow_keep_new(loader->memory, count + 1, sizeof *names);
    for (const struct ow_node *node = declarations->first; node; node = node->next)
        names[node->index] = node->key;
    arguments->declared = names;
    ow_read_keys(loader, with, names, NULL);
    for (const struct ow_node *node = declarations->first; node; node = node->next)
        bind(loader, node, with, arguments);
}

/* A recipe that declares nothing takes whatever it is given. */
static void bind_all(struct ow_loader *loader, const struct ow_setting *with,
                     const struct ow_arguments *arguments)
{
    for (const struct ow_setting *value = ow_read_first(loader, with, OW_NODE_MAP); value;
         value = value->next)
        if (!ow_setting_is_null(value))
            ow_setting_add_child(loader, arguments->values, value->key,
                                 as_data(loader, value, ow_field_names_credential(value->key)));
}

/* Each part sees the parameters, and the parts before it. */
static void name_parts(struct ow_loader *loader, const struct ow_node *let,
                       struct ow_arguments *arguments)
{
    if (let->kind != OW_NODE_MAP) {
        ow_refuse(loader, let, "expected names and values, as in {items: \"{{with.url}}/items\"}");
        return;
    }
    arguments->parts = ow_setting_new(loader, let);
    arguments->parts->kind = OW_NODE_MAP;
    for (const struct ow_node *node = let->first; node; node = node->next) {
        const struct ow_setting *part = ow_expand(loader, node, arguments);
        if (part)
            ow_setting_add_child(loader, arguments->parts, node->key, part);
    }
}

/* Where the user's `with` is, or would be. */
static const struct ow_node *place_of_with(struct ow_loader *loader,
                                           const struct ow_node *destination)
{
    const struct ow_node *with = ow_node_get(destination, "with");
    if (with)
        return with;
    struct ow_node *absent = ow_keep_new(loader->memory, 1, sizeof *absent);
    *absent = (struct ow_node){
        .file = destination->file, .line = destination->line, .key = "with", .parent = destination};
    return absent;
}

const struct ow_setting *ow_recipe_apply(struct ow_loader *loader,
                                         const struct ow_setting *destination)
{
    const struct ow_node *root = parse_recipe(loader, ow_setting_get(destination, "recipe"));
    if (!root)
        return NULL;
    const struct ow_setting *with = ow_setting_get(destination, "with");
    const struct ow_node *declarations = ow_node_get(root, "with");
    struct ow_arguments arguments = {
        .values = ow_setting_new(loader, place_of_with(loader, destination->origin))};
    arguments.values->kind = OW_NODE_MAP;
    if (declarations)
        bind_declared(loader, declarations, with, &arguments);
    else
        bind_all(loader, with, &arguments);

    const struct ow_node *let = ow_node_get(root, "let");
    if (let)
        name_parts(loader, let, &arguments);

    arguments.passed = declarations;
    const struct ow_setting *body = ow_expand(loader, root, &arguments);
    struct ow_setting *recipe = ow_setting_new(loader, root);
    recipe->kind = OW_NODE_MAP;
    for (const struct ow_setting *key = ow_read_first(loader, body, OW_NODE_MAP); key;
         key = key->next)
        if (!ow_same(key->key, "let"))
            ow_setting_add_child(loader, recipe, key->key, key);
    ow_setting_add_child(loader, recipe, "with", arguments.values);
    return recipe;
}
