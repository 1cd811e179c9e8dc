#include "config/template/names.h"

#include <ctype.h>
#include <string.h>

#include "base/words.h"
#include "config/setting/expand.h"
#include "config/setting/read.h"
#include "config/template/schema.h"

static const char *const source_names[] = {
    [OW_SOURCE_ID] = "op.id",
    [OW_SOURCE_CALLER] = "op.caller",
    [OW_SOURCE_DESTINATION] = "op.destination",
    [OW_SOURCE_INTENT] = "op.intent",
    [OW_SOURCE_SUBJECT] = "op.subject",
    [OW_SOURCE_VERSION] = "op.version",
    [OW_SOURCE_CREATED_AT] = "op.created_at",
    [OW_SOURCE_KEY] = "op.key",
    [OW_SOURCE_CONTENT] = "content",
    NULL,
};

/* The sources that have fields, from OW_SOURCE_CONTENT on. */
static const char *const roots[] = {"content", "item", "result", "read", "last", "article", NULL};

/* See article/values.h. */
static const char *const article_fields[] = {
    "html",  "source",    "files", "date", "scheduled", "tags",  "categories", "authors", "excerpt",
    "cover", "canonical", "file",  "line", "raw_html",  "embed", "formerly",   NULL};

/* From ".a.b" to "/a/b". */
static const char *pointer_of(struct ow_loader *loader, const char *fields)
{
    struct ow_text pointer = {0};
    for (; *fields; fields++) {
        if (*fields == '~' || *fields == '/')
            ow_text_add(&pointer, *fields == '~' ? "~0" : "~1");
        else
            ow_text_add_bytes(&pointer, *fields == '.' ? "/" : fields, 1);
    }
    return ow_keep(loader->memory, ow_text_take(&pointer));
}

/* `known` has the fields as its keys, and `giver` says what would give one. */
static void check_field(struct ow_loader *loader, const struct ow_node *at, const char *name,
                        json_t *known, const char *giver)
{
    const char *fields = strchr(name, '.') + 1;
    const char *field = ow_keep_bytes(loader->memory, fields, strcspn(fields, "."));
    if (json_object_get(known, field))
        return;
    size_t count = 0;
    const char **words = ow_keep_new(loader->memory, json_object_size(known) + 1, sizeof *words);
    const char *key = NULL;
    const json_t *unused = NULL;
    json_object_foreach (known, key, unused)
        words[count++] = key;
    if (count)
        ow_refuse_word(loader, at, "result field", field, words);
    else
        ow_refuse(loader, at, "{{%s}} needs %s with that in its result", name, giver);
}

static void refuse_placeholder(struct ow_loader *loader, const struct ow_node *at, const char *name)
{
    const char *fields = strchrnul(name, '.');
    const char *root = ow_keep_bytes(loader->memory, name, (size_t)(fields - name));
    const char *meant = ow_word_nearest(roots, root);
    if (ow_same(root, "with") || ow_same(root, "let"))
        ow_refuse(loader, at, "{{%s}} has a value only in a recipe", name);
    else if (meant && !ow_same(meant, root))
        ow_refuse(loader, at, "unknown placeholder \"%s\"; did you mean \"%s%s\"?", name, meant,
                  fields);
    else
        ow_refuse_word(loader, at, "placeholder", name, source_names);
}

/* The index of the source, or -1. */
static int find_source(struct ow_loader *loader, const char *name)
{
    const char *fields = strchrnul(name, '.');
    int root = ow_word_index(roots, ow_keep_bytes(loader->memory, name, (size_t)(fields - name)));
    if (root < 0)
        return ow_word_index(source_names, name);
    int source = OW_SOURCE_CONTENT + root;
    bool is_whole = !*fields && source <= OW_SOURCE_ITEM;
    bool has_fields = *fields && !ow_ends_with(name, ".") && !strstr(name, "..");
    return is_whole || has_fields ? source : -1;
}

static void use_article(struct ow_scope *scope, const struct ow_node *at, const char *fields)
{
    if (!scope->article_fields)
        ow_refuse(scope->loader, at, "{{article%s}} has a value only in a destination's intent",
                  fields);
    const char *field = ow_keep_bytes(scope->loader->memory, fields + 1, strcspn(fields + 1, "."));
    if (ow_word_index(article_fields, field) < 0)
        ow_refuse_word(scope->loader, at, "field of an article", field, article_fields);
    json_object_set_new(scope->article_fields, field, json_true());
    ow_schema_add_text(scope->schema, "markdown");
    if (ow_same(field, "source")) {
        ow_schema_add_text(scope->schema, "title");
        scope->uses_all_content = scope->uses_all_meta = true;
    } else if (!ow_same(field, "html")) {
        ow_schema_add_field(scope->schema, ".meta", false);
    }
}

