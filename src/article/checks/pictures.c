/* The `pictures` check: what the article shows or offers is really served. */
#include <string.h>

#include "article/checks/places.h"
#include "article/files.h"
#include "article/markdown/references.h"
#include "article/url.h"
#include "base/json.h"

struct tally {
    const struct ow_expected *expected;
    const struct ow_reader *reader;
    json_t *asked; /* A set of URLs. */
    size_t served;
    size_t elsewhere;
};

json_t *ow_pictures_of(const struct ow_expected *expected)
{
    const char *markdown = expected->markdown;
    json_t *references = ow_may_have_media(markdown) ? ow_references_of(markdown) : NULL;
    json_t *pictures = json_array();
    for (size_t i = 0; i < json_array_size(references); i++) {
        json_t *reference = json_array_get(references, i);
        if (ow_reference_role(reference) == OW_REFERENCE_SHOWN || ow_reference_is_file(reference))
            json_array_append(pictures, reference);
    }
    json_decref(references);
    char *name = expected->cover ? ow_reference_name(expected->cover) : NULL;
    if (expected->cover) /* Whether it is shown is the theme's choice. */
        json_array_append_new(pictures, json_pack("{ss ss* si}", "target", expected->cover, "name",
                                                  name, "role", OW_REFERENCE_MENTIONED));
    free(name);
    return pictures;
}

/* Sites add parameters. The caller frees it. */
static char *key_of(const struct ow_expected *expected, const char *url)
{
    char *key = ow_place_of(expected->places, url);
    key[strcspn(key, "?#")] = '\0';
    return key;
}

/* A new object: each file that the page refers to, to the URLs by which it does. */
static json_t *index_page(const struct ow_expected *expected, const struct ow_page *page)
{
    json_t *references = ow_page_references(page);
    json_t *index = json_object();
    for (size_t i = 0; i < json_array_size(references); i++) {
        char *url =
            ow_url_resolve(page->base, ow_json_text(json_array_get(references, i), "target"));
        char *key = key_of(expected, url);
        if (!json_object_get(index, key))
            json_object_set_new(index, key, json_array());
        json_array_append_new(json_object_get(index, key), json_string(url));
        free(key);
        free(url);
    }
    json_decref(references);
    return index;
}

/* A new set: the ids that earlier versions had for this name, if this one has another. Other bytes
 * prove nothing, since a site may compress its pictures. */
static json_t *stale_ids(const struct ow_expected *expected, const char *name)
{
    const json_t *own = json_object_get(expected->files, name);
    json_t *ids = json_object();
    for (size_t i = 0; own && i < json_array_size(expected->previous_files); i++) {
        const json_t *old = json_object_get(json_array_get(expected->previous_files, i), name);
        if (old && !json_equal(old, own))
            json_object_set_new(ids, ow_file_id(old).text, json_true());
    }
    return ids;
}

static char *request(struct tally *tally, const char *url, const json_t *stale)
{
    if (json_object_get(tally->asked, url))
        return NULL;
    json_object_set_new(tally->asked, url, json_true());
    struct ow_fetched fetched = {0};
    char *fault = ow_fetch_file(tally->reader, url, json_object_size(stale) > 0, &fetched);
    if (fetched.is_elsewhere) {
        free(fault);
        fault = NULL;
    } else if (!fault && (ow_fetched_is_page(&fetched) || fetched.body.length == 0)) {
        fault = ow_format("%s gives %s in the file's place", url,
                          fetched.body.length > 0 ? "a web page" : "nothing");
    } else if (!fault && json_object_get(stale, fetched.file_id.text)) {
        fault = ow_format("%s is still the previous version's", url);
    }
    tally->served += !fetched.is_elsewhere;
    ow_fetched_free(&fetched);
    return fault;
}

static char *check_one(struct tally *tally, const json_t *reference, const char *url,
                       const json_t *on_page)
{
    const char *name = ow_json_text(reference, "name");
    bool is_needed = ow_reference_role(reference) != OW_REFERENCE_MENTIONED;
    if (!on_page && is_needed && name)
        return ow_format("%s is not on the page", name);
    json_t *stale = stale_ids(tally->expected, name);
    size_t asked = json_object_size(tally->asked);
    size_t served = tally->served;
    char *fault = !on_page && is_needed ? request(tally, url, stale) : NULL;
    for (size_t i = 0; !fault && i < json_array_size(on_page); i++)
        fault = request(tally, json_string_value(json_array_get(on_page, i)), stale);
    /* One picture counts once, in however many sizes it is offered. */
    bool was_served = tally->served > served;
    tally->served = served + was_served;
    tally->elsewhere += !was_served && json_object_size(tally->asked) > asked;
    json_decref(stale);
    return fault;
}

static void describe(const struct tally *tally, json_t *more)
{
    size_t count = tally->elsewhere;
    json_t *note =
        count == 1  ? json_string("1 picture lies on another host, and was not requested")
        : count > 1 ? json_sprintf("%zu pictures lie on other hosts, and were not requested", count)
                    : NULL;
    json_object_set_new(more, "detail",
                        json_sprintf("%zu file%s served%s%s", tally->served,
                                     tally->served == 1 ? " is" : "s are", note ? "; " : "",
                                     note ? json_string_value(note) : ""));
    json_object_set_new(more, "elsewhere", json_integer((json_int_t)count));
    json_object_set_new(more, "note", note);
}

char *ow_check_pictures(const struct ow_expected *expected, const json_t *references,
                        const struct ow_page *page, const struct ow_reader *reader, json_t *more)
{
    struct tally tally = {.expected = expected, .reader = reader, .asked = json_object()};
    json_t *index = index_page(expected, page);
    char *fault = NULL;
    for (size_t i = 0; !fault && i < json_array_size(references); i++) {
        const json_t *reference = json_array_get(references, i);
        char *url = ow_url_resolve(page->url, ow_json_text(reference, "target"));
        char *key = key_of(expected, url);
        fault = check_one(&tally, reference, url, json_object_get(index, key));
        free(key);
        free(url);
    }
    if (!fault)
        describe(&tally, more);
    json_decref(index);
    json_decref(tally.asked);
    return fault;
}
