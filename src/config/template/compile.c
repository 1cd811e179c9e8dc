#include "config/template/compile.h"

#include <string.h>

#include "config/credentials.h"
#include "config/setting/read.h"
#include "config/template/names.h"
#include "config/template/text_plan.h"

struct ow_template *ow_template_new(struct ow_scope *scope, enum ow_template_kind kind)
{
    struct ow_template *template = ow_keep_new(scope->loader->memory, 1, sizeof *template);
    template->kind = kind;
    return template;
}

static struct ow_template *constant(struct ow_scope *scope, json_t *value)
{
    struct ow_template *template = ow_template_new(scope, OW_TEMPLATE_CONSTANT);
    template->constant = template->plan = ow_keep_json(scope->loader->memory, value);
    return template;
}

struct ow_template *ow_template_fixed(struct ow_scope *scope, const char *text, bool is_credential)
{
    struct ow_template *template = constant(scope, json_string_nocheck(text));
    if (is_credential)
        template->plan = NULL;
    return template;
}

void ow_template_add(struct ow_template *parent, const char *key, struct ow_template *child)
{
    if (!child)
        return;
    child->key = key;
    *(parent->first ? &parent->last->next : &parent->first) = child;
    parent->last = child;
}

static struct ow_template *compile_text(struct ow_scope *scope, const struct ow_setting *setting,
                                        enum ow_place place, bool is_credential)
{
    struct ow_loader *loader = scope->loader;
    if (!ow_read_kind(loader, setting, OW_NODE_SCALAR))
        return NULL;
    struct ow_template *template = ow_template_new(scope, OW_TEMPLATE_TEXT);
    template->place = place;
    for (const struct ow_piece *piece = setting->pieces; piece; piece = piece->next)
        template->part_count++;
    template->parts = ow_keep_new(loader->memory, template->part_count, sizeof *template->parts);

    struct ow_part *part = template->parts;
    for (const struct ow_piece *piece = setting->pieces; piece; piece = piece->next, part++) {
        const char *objection = ow_place_forbids_text(place, piece->text, strlen(piece->text));
        if (objection)
            ow_refuse(loader, piece->origin, "this %s", objection);
        if (piece->kind == OW_PIECE_PLACEHOLDER)
            ow_compile_placeholder(scope, piece, &part->placeholder);
        else
            part->fixed = piece->text;
    }
    template->plan = ow_text_plan(loader, setting, template, is_credential);
    return template;
}

struct ow_template *ow_compile_text(struct ow_scope *scope, const struct ow_setting *setting,
                                    enum ow_place place)
{
    return compile_text(scope, setting, place, false);
}

struct ow_template *ow_compile_texts(struct ow_scope *scope, const struct ow_setting *setting,
                                     enum ow_place place)
{
    if (!ow_read_kind(scope->loader, setting, OW_NODE_LIST))
        return NULL;
    struct ow_template *list = ow_template_new(scope, OW_TEMPLATE_LIST);
    for (const struct ow_setting *item = setting->first; item; item = item->next)
        ow_template_add(list, NULL, compile_text(scope, item, place, false));
    return list;
}

static void add_member(struct ow_scope *scope, struct ow_template *parent,
                       const struct ow_setting *setting, struct ow_template *member)
{
    if (setting->key && strstr(setting->key, "{{"))
        ow_refuse(scope->loader, setting->origin, "a key cannot hold a {{placeholder}}");
    if (member)
        member->may_vanish = true;
    ow_template_add(parent, setting->key, member);
}

struct ow_template *ow_compile_named_texts(struct ow_scope *scope, const struct ow_setting *setting,
                                           enum ow_place place)
{
    if (!ow_read_kind(scope->loader, setting, OW_NODE_MAP))
        return NULL;
    struct ow_template *map = ow_template_new(scope, OW_TEMPLATE_MAP);
    map->place = place;
    for (const struct ow_setting *entry = setting->first; entry; entry = entry->next) {
        add_member(scope, map, entry,
                   compile_text(scope, entry, place, ow_names_credential(entry->key)));
    }
    return map;
}

struct ow_template *ow_compile_form(struct ow_scope *scope, const struct ow_setting *setting,
                                    enum ow_place place)
{
    if (!ow_read_kind(scope->loader, setting, OW_NODE_MAP))
        return NULL;
    struct ow_template *map = ow_template_new(scope, OW_TEMPLATE_MAP);
    map->place = place;
    for (const struct ow_setting *entry = setting->first; entry; entry = entry->next) {
        bool is_text =
            entry->kind == OW_NODE_SCALAR &&
            !(ow_ends_with(entry->key, "[]") && ow_setting_has(entry, OW_PIECE_PLACEHOLDER));
        add_member(scope, map, entry,
                   is_text
                       ? compile_text(scope, entry, place, ow_field_names_credential(entry->key))
                       : ow_compile_json(scope, entry, OW_PLACE_JSON));
    }
    return map;
}

struct ow_template *ow_compile_json(struct ow_scope *scope, const struct ow_setting *setting,
                                    enum ow_place place)
{
    if (!setting)
        return NULL;
    if (setting->kind == OW_NODE_SCALAR) {
        json_t *value = ow_setting_to_json(scope->loader, setting);
        if (!json_is_string(value))
            return constant(scope, value);
        json_decref(value);
        bool is_credential =
            place == OW_PLACE_JSON && setting->key && ow_field_names_credential(setting->key);
        return compile_text(scope, setting, place, is_credential);
    }
    struct ow_template *container =
        ow_template_new(scope, setting->kind == OW_NODE_MAP ? OW_TEMPLATE_MAP : OW_TEMPLATE_LIST);
    container->place = place;
    for (const struct ow_setting *child = setting->first; child; child = child->next)
        add_member(scope, container, child, ow_compile_json(scope, child, place));
    return container;
}
