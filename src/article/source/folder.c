#include "article/source/folder.h"

#include <dirent.h>
#include <errno.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/words.h"

struct search {
    struct ow_article_paths found;
    json_t *seen; /* A set of the files and folders so far, which ends a loop of links. */
};

/* At the root of a generator's site, the rest is themes, templates and what it has built. */
static const struct {
    const char *marks[5];
    const char *folders[5];
} generators[] = {
    {{"hugo.toml", "hugo.yaml", "config.toml", "config/_default"}, {"content"}},
    {{"_config.yml"}, {"_drafts", "_posts", "source/_drafts", "source/_posts"}},
    {{"astro.config.mjs", "astro.config.ts"}, {"src/content"}},
};

static bool has(const char *folder, const char *name)
{
    char *path = ow_path_from(folder, name);
    bool is_there = access(path, F_OK) == 0;
    free(path);
    return is_there;
}

static bool has_any(const char *folder, const char *const *names)
{
    while (*names && !has(folder, *names))
        names++;
    return *names != NULL;
}

static bool is_markdown(const char *name)
{
    static const char *const endings[] = {".md", ".markdown", ".mdx", NULL};
    char *ending = ow_lower_copy(strrchr(name, '.') ? strrchr(name, '.') : "");
    bool is_it = ow_word_index(endings, ending) >= 0;
    free(ending);
    return is_it;
}

/* A post may well be called license.md or security.md, so those count only in capitals. */
static bool is_about_the_folder(const char *name)
{
    static const char *const stems[] = {"LICENSE",  "CHANGELOG",       "CONTRIBUTING",
                                        "SECURITY", "CODE_OF_CONDUCT", NULL};
    char *stem = ow_must(strndup(name, strcspn(name, ".")));
    bool is_it = *name == '_' || strcasecmp(stem, "readme") == 0 || ow_word_index(stems, stem) >= 0;
    free(stem);
    return is_it;
}

static bool may_hold_articles(const char *name)
{
    return *name == '_' ? ow_same(name, "_posts") || ow_same(name, "_drafts")
                        : !ow_same(name, "node_modules");
}

static bool is_new(struct search *search, const struct stat *file)
{
    char *key = ow_format("%ju %ju", (uintmax_t)file->st_dev, (uintmax_t)file->st_ino);
    bool was_seen = json_object_get(search->seen, key) != NULL;
    json_object_set_new(search->seen, key, json_true());
    free(key);
    return !was_seen;
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

/* Adds the folder's files, and puts its folders on `pending`. */
static void list_folder(struct search *search, const char *folder, bool is_bundle, json_t *pending)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_visible, alphasort);
    if (count < 0)
        json_array_append_new(
            search->found.unreadable,
            json_pack("{ss so}", "detail", strerror(errno), "path", json_string_nocheck(folder)));
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        char *path = ow_format("%s%s%s", folder, ow_ends_with(folder, "/") ? "" : "/", name);
        struct stat file;
        bool is_there = stat(path, &file) == 0;
        json_t *list = NULL;
        if (is_there && S_ISDIR(file.st_mode))
            list = may_hold_articles(name) ? pending : NULL;
        else if (!is_markdown(name))
            list = NULL;
        else if (is_about_the_folder(name) || (is_bundle && !ow_starts_with(name, "index.")) ||
                 (is_there && !S_ISREG(file.st_mode)))
            list = search->found.passed_over;
        else if (!is_there || is_new(search, &file)) /* Reading a broken link will tell of it. */
            list = search->found.articles;
        if (list)
            json_array_append_new(list, json_string_nocheck(path));
        free(path);
        free(entries[i]);
    }
    free(entries);
}

static bool is_site_root(const char *folder, json_t *pending)
{
    for (size_t i = 0; i < OW_COUNT(generators); i++) {
        if (!has_any(folder, generators[i].marks) || !has_any(folder, generators[i].folders))
            continue;
        for (const char *const *name = generators[i].folders; *name; name++) {
            char *path = ow_format("%s%s%s", folder, ow_ends_with(folder, "/") ? "" : "/", *name);
            if (has(folder, *name))
                json_array_append_new(pending, json_string_nocheck(path));
            free(path);
        }
        return true;
    }
    return false;
}

static void walk(struct search *search, const char *top)
{
    json_t *pending = json_pack("[o]", json_string_nocheck(top));
    for (size_t i = 0; i < json_array_size(pending); i++) {
        const char *folder = json_string_value(json_array_get(pending, i));
        struct stat file;
        if (stat(folder, &file) == 0 && is_new(search, &file) && !is_site_root(folder, pending))
            list_folder(search, folder, i > 0 && has(folder, "index.md"), pending);
    }
    json_decref(pending);
}

struct ow_article_paths ow_articles_find(const json_t *operands)
{
    struct search search = {{json_array(), json_array(), json_array()}, json_object()};
    for (size_t i = 0; i < json_array_size(operands); i++) {
        json_t *path = json_array_get(operands, i);
        struct stat file;
        bool is_there = stat(json_string_value(path), &file) == 0;
        if (is_there && S_ISDIR(file.st_mode))
            walk(&search, json_string_value(path));
        else if (!is_there || is_new(&search, &file))
            json_array_append(search.found.articles, path);
    }
    json_decref(search.seen);
    return search.found;
}

void ow_article_paths_free(struct ow_article_paths *paths)
{
    json_decref(paths->articles);
    json_decref(paths->passed_over);
    json_decref(paths->unreadable);
}
