#include "article/checks/round.h"

#include <string.h>
#include <strings.h>

#include "article/checks/places.h"
#include "article/checks/status.h"
#include "article/page/charset.h"
#include "base/json.h"

#define DETAIL_BYTES_MAX 600

enum check { STATUS, BODY, TITLE, CANONICAL, LISTING, PICTURES, CHECK_COUNT };

const char *const ow_check_names[] = {"status",  "body",     "title", "canonical",
                                      "listing", "pictures", NULL};

static const char *const passed[CHECK_COUNT] = {
    [STATUS] = "an anonymous reader gets the page",
    [BODY] = "every block is there, in order",
    [TITLE] = "the page has the title",
    [CANONICAL] = "the page names its own URL",
    [LISTING] = "the listing has the article",
};

struct round {
    const struct ow_expected *expected;
    const struct ow_reader *reader;
    const char *listing_url;
    struct ow_fetched fetched;
    char *fetch_fault;
    struct ow_page *page; /* NULL if it could not be fetched or read. */
    json_t *pictures;
};

static bool is_type(const char *content_type, const char *type)
{
    return strcspn(content_type, "; \t") == strlen(type) &&
           strncasecmp(content_type, type, strlen(type)) == 0;
}

static void fetch_page(struct round *round)
{
    round->fetch_fault = ow_fetch(round->reader, round->expected->url, &round->fetched);
    if (round->fetch_fault)
        return;
    const char *type = round->fetched.content_type;
    if (is_type(type, "text/html") || is_type(type, "application/xhtml+xml"))
        round->page = ow_page_decode(&round->fetched);
    else
        round->fetch_fault =
            ow_format("%s is not HTML: its Content-Type is \"%s\"", round->fetched.url, type);
}

static char *check_status(const struct round *round, json_t *more)
{
    if (!round->page)
        return ow_copy(round->fetch_fault);
    if (ow_asks_not_to_be_indexed(&round->fetched, round->page)) {
        ow_json_set_text(more, "note",
                         "The page says noindex, so search engines will leave it out");
        json_object_set_new(more, "detail", json_sprintf("%s, which says noindex", passed[STATUS]));
    }
    return ow_check_readable(&round->fetched, round->page);
}

static char *check_canonical(const struct round *round, json_t *more)
{
    const char *gap = NULL;
    char *fault = ow_check_canonical(round->expected, round->page, &gap);
    if (gap)
        json_object_update_new(more, json_pack("{ss sb}", "detail", gap, "skipped", true));
    return fault;
}

/* `more` gets other members of the check's result, and perhaps the `detail` of a pass. */
static char *find_fault(const struct round *round, enum check check, json_t *more)
{
    const struct ow_expected *expected = round->expected;
    if (check == STATUS)
        return check_status(round, more);
    if (check == LISTING)
        return ow_check_listing(expected, round->page ? round->page->url : expected->url,
                                round->reader, round->listing_url);
    if (round->fetch_fault)
        return ow_copy("not checked: there is no page to read");
    if (!round->page)
        return ow_format("not checked: the page is over %d elements deep", OW_PAGE_DEPTH_MAX);
    if (check == BODY)
        return ow_check_body(expected, round->page, more);
    if (check == PICTURES)
        return ow_check_pictures(expected, round->pictures, round->page, round->reader, more);
    return check == TITLE ? ow_check_title(expected, round->page) : check_canonical(round, more);
}

json_t *ow_check_result(const char *name, bool ok, const char *words)
{
    char *detail = ow_excerpt(words, strlen(words), DETAIL_BYTES_MAX);
    json_t *result = json_pack("{ss sb ss}", "name", name, "ok", ok, "detail", detail);
    free(detail);
    return result;
}

json_t *ow_check_skipped(const char *name)
{
    json_t *result = ow_check_result(name, true, "skipped");
    json_object_set_new(result, "skipped", json_true());
    return result;
}

static json_t *run_check(const struct round *round, enum check check)
{
    json_t *more = json_object();
    char *fault = find_fault(round, check, more);
    const char *pass = ow_json_text(more, "detail");
    struct ow_text words = {0};
    ow_text_add(&words, fault ? fault : pass ? pass : passed[check]);
    if (round->fetched.age && (check == STATUS || (fault && round->page && check < LISTING)))
        ow_text_printf(&words, " (a cache answered, Age: %s)", round->fetched.age);
    json_t *result = ow_check_result(ow_check_names[check], !fault, ow_text_string(&words));
    json_object_update_missing_new(result, more);
    ow_text_free(&words);
    free(fault);
    return result;
}

json_t *ow_check_round(const struct ow_expected *expected, const struct ow_reader *reader,
                       const char *listing_url, const json_t *skip)
{
    struct ow_expected placed = *expected;
    struct round round = {.expected = &placed,
                          .reader = reader,
                          .listing_url = listing_url,
                          .pictures = ow_pictures_of(expected)};
    fetch_page(&round);
    bool has_pictures = json_array_size(round.pictures) > 0;
    json_t *places = round.page && (has_pictures || json_array_size(expected->previous_files) > 0)
                         ? ow_places_new(expected, round.pictures, round.page->url)
                         : NULL;
    placed.places = places;
    json_t *checks = json_array();
    for (enum check check = STATUS; check < (has_pictures ? CHECK_COUNT : PICTURES); check++) {
        const char *name = ow_check_names[check];
        json_array_append_new(checks, ow_json_lists(skip, name) ? ow_check_skipped(name)
                                                                : run_check(&round, check));
    }
    bool has_moved = round.page && !ow_same(round.page->url, expected->url);
    json_t *answer =
        json_pack("{so ss*}", "checks", checks, "url", has_moved ? round.page->url : NULL);
    json_decref(places);
    json_decref(round.pictures);
    ow_page_free(round.page);
    ow_fetched_free(&round.fetched);
    free(round.fetch_fault);
    return answer;
}
