#include "article/meta.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#include "article/media.h"
#include "base/json.h"
#include "base/json_write.h"
#include "base/url.h"

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})
#define DAY_PATTERN "0000-00-00"

const char *const ow_facet_names[] = {"tags",  "categories", "authors", "excerpt",
                                      "cover", "canonical",  NULL};

static const char *const *const spellings[] = {
    [OW_FACET_TAGS] = LIST("tags", "tag"),
    [OW_FACET_CATEGORIES] = LIST("categories", "category"),
    [OW_FACET_AUTHORS] = LIST("authors", "author"),
    [OW_FACET_EXCERPT] = LIST("excerpt", "description", "summary"),
    [OW_FACET_COVER] = LIST("cover", "coverimage", "featureimage", "featuredimage", "heroimage",
                            "image", "images", "thumbnail"),
    [OW_FACET_CANONICAL] = LIST("canonical", "canonicalurl"),
};

static const char *const date_keys[] = {"date",        "publishdate", "pubdate", "pubdatetime",
                                        "publishedat", "published",   NULL};

static bool is_spelling(const char *key, const char *plain)
{
    for (; *key; key++)
        if (*key != '-' && *key != '_' && tolower((unsigned char)*key) != *plain++)
            return false;
    return !*plain;
}

static bool is_among(const char *key, const char *const *plain)
{
    while (*plain && !is_spelling(key, *plain))
        plain++;
    return *plain != NULL;
}

static struct ow_stated find_key(json_t *meta, const char *plain)
{
    struct ow_stated it = {0};
    json_object_foreach (meta, it.key, it.value) {
        if (is_spelling(it.key, plain) && !json_is_null(it.value))
            return it;
    }
    return (struct ow_stated){0};
}

/* Themes take a path, a list of paths, or a mapping with one beside its description. */
static json_t *picture_in(json_t *value)
{
    if (json_is_array(value))
        return picture_in(json_array_get(value, 0));
    for (const char *const *key = LIST("image", "path", "src", "url"); *key; key++)
        if (json_object_get(value, *key))
            return picture_in(json_object_get(value, *key));
    const char *text = json_string_value(value);
    return text && (ow_is_web_address(text) || ow_media_type(text)) ? value : NULL;
}

static json_t *value_for(enum ow_facet facet, json_t *value)
{
    if (facet == OW_FACET_COVER)
        return picture_in(value);
    if (facet == OW_FACET_CANONICAL)
        return json_is_string(value) && ow_is_web_address(json_string_value(value)) ? value : NULL;
    return value;
}

static struct ow_stated find_facet(json_t *meta, enum ow_facet facet)
{
    for (const char *const *plain = spellings[facet]; *plain; plain++) {
        struct ow_stated it = find_key(meta, *plain);
        it.value = value_for(facet, it.value);
        if (it.value)
            return it;
    }
    return (struct ow_stated){0};
}

struct ow_stated ow_meta_facet(json_t *meta, enum ow_facet facet)
{
    struct ow_stated it = find_facet(meta, facet);
    /* Zola and Hugo keep some keys in tables of their own. */
    for (const char *const *table = LIST("taxonomies", "extra", "params"); *table && !it.value;
         table++) {
        it.value = find_facet(json_object_get(meta, *table), facet).value;
        it.key = it.value ? *table : NULL;
    }
    return it;
}

static void add_names(json_t *names, const json_t *value, bool may_be_several)
{
    for (size_t i = 0; i < json_array_size(value); i++)
        add_names(names, json_array_get(value, i), false);
    if (json_is_object(value))
        add_names(names, json_object_get(value, "name"), false);
    if (!json_is_string(value) && !json_is_number(value))
        return;
    struct ow_text text = {0};
    ow_text_add_spelled(&text, value);
    char *rest = text.bytes;
    for (char *name; (name = strsep(&rest, may_be_several ? "," : ""));) {
        name += strspn(name, " ");
        size_t length = strlen(name);
        while (length > 0 && name[length - 1] == ' ')
            length--;
        if (length > 0)
            json_array_append_new(names, json_stringn(name, length));
    }
    ow_text_free(&text);
}

json_t *ow_meta_names(json_t *meta, enum ow_facet facet)
{
    json_t *names = json_array();
    add_names(names, ow_meta_facet(meta, facet).value, true);
    if (json_array_size(names) > 0)
        return names;
    json_decref(names);
    return NULL;
}

static bool says(const json_t *value, const char *const *words)
{
    struct ow_text text = {0};
    ow_text_add_spelled(&text, value);
    while (*words && strcasecmp(ow_text_string(&text), *words) != 0)
        words++;
    ow_text_free(&text);
    return *words != NULL;
}

