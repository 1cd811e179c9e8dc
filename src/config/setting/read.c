#include "config/setting/read.h"

#include <string.h>
#include <strings.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/words.h"

enum { NAME_BYTES_MAX = 100, SIZE_BYTES_MAX = 1 << 30, PORT_MAX = 65535 };

static const char digits[] = "0123456789";

bool ow_read_kind(struct ow_loader *loader, const struct ow_setting *setting,
                  enum ow_node_kind kind)
{
    static const char *const kinds[] = {
        [OW_NODE_SCALAR] = "a single value",
        [OW_NODE_LIST] = "a list",
        [OW_NODE_MAP] = "a mapping of keys to values",
    };
    if (!setting)
        return false;
    bool is_null = ow_setting_is_null(setting);
    if (setting->kind == kind && !is_null)
        return true;
    ow_refuse(loader, setting->origin, "expected %s, but found %s", kinds[kind],
              is_null ? "nothing" : kinds[setting->kind]);
    return false;
}

const struct ow_setting *ow_read_first(struct ow_loader *loader, const struct ow_setting *setting,
                                       enum ow_node_kind kind)
{
    return ow_read_kind(loader, setting, kind) ? setting->first : NULL;
}

const struct ow_setting *ow_read_each(struct ow_loader *loader, const struct ow_setting *setting)
{
    if (!setting || setting->kind == OW_NODE_LIST)
        return setting ? setting->first : NULL;
    struct ow_setting *only = ow_keep_new(loader->memory, 1, sizeof *only);
    *only = *setting;
    only->next = NULL;
    return only;
}

/* A wrong key is not the fault of its value, which may be written elsewhere. */
static const struct ow_node *place_of(const struct ow_setting *setting)
{
    return setting->place ? setting->place : setting->origin;
}

static size_t word_count(const char *const *words)
{
    size_t count = 0;
    while (words && words[count])
        count++;
    return count;
}

bool ow_read_keys(struct ow_loader *loader, const struct ow_setting *setting,
                  const char *const *keys, const char *const *more)
{
    size_t count = word_count(keys);
    size_t total = count + word_count(more);
    const char **known = ow_alloc(total + 1, sizeof *known);
    for (size_t i = 0; i < total; i++)
        known[i] = i < count ? keys[i] : more[i - count];

    const struct ow_setting *child = ow_read_first(loader, setting, OW_NODE_MAP);
    while (child && ow_word_index(known, child->key) >= 0)
        child = child->next;
    if (child)
        ow_refuse_word(loader, place_of(child), "key", child->key, known);
    free(known);
    return setting && setting->kind == OW_NODE_MAP && !child;
}

const struct ow_setting *ow_require(struct ow_loader *loader, const struct ow_setting *map,
                                    const char *key)
{
    const struct ow_setting *child = ow_setting_get(map, key);
    if (map && !child)
        ow_refuse_missing(loader, map->origin, key, NULL);
    return child;
}

const struct ow_setting *ow_read_one_of(struct ow_loader *loader, const struct ow_setting *map,
                                        const char *const *keys)
{
    const struct ow_setting *found = NULL;
    for (const struct ow_setting *child = map->first; child; child = child->next) {
        if (ow_word_index(keys, child->key) < 0)
            continue;
        if (found)
            ow_refuse(loader, place_of(child), "\"%s\" and \"%s\" exclude each other; keep one",
                      found->key, child->key);
        else
            found = child;
    }
    return found;
}

const char *ow_read_any_text(struct ow_loader *loader, const struct ow_setting *setting,
                             const char *fallback)
{
    if (!ow_read_kind(loader, setting, OW_NODE_SCALAR))
        return fallback;
    if (ow_setting_has(setting, OW_PIECE_PLACEHOLDER))
        ow_refuse(loader, setting->origin,
                  "this is the same for every operation, so it cannot hold a {{placeholder}}");
    return ow_setting_text(loader, setting);
}

const char *ow_read_text(struct ow_loader *loader, const struct ow_setting *setting,
                         const char *fallback)
{
    const char *text = ow_read_any_text(loader, setting, NULL);
    if (text && !*text)
        ow_refuse(loader, setting->origin, "this cannot be empty");
    return text && *text ? text : fallback;
}

int ow_read_word(struct ow_loader *loader, const struct ow_setting *setting,
                 const char *const *words, int fallback)
{
    const char *word = ow_read_text(loader, setting, NULL);
    int index = ow_word_index(words, word);
    if (word && index < 0)
        ow_refuse_word(loader, setting->origin, "value", word, words);
    return index < 0 ? fallback : index;
}

bool ow_read_flag(struct ow_loader *loader, const struct ow_setting *setting, bool fallback)
{
    const char *text = ow_read_text(loader, setting, NULL);
    if (!text)
        return fallback;
    if (strcasecmp(text, "true") != 0 && strcasecmp(text, "false") != 0)
        ow_refuse(loader, setting->origin, "expected true or false, but found \"%s\"", text);
    return strcasecmp(text, "true") == 0;
}

