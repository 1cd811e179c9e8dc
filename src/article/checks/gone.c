#include "article/checks/gone.h"

#include "article/checks/round.h"
#include "article/page/charset.h"
#include "article/url.h"
#include "base/json.h"

/* Some sites send a missing page's readers to their front page, or to a like slug. */
static bool is_another_page(const struct ow_fetched *fetched, const char *url, const char *title)
{
    if (!*title || ow_url_like(url, fetched->url, OW_SAME_ENTRY))
        return false;
    struct ow_page *page = ow_page_decode(fetched);
    char *fault =
        page ? ow_check_title(&(struct ow_expected){.title = title, .markdown = ""}, page) : NULL;
    bool lacks_title = fault != NULL;
    free(fault);
    ow_page_free(page);
    return lacks_title;
}

/* An outage, or a wall before the whole site, proves nothing. */
static char *check_page(const char *url, const char *title, const struct ow_reader *reader)
{
    struct ow_fetched fetched = {0};
    char *fault = ow_fetch(reader, url, &fetched);
    if (ow_fetched_is_gone(&fetched)) {
        free(fault);
        fault = NULL;
    } else if (!fault && !is_another_page(&fetched, url, title)) {
        fault = ow_format("an anonymous reader still gets %s%s", fetched.url,
                          fetched.age ? " (a cache answered)" : "");
    }
    ow_fetched_free(&fetched);
    return fault;
}

/* Takes `fault`. */
static json_t *result_of(const char *name, char *fault, const char *passed)
{
    json_t *result = ow_check_result(name, !fault, fault ? fault : passed);
    free(fault);
    return result;
}

json_t *ow_check_gone(const char *url, const char *title, const struct ow_reader *reader,
                      const char *listing_url, const json_t *skip)
{
    json_t *page = ow_json_lists(skip, "status")
                       ? ow_check_skipped("status")
                       : result_of("status", check_page(url, title, reader),
                                   "an anonymous reader no longer gets the page");
    json_t *listing = ow_json_lists(skip, "listing")
                          ? ow_check_skipped("listing")
                          : result_of("listing", ow_check_unlisted(url, reader, listing_url),
                                      "the listing no longer links to it");
    return json_pack("{s[oo]}", "checks", page, listing);
}
