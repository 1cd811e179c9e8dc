#include "article/checks/places.h"

#include <string.h>

#include "article/files.h"
#include "article/markdown/references.h"
#include "article/media.h"
#include "article/url.h"
#include "base/json.h"
#include "base/url.h"

/* As ow_reference_name() spells it. */
static char *path_of(const char *url)
{
    const char *path = strchr(strstr(url, "://") + strlen("://"), '/');
    char *name = path ? ow_reference_name(path + strspn(path, "/") - 1) : NULL;
    return name ? name : ow_copy("");
}

/* Takes `path`. */
static void add_path(json_t *paths, char *path, const char *word)
{
    struct ow_text encoded = {0};
    for (const char *at = path; *at; at++)
        (strchr("%?#", *at) ? ow_text_add_percent_encoded : ow_text_add_bytes)(&encoded, at, 1);
    char *name = ow_reference_name(encoded.bytes);
    ow_json_set_text(paths, name, word);
    free(name);
    ow_text_free(&encoded);
    free(path);
}

static void add_name(json_t *places, const char *name, const char *word)
{
    json_t *paths = json_object_get(places, "paths");
    const char *page_url = ow_json_text(places, "page");
    if (*name == '/') {
        add_path(paths, ow_copy(name), word);
        return;
    }
    char *folder_url = ow_url_resolve(page_url, "./");
    char *folder = path_of(folder_url);
    add_path(json_object_get(places, "moved"), ow_format("/%s", name), word);
    add_path(paths, ow_format("%s/%s", folder, name), word);
    free(folder);
    free(folder_url);
}

static void add_files(json_t *places, json_t *files)
{
    json_t *named = ow_files_by_name(files);
    const char *name = NULL;
    const json_t *digest = NULL;
    json_object_foreach (named, name, digest) {
        struct ow_hex id = ow_file_id(digest);
        id.text[OW_SHORT_ID_DIGITS] = '\0';
        ow_json_set_text(json_object_get(places, "ids"), id.text, id.text);
        add_name(places, name, id.text);
    }
    json_decref(named);
}

json_t *ow_places_new(const struct ow_expected *expected, const json_t *references,
                      const char *page_url)
{
    json_t *places = json_pack("{ss s{} s{} s{}}", "page", page_url, "paths", "moved", "ids");
    for (size_t i = 0; i < json_array_size(references); i++) {
        const char *name = ow_json_text(json_array_get(references, i), "name");
        if (name && *name != '/')
            add_name(places, name, name);
    }
    for (size_t i = json_array_size(expected->previous_files); i-- > 0;)
        add_files(places, json_array_get(expected->previous_files, i));
    add_files(places, expected->files);
    return places;
}

/* Some themes start a relative path at the site's root, and Hugo names a resized copy NAME_hu... */
static const char *find_by_path(const json_t *places, const char *path)
{
    const json_t *paths = json_object_get(places, "paths");
    const char *word = ow_json_text(paths, path);
    const char *resized = strstr(basename(path), "_hu");
    if (!word && resized) {
        char *original = ow_format("%.*s%s", (int)(resized - path), path, strrchr(path, '.'));
        word = ow_json_text(paths, original);
        free(original);
    }
    return word ? word : ow_json_text(json_object_get(places, "moved"), path);
}

char *ow_place_of(const json_t *places, const char *url)
{
    char *path = places && ow_is_web_address(url) ? path_of(url) : NULL;
    const char *word = NULL;
    if (path && ow_media_type(path)) {
        for (const char *at = basename(path); !word && strlen(at) > OW_SHORT_ID_DIGITS; at++)
            word = json_string_value(
                json_object_getn(json_object_get(places, "ids"), at, OW_SHORT_ID_DIGITS));
        if (!word && ow_url_like(ow_json_text(places, "page"), url, OW_SAME_ORIGIN))
            word = find_by_path(places, path);
    }
    free(path);
    return word ? ow_format("file:%s", word) : ow_copy(url);
}