/* Tools that follow YAML 1.1 rewrite `off` as `false`. */
bool ow_read_is_off(struct ow_loader *loader, const struct ow_setting *setting)
{
    return setting && setting->kind == OW_NODE_SCALAR &&
           ow_word_index(OW_WORDS("off", "false"), ow_read_text(loader, setting, "")) >= 0;
}

size_t ow_read_count(struct ow_loader *loader, const struct ow_setting *setting, size_t most,
                     size_t fallback)
{
    const char *text = ow_read_text(loader, setting, NULL);
    if (!text)
        return fallback;
    size_t count = text[strspn(text, digits)] ? 0 : strtoul(text, NULL, 10);
    if (count < 1 || count > most)
        ow_refuse(loader, setting->origin,
                  "expected a whole number from 1 to %zu, but found \"%s\"", most, text);
    return count;
}

size_t ow_read_size(struct ow_loader *loader, const struct ow_setting *setting, size_t fallback)
{
    static const struct {
        const char *name;
        double bytes;
    } units[] = {{"", 1},     {"B", 1},         {"kB", 1e3},      {"MB", 1e6},
                 {"GB", 1e9}, {"KiB", 1 << 10}, {"MiB", 1 << 20}, {"GiB", 1 << 30}};
    const char *text = ow_read_text(loader, setting, NULL);
    if (!text)
        return fallback;
    char *unit = NULL;
    double amount = strtod(text, &unit);
    for (size_t i = 0; i < OW_COUNT(units); i++) {
        double bytes = amount * units[i].bytes;
        if (strcasecmp(unit + strspn(unit, " "), units[i].name) == 0 && bytes >= 1 &&
            bytes <= SIZE_BYTES_MAX)
            return (size_t)bytes;
    }
    ow_refuse(loader, setting->origin,
              "expected a size such as 64KiB or 8MiB, up to 1GiB, but found \"%s\"", text);
    return fallback;
}

int64_t ow_read_any_duration(struct ow_loader *loader, const struct ow_setting *setting,
                             int64_t fallback_ms)
{
    const char *text = ow_read_text(loader, setting, NULL);
    int64_t duration_ms = fallback_ms;
    if (text && !ow_duration_parse(text, &duration_ms))
        ow_refuse(loader, setting->origin,
                  "expected a duration such as 200ms, 10s, 5m, 24h or 7d, but found \"%s\"", text);
    return duration_ms;
}

int64_t ow_read_duration(struct ow_loader *loader, const struct ow_setting *setting,
                         int64_t fallback_ms)
{
    int64_t duration_ms = ow_read_any_duration(loader, setting, fallback_ms);
    if (setting && duration_ms == 0)
        ow_refuse(loader, setting->origin, "this must be longer than zero");
    return duration_ms;
}

const char *ow_read_path(struct ow_loader *loader, const struct ow_setting *setting)
{
    const char *text = ow_read_text(loader, setting, NULL);
    if (!text)
        return NULL;
    const char *home = getenv("HOME");
    char *path = home && ow_starts_with(text, "~/") ? ow_format("%s%s", home, text + 1)
                                                    : ow_path_from(loader->folder, text);
    /* One spelling for one path, since paths are part of plans. */
    struct ow_text tidy = {0};
    char *rest = NULL;
    for (char *name = strtok_r(path, "/", &rest); name; name = strtok_r(NULL, "/", &rest))
        if (!ow_same(name, "."))
            ow_text_printf(&tidy, "/%s", name);
    free(path);
    return tidy.length ? ow_keep(loader->memory, ow_text_take(&tidy)) : "/";
}

const char *ow_read_address(struct ow_loader *loader, const struct ow_setting *setting)
{
    const char *text = ow_read_text(loader, setting, NULL);
    if (!text)
        return NULL;
    const char *colon = strrchr(text, ':');
    const char *port = colon && colon > text ? colon + 1 : "";
    if (!*port || port[strspn(port, digits)] || strtoul(port, NULL, 10) > PORT_MAX ||
        strpbrk(text, "/ "))
        ow_refuse(loader, setting->origin,
                  "expected an address and port such as 127.0.0.1:7411, but found \"%s\"", text);
    return text;
}

const char *ow_read_pointer(struct ow_loader *loader, const struct ow_setting *setting)
{
    const char *pointer = ow_read_any_text(loader, setting, NULL);
    if (pointer)
        ow_check_pointer(loader, setting->origin, pointer);
    return pointer;
}

void ow_check_pointer(struct ow_loader *loader, const struct ow_node *at, const char *pointer)
{
    if (*pointer && *pointer != '/')
        ow_refuse(loader, at, "a JSON pointer starts with a slash; did you mean \"/%s\"?", pointer);
    for (const char *tilde = strchr(pointer, '~'); tilde; tilde = strchr(tilde + 1, '~'))
        if (tilde[1] != '0' && tilde[1] != '1')
            ow_refuse(loader, at, "in a JSON pointer, write ~0 for a tilde and ~1 for a slash");
}

void ow_check_name(struct ow_loader *loader, const struct ow_node *at, const char *name)
{
    size_t length =
        strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_");
    if (length == 0 || length > NAME_BYTES_MAX || name[length])
        ow_refuse(loader, at, "a name is 1 to %d letters, digits, - and _", NAME_BYTES_MAX);
}
