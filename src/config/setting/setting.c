#include "config/setting/setting.h"

#include "base/json.h"

#include "base/words.h"

void ow_refuse(struct ow_loader *loader, const struct ow_node *at, const char *format, ...)
{
    if (loader->failed)
        return;
    struct ow_text text = {0};
    va_list arguments;
    va_start(arguments, format);
    ow_text_vprintf(&text, format, arguments);
    va_end(arguments);
    char *safe = ow_secrets_excerpt(loader->secrets, ow_text_string(&text), text.length,
                                    sizeof loader->err->message);
    ow_node_fail(at, loader->err, "%s", safe);
    loader->failed = true;
    free(safe);
    ow_text_free(&text);
}

void ow_refuse_word(struct ow_loader *loader, const struct ow_node *at, const char *what,
                    const char *typed, const char *const *words)
{
    struct ow_text suggestion = {0};
    ow_text_add_suggestion(&suggestion, words, typed);
    ow_refuse(loader, at, "unknown %s \"%s\"; %s", what, typed, ow_text_string(&suggestion));
    ow_text_free(&suggestion);
}

void ow_refuse_missing(struct ow_loader *loader, const struct ow_node *map, const char *key,
                       const char *why)
{
    const struct ow_node absent = {.file = map->file, .line = map->line, .key = key, .parent = map};
    ow_refuse(loader, &absent, "this key is missing%s%s", why ? "; " : "", why ? why : "");
}

const struct ow_setting *ow_setting_get(const struct ow_setting *map, const char *key)
{
    const struct ow_setting *child = map ? map->first : NULL;
    while (child && !ow_same(child->key, key))
        child = child->next;
    return child;
}

struct ow_setting *ow_setting_new(struct ow_loader *loader, const struct ow_node *origin)
{
    struct ow_setting *setting = ow_keep_new(loader->memory, 1, sizeof *setting);
    setting->origin = origin;
    return setting;
}

void ow_setting_add_piece(struct ow_loader *loader, struct ow_setting *setting,
                          struct ow_piece piece)
{
    struct ow_piece *copy = ow_keep_new(loader->memory, 1, sizeof *copy);
    *copy = piece;
    copy->next = NULL;
    *(setting->pieces ? &setting->last_piece->next : &setting->pieces) = copy;
    setting->last_piece = copy;
}

void ow_setting_add_child(struct ow_loader *loader, struct ow_setting *parent, const char *key,
                          const struct ow_setting *child)
{
    struct ow_setting *copy = ow_keep_new(loader->memory, 1, sizeof *copy);
    *copy = *child;
    copy->key = key;
    copy->next = NULL;
    *(parent->first ? &parent->last->next : &parent->first) = copy;
    parent->last = copy;
    parent->count++;
}

const char *ow_setting_text(struct ow_loader *loader, const struct ow_setting *setting)
{
    struct ow_text text = {0};
    for (const struct ow_piece *piece = setting->pieces; piece; piece = piece->next)
        ow_text_add(&text, piece->text);
    return ow_keep(loader->memory, ow_text_take(&text));
}

/* `origin` may have moved on to where a part of `let` is used. */
static const struct ow_node *written(const struct ow_setting *setting)
{
    return setting->pieces ? setting->pieces->origin : setting->origin;
}

bool ow_setting_is_null(const struct ow_setting *setting)
{
    return setting->is_typed && ow_node_is_null(written(setting));
}

bool ow_setting_has(const struct ow_setting *setting, enum ow_piece_kind kind)
{
    for (const struct ow_piece *piece = setting->pieces; piece; piece = piece->next)
        if (piece->kind == kind)
            return true;
    return false;
}

/* Takes `value`. */
static json_t *unrounded(json_t *value, const struct ow_node *node)
{
    json_t *exact = NULL;
    if (!json_is_real(value) ||
        ow_json_parse(node->text, node->length, &exact, &(struct ow_error){0}) != OW_OK)
        return value;
    json_decref(value);
    return exact;
}

json_t *ow_setting_to_json(struct ow_loader *loader, const struct ow_setting *setting)
{
    if (setting->is_typed)
        return unrounded(ow_node_to_json(written(setting)), written(setting));
    if (setting->kind == OW_NODE_SCALAR)
        return json_string_nocheck(ow_setting_text(loader, setting));
    json_t *value = setting->kind == OW_NODE_MAP ? json_object() : json_array();
    for (const struct ow_setting *child = setting->first; child; child = child->next) {
        if (child->key)
            json_object_set_new(value, child->key, ow_setting_to_json(loader, child));
        else
            json_array_append_new(value, ow_setting_to_json(loader, child));
    }
    return value;
}
