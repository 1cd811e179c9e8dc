#include "config/override.h"

#include "config/setting/read.h"

enum level { INTENT, STEP, ROUTE, LOOKUP, LEVEL_COUNT };

static const char *const selectors[] = {
    [INTENT] = "intent", [STEP] = "step", [ROUTE] = "route", NULL};

static const struct {
    const char *key;
    enum level level;
} changeable[] = {
    {"hold_window", INTENT}, {"verify", INTENT},
    {"lookup", STEP},        {"contract", ROUTE},
    {"timeout", ROUTE},      {"verdicts", ROUTE},
    {"result", ROUTE},       {"always", LOOKUP},
    {"ask_first", LOOKUP},   {"absence_is_proof_after", LOOKUP},
};

struct change {
    struct ow_loader *loader;
    const struct ow_setting *setting;
    bool has_reached[LEVEL_COUNT];
    bool is_aside; /* What is said of publishing is not true of a withdrawal, unless it is named. */
    bool names_aside; /* Its `step` or `route` is one that only a withdrawal has. */
};

static struct ow_setting *empty_like(struct ow_loader *loader, const struct ow_setting *container)
{
    struct ow_setting *copy = ow_setting_new(loader, container->origin);
    copy->kind = container->kind;
    return copy;
}

/* A copy of `map` that has `value` at `key`; `map` itself for no value. */
static const struct ow_setting *with_key(struct ow_loader *loader, const struct ow_setting *map,
                                         const char *key, const struct ow_setting *value)
{
    if (!value)
        return map;
    struct ow_setting *copy = empty_like(loader, map);
    for (const struct ow_setting *child = map->first; child; child = child->next)
        if (!ow_same(child->key, key))
            ow_setting_add_child(loader, copy, child->key, child);
    ow_setting_add_child(loader, copy, key, value);
    return copy;
}

/* Unlike the other keys, these join what is there. */
static const struct ow_setting *add_headers(struct ow_loader *loader,
                                            const struct ow_setting *route,
                                            const struct ow_setting *added)
{
    const struct ow_setting *http = ow_setting_get(route, "http");
    if (!ow_read_kind(loader, added, OW_NODE_MAP))
        return route;
    if (!http) {
        ow_refuse(loader, added->origin, "only a route over \"http\" has headers");
        return route;
    }
    const struct ow_setting *headers = ow_setting_get(http, "headers");
    headers = headers ? headers : added;
    for (const struct ow_setting *header = added->first; header; header = header->next)
        headers = with_key(loader, headers, header->key, header);
    return with_key(loader, route, "http", with_key(loader, http, "headers", headers));
}

static const struct ow_setting *change_each(struct change *change, enum level level,
                                            const struct ow_setting *container);

/* What is malformed passes through, to be refused by its reader. */
static const struct ow_setting *change_one(struct change *change, enum level level,
                                           const struct ow_setting *map)
{
    struct ow_loader *loader = change->loader;
    if (!map || map->kind != OW_NODE_MAP)
        return map;
    if (level == INTENT)
        change->is_aside = (ow_setting_get(map, "withdraws") || ow_setting_get(map, "renames")) &&
                           !ow_setting_get(change->setting, selectors[INTENT]);
    bool takes_all = !change->is_aside || (change->names_aside && level != INTENT);
    change->has_reached[level] |= takes_all;
    for (size_t i = 0; i < OW_COUNT(changeable); i++)
        if (changeable[i].level == level && (takes_all || ow_same(changeable[i].key, "timeout")))
            map = with_key(loader, map, changeable[i].key,
                           ow_setting_get(change->setting, changeable[i].key));
    if (level == ROUTE)
        map = add_headers(loader, map, ow_setting_get(change->setting, "headers"));
    if (level == INTENT)
        map =
            with_key(loader, map, "steps", change_each(change, STEP, ow_setting_get(map, "steps")));
    if (level == STEP) {
        map = with_key(loader, map, "routes",
                       change_each(change, ROUTE, ow_setting_get(map, "routes")));
        map = with_key(loader, map, "lookup",
                       change_one(change, LOOKUP, ow_setting_get(map, "lookup")));
    }
    return map;
}

static const struct ow_setting *change_each(struct change *change, enum level level,
                                            const struct ow_setting *container)
{
    struct ow_loader *loader = change->loader;
    if (!container || container->kind == OW_NODE_SCALAR)
        return container;
    const char *wanted =
        ow_read_text(loader, ow_setting_get(change->setting, selectors[level]), NULL);
    struct ow_setting *copy = empty_like(loader, container);
    for (const struct ow_setting *child = container->first; child; child = child->next) {
        const char *name =
            child->key ? child->key : ow_read_text(loader, ow_setting_get(child, "name"), NULL);
        bool is_chosen = !wanted || ow_same(name, wanted);
        ow_setting_add_child(loader, copy, child->key,
                             is_chosen ? change_one(change, level, child) : child);
    }
    return copy;
}

/* An override that changes nothing would let the user trust a contract that is not in force. */
static void refuse_misses(const struct change *change)
{
    for (enum level level = INTENT; selectors[level]; level++) {
        const struct ow_setting *selector = ow_setting_get(change->setting, selectors[level]);
        if (selector && !change->has_reached[level])
            ow_refuse(change->loader, selector->origin, "there is no %s \"%s\" to change",
                      selectors[level], ow_setting_text(change->loader, selector));
    }
    for (size_t i = 0; i < OW_COUNT(changeable); i++) {
        const struct ow_setting *value = ow_setting_get(change->setting, changeable[i].key);
        if (value && changeable[i].level == LOOKUP && !change->has_reached[LOOKUP])
            ow_refuse(change->loader, value->origin, "there is no lookup to change");
    }
}

static const struct ow_setting *apply(struct ow_loader *loader, const struct ow_setting *setting,
                                      const struct ow_setting *intents)
{
    const char *keys[OW_COUNT(changeable) + 2] = {"headers"};
    for (size_t i = 0; i < OW_COUNT(changeable); i++)
        keys[i + 1] = changeable[i].key;
    if (!ow_read_keys(loader, setting, keys, selectors))
        return intents;
    struct change change = {.loader = loader, .setting = setting};
    const struct ow_setting *changed = change_each(&change, INTENT, intents);
    if (!change.has_reached[ROUTE]) {
        change.names_aside = true;
        changed = change_each(&change, INTENT, intents);
    }
    refuse_misses(&change);
    return changed;
}

const struct ow_setting *ow_override(struct ow_loader *loader, const struct ow_setting *setting,
                                     const struct ow_setting *intents)
{
    for (const struct ow_setting *item = ow_read_each(loader, setting); item; item = item->next)
        intents = apply(loader, item, intents);
    return intents;
}