static void compile_name(struct ow_scope *scope, const struct ow_node *at,
                         struct ow_operand *operand, bool is_required)
{
    struct ow_loader *loader = scope->loader;
    const char *name = operand->name;
    const char *fields = strchrnul(name, '.');
    int source = find_source(loader, name);
    if (source < 0) {
        refuse_placeholder(loader, at, name);
        return;
    }
    operand->source = (enum ow_source)source;
    operand->pointer = pointer_of(loader, fields);
    if (scope->is_notice) {
        if (source == OW_SOURCE_KEY || (source > OW_SOURCE_CONTENT && source != OW_SOURCE_RESULT))
            ow_refuse(loader, at, "{{%s}} has no value in a notice", name);
        return;
    }
    if (source == OW_SOURCE_CONTENT)
        ow_schema_add_field(scope->schema, fields, is_required);
    if (source == OW_SOURCE_CONTENT && scope->used_content)
        json_array_append_new(scope->used_content, json_string(fields));
    if (source == OW_SOURCE_RESULT)
        check_field(loader, at, name, scope->results, "an earlier step");
    if (source == OW_SOURCE_RESULT || source == OW_SOURCE_LAST)
        json_object_setn_new(scope->used_results, fields + 1, strcspn(fields + 1, "."),
                             json_true());
    if (source == OW_SOURCE_READ)
        check_field(loader, at, name, scope->reads, "a request in `before`");
    if (source == OW_SOURCE_ITEM && !scope->has_item)
        ow_refuse(loader, at, "{{%s}} has a value only in a request with `each`", name);
    if (source == OW_SOURCE_ARTICLE)
        use_article(scope, at, fields);
    scope->uses_all_content |=
        source == OW_SOURCE_CONTENT && (!*fields || isdigit((unsigned char)fields[1]));
    scope->uses_all_meta |= source == OW_SOURCE_CONTENT && (!*fields || ow_same(fields, ".meta"));
    scope->uses_last_result |= source == OW_SOURCE_LAST;
}

static void compile_chain(struct ow_scope *scope, const struct ow_piece *piece,
                          struct ow_placeholder *chain, bool is_required);

/* A parameter is a literal, and so is a part of `let` unless it is one placeholder. */
static void compile_own_value(struct ow_scope *scope, const struct ow_piece *piece,
                              struct ow_operand *operand)
{
    struct ow_loader *loader = scope->loader;
    const struct ow_setting *value = ow_own_value(loader, piece, operand->name);
    const struct ow_piece *first = value ? value->pieces : NULL;
    if (first && first->kind == OW_PIECE_PLACEHOLDER && !first->next) {
        operand->inner = ow_keep_new(loader->memory, 1, sizeof *operand->inner);
        ow_compile_placeholder(scope, first, operand->inner);
    } else if (value && (ow_setting_has(value, OW_PIECE_PLACEHOLDER) ||
                         ow_setting_has(value, OW_PIECE_SECRET))) {
        ow_refuse(loader, piece->origin,
                  "%s is a credential, or text with placeholders, so it cannot be used here",
                  operand->name);
    } else {
        operand->literal =
            value ? ow_keep_json(loader->memory, ow_setting_to_json(loader, value)) : json_null();
    }
}

static void compile_operand(struct ow_scope *scope, const struct ow_piece *piece,
                            struct ow_operand *operand, bool is_required)
{
    if (operand->inner)
        compile_chain(scope, piece, operand->inner, false);
    else if (operand->name && piece->arguments && ow_is_own_name(operand->name))
        compile_own_value(scope, piece, operand);
    else if (operand->name)
        compile_name(scope, piece->origin, operand, is_required);
}

static void compile_chain(struct ow_scope *scope, const struct ow_piece *piece,
                          struct ow_placeholder *chain, bool is_required)
{
    for (const struct ow_filter_use *use = chain->filters; use; use = use->next)
        is_required = is_required && !use->filter->fills_absence;
    compile_operand(scope, piece, &chain->value, is_required);
    for (struct ow_filter_use *use = chain->filters; use; use = use->next)
        for (size_t i = 0; i < use->filter->argument_count; i++)
            compile_operand(scope, piece, &use->arguments[i], false);
}

void ow_compile_placeholder(struct ow_scope *scope, const struct ow_piece *piece,
                            struct ow_placeholder *out)
{
    if (ow_placeholder_parse(scope->loader, piece->origin, piece->text, out))
        compile_chain(scope, piece, out, !out->is_optional);
}