#define NO "false", "no", "off", "0"

static const struct {
    const char *key;
    bool holds_unless; /* Any other value holds it, and not these. */
    const char *const *values;
} holds[] = {
    {"draft", true, LIST(NO, "")},
    {"isdraft", true, LIST(NO, "")},
    {"private", true, LIST(NO, "")},
    {"hidden", true, LIST(NO, "")},
    {"unlisted", true, LIST(NO, "")},
    {"headless", true, LIST(NO, "")},
    {"password", true, LIST("false", "")},
    {"visibility", true, LIST("public", "")},
    {"published", false, LIST(NO)},
    {"publish", false, LIST(NO)},
    {"status", false, LIST("draft", "private", "pending", "unpublished", "hidden")},
    {"poststatus", false, LIST("draft", "private", "pending")},
    {"render", false, LIST("never")}, /* These two are in Hugo's table `build`. */
    {"list", false, LIST("never")},
};

static bool has_expired(struct ow_stated it)
{
    struct ow_date date;
    return is_among(it.key, LIST("expirydate", "unpublishdate")) && json_is_string(it.value) &&
           ow_date_read(json_string_value(it.value), &date, &(struct ow_error){0}) == OW_OK &&
           date.at <= ow_now();
}

static struct ow_stated find_hold(json_t *table)
{
    struct ow_stated it = {0};
    json_object_foreach (table, it.key, it.value) {
        if (has_expired(it))
            return it;
        for (size_t i = 0; i < OW_COUNT(holds); i++)
            if (is_spelling(it.key, holds[i].key) && !json_is_null(it.value) &&
                says(it.value, holds[i].values) != holds[i].holds_unless)
                return it;
    }
    return (struct ow_stated){0};
}

struct ow_stated ow_meta_hold(json_t *meta)
{
    struct ow_stated it = find_hold(meta);
    for (const char *const *table = LIST("extra", "params", "build"); *table && !it.key; table++)
        it = find_hold(find_key(meta, *table).value);
    return it;
}

bool ow_meta_is_about_holding(const char *key)
{
    for (size_t i = 0; i < OW_COUNT(holds); i++)
        if (is_spelling(key, holds[i].key))
            return true;
    return false;
}

bool ow_meta_is_date(const char *key)
{
    return is_among(key, date_keys);
}

static bool is_ahead(const struct ow_date *date)
{
    const char *time = strchr(date->normal.text, 'T');
    time_t seconds = date->at / OW_SECOND_MS;
    struct tm fields;
    if ((time && strpbrk(time, "Z+-")) || !gmtime_r(&seconds, &fields))
        return date->at > ow_now();
    fields.tm_isdst = -1;
    return mktime(&fields) * OW_SECOND_MS > ow_now();
}

static void weigh(struct ow_article_date *best, const struct ow_date *date, const char *key)
{
    struct ow_article_date it = {true, *date, key, is_ahead(date)};
    if (!best->is_known || ((it.is_ahead || date->at > ow_now()) && date->at > best->date.at))
        *best = it;
}

static bool starts_with_day(const char *slug)
{
    for (const char *sign = DAY_PATTERN; *sign; sign++, slug++)
        if (*sign == '0' ? !isdigit((unsigned char)*slug) : *slug != *sign)
            return false;
    return !isdigit((unsigned char)*slug);
}

enum ow_code ow_meta_date(json_t *meta, const char *slug, struct ow_article_date *out,
                          struct ow_error *err)
{
    struct ow_date date;
    struct ow_error fault;
    const char *unreadable = NULL;
    *out = (struct ow_article_date){0};
    for (const char *const *plain = date_keys; *plain; plain++) {
        struct ow_stated it = find_key(meta, *plain);
        if (!it.value || ow_same(json_string_value(it.value), ""))
            continue;
        struct ow_text text = {0};
        ow_text_add_spelled(&text, it.value);
        enum ow_code code = ow_date_read(text.bytes, &date, &fault);
        bool may_be_no_date =
            ow_same(*plain, "published") && strlen(text.bytes) < strlen("1/2/2026");
        ow_text_free(&text);
        if (code == OW_OK) {
            weigh(out, &date, it.key);
        } else if (!may_be_no_date) {
            unreadable = it.key;
            *err = fault;
        }
    }
    char *day = starts_with_day(slug) ? ow_must(strndup(slug, strlen(DAY_PATTERN))) : NULL;
    if (day && ow_date_read(day, &date, &(struct ow_error){0}) == OW_OK)
        weigh(out, &date, NULL);
    free(day);
    if (!unreadable)
        return OW_OK;
    out->key = unreadable;
    return OW_INVALID;
}
