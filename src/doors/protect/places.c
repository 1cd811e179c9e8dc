#include "doors/protect/places.h"

#include <glob.h>
#include <string.h>

enum base { HOME, CONFIG, CLAUDE, COPILOT, PROJECT };

static const struct {
    const char *variable;
    const char *under_home; /* If that is not set. */
} bases[] = {
    [HOME] = {"HOME", ""},
    [CONFIG] = {"XDG_CONFIG_HOME", "/.config"},
    [CLAUDE] = {"CLAUDE_CONFIG_DIR", ""},
    [COPILOT] = {"COPILOT_HOME", "/.copilot"},
};

static const struct {
    const char *client;
    enum base base;
    const char *pattern;
} files[] = {
    {"Claude Desktop", CONFIG, "Claude/claude_desktop_config.json"},
    {"Claude Code", CLAUDE, ".claude.json"},
    {"Cursor", HOME, ".cursor/mcp.json"},
    {"VS Code", CONFIG, "Code{, - Insiders}/User/{,profiles/*/}{mcp,settings}.json"},
    {"VS Code", HOME, ".vscode-server/data/User/mcp.json"},
    {"VS Code", COPILOT, "mcp-config.json"},
    {"Claude Code", PROJECT, ".mcp.json"},
    {"Cursor", PROJECT, ".cursor/mcp.json"},
    {"VS Code", PROJECT, ".vscode/{mcp,settings}.json"},
    {"VS Code", PROJECT, "*.code-workspace"},
};

/* The keys that lead to an object of servers. "*" is any project. */
static const char *const shapes[][4] = {
    {"mcpServers"},     {"projects", "*", "mcpServers"}, {"servers"},
    {"mcp", "servers"}, {"settings", "mcp", "servers"},  {"mcp.servers"},
};

/* NULL if there is no home. */
static char *folder_of(enum base base)
{
    if (base == PROJECT)
        return realpath(".", NULL);
    const char *named = getenv(bases[base].variable);
    const char *home = getenv("HOME");
    if (named && *named == '/')
        return ow_copy(named);
    return home && *home ? ow_format("%s%s", home, bases[base].under_home) : NULL;
}

json_t *ow_places_find(void)
{
    json_t *found = json_array();
    for (size_t i = 0; i < OW_COUNT(files); i++) {
        char *folder = folder_of(files[i].base);
        if (!folder)
            continue;
        struct ow_text pattern = {0};
        for (const char *at = folder; *at; at++)
            ow_text_printf(&pattern, "%s%c", strchr("\\*?[]{},", *at) ? "\\" : "", *at);
        ow_text_printf(&pattern, "/%s", files[i].pattern);
        glob_t paths = {0};
        glob(pattern.bytes, GLOB_BRACE, NULL, &paths);
        for (size_t k = 0; k < paths.gl_pathc; k++)
            json_array_append_new(
                found, json_pack("{s:o, s:s, s:b}", "path", json_string_nocheck(paths.gl_pathv[k]),
                                 "client", files[i].client, "is_users", files[i].base != PROJECT));
        globfree(&paths);
        ow_text_free(&pattern);
        free(folder);
    }
    return found;
}

struct search {
    struct ow_place *places;
    size_t count;
};

static void follow(struct search *search, struct ow_span object, const char *const *keys,
                   const char *project)
{
    if (*keys && !ow_same(*keys, "*")) {
        follow(search, ow_span_member(object, *keys), keys + 1, project);
        return;
    }
    for (struct ow_span key, value = {0}; ow_span_next_member(object, &key, &value);) {
        char *name = ow_span_string(key);
        if (name && *keys) {
            follow(search, value, keys + 1, name);
        } else if (name && ow_span_is_object(value)) {
            search->places = ow_grow(search->places, search->count, sizeof *search->places);
            search->places[search->count++] =
                (struct ow_place){ow_copy(project), ow_copy(name), value};
        }
        free(name);
    }
}

static int by_position(const void *left, const void *right)
{
    const char *first = ((const struct ow_place *)left)->entry.bytes;
    const char *second = ((const struct ow_place *)right)->entry.bytes;
    return (first > second) - (first < second);
}

struct ow_place *ow_places_in(struct ow_span root, size_t *count)
{
    struct search search = {0};
    for (size_t i = 0; i < OW_COUNT(shapes); i++)
        follow(&search, root, shapes[i], NULL);
    if (search.places)
        qsort(search.places, search.count, sizeof *search.places, by_position);
    *count = search.count;
    return search.places;
}

void ow_places_free(struct ow_place *places, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        free(places[i].project);
        free(places[i].name);
    }
    free(places);
}
