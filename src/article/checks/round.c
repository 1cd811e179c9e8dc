#include "article/checks/round.h"

#include <string.h>
#include <strings.h>

#include "article/page/charset.h"
#include "base/json.h"

#define DETAIL_BYTES_MAX 600

enum check { STATUS, BODY, TITLE, CANONICAL, LISTING, CHECK_COUNT };

const char *const ow_check_names[] = {"status", "body", "title", "canonical", "listing", NULL};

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

static char *find_fault(const struct round *round, enum check check, json_t *sides)
{
    if (check == STATUS)
        return ow_copy(round->fetch_fault);
    if (check == LISTING)
        return ow_check_listing(round->expected,
                                round->page ? round->page->url : round->expected->url,
                                round->reader, round->listing_url);
    if (round->fetch_fault)
        return ow_copy("not checked: there is no page to read");
    if (!round->page)
        return ow_format("not checked: the page is over %d elements deep", OW_PAGE_DEPTH_MAX);
    if (check == BODY)
        return ow_check_body(round->expected, round->page, sides);
    return check == TITLE ? ow_check_title(round->expected, round->page)
                          : ow_check_canonical(round->expected, round->page);
}

static json_t *run_check(const struct round *round, enum check check)
{
    json_t *sides = json_object();
    char *fault = find_fault(round, check, sides);
    struct ow_text words = {0};
    ow_text_add(&words, fault ? fault : passed[check]);
    if (round->fetched.age && (check == STATUS || (fault && round->page && check != LISTING)))
        ow_text_printf(&words, " (a cache answered, Age: %s)", round->fetched.age);
    char *detail = ow_excerpt(words.bytes, words.length, DETAIL_BYTES_MAX);
    json_t *result =
        json_pack("{s:s, s:b, s:s}", "name", ow_check_names[check], "ok", !fault, "detail", detail);
    json_object_update_new(result, sides);
    ow_text_free(&words);
    free(detail);
    free(fault);
    return result;
}

json_t *ow_check_round(const struct ow_expected *expected, const struct ow_reader *reader,
                       const char *listing_url, const json_t *skip)
{
    struct round round = {.expected = expected, .reader = reader, .listing_url = listing_url};
    fetch_page(&round);
    json_t *checks = json_array();
    for (enum check check = STATUS; check < CHECK_COUNT; check++) {
        const char *name = ow_check_names[check];
        json_array_append_new(checks, ow_json_lists(skip, name)
                                          ? json_pack("{s:s, s:b, s:s, s:b}", "name", name, "ok",
                                                      true, "detail", "skipped", "skipped", true)
                                          : run_check(&round, check));
    }
    ow_page_free(round.page);
    ow_fetched_free(&round.fetched);
    free(round.fetch_fault);
    return checks;
}
