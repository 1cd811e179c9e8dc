/* The `listing` check: follows the listing from page to page. */
#include "article/checks/checks.h"
#include "article/checks/fold.h"
#include "article/checks/listing/search.h"
#include "article/markdown/markdown.h"
#include "article/page/charset.h"
#include "article/url.h"

#define PAGES_MAX 100

bool ow_search_url(struct ow_search *search, const char *base, const char *reference)
{
    char *url = ow_url_resolve(base, reference);
    bool leads_there = ow_url_like(search->urls[0], url, OW_SAME_ENTRY) ||
                       ow_url_like(search->urls[1], url, OW_SAME_ENTRY);
    search->found_url = search->found_url || leads_there;
    free(url);
    return leads_there;
}

static char *search_answer(struct ow_search *search, const struct ow_fetched *fetched)
{
    if (search->page_number++ == 0)
        search->first_url = ow_copy(fetched->url);
    if (ow_is_feed(fetched))
        return ow_search_feed(search, fetched)
                   ? NULL
                   : ow_format("the feed at %s is not well-formed, or has a DTD", fetched->url);
    struct ow_page *page = ow_page_decode(fetched);
    if (!page)
        return ow_format("%s is nested too deeply to read", fetched->url);
    ow_search_html(search, page);
    ow_page_free(page);
    return NULL;
}

static char *describe_absence(const struct ow_search *search, const char *url, size_t pages,
                              bool has_more, const char *age)
{
    struct ow_text fault = {0};
    char *shown = ow_url_resolve(NULL, url);
    ow_text_printf(&fault, "%s %s (%s%zu page%s read", shown,
                   search->found_url ? "links to the article, but not under its title"
                                     : "has no entry for the article",
                   has_more ? "only the first " : "", pages, pages == 1 ? "" : "s");
    if (age)
        ow_text_printf(&fault, "; a cache answered, Age: %s", age);
    ow_text_add(&fault, ")");
    free(shown);
    return ow_text_take(&fault);
}

/* Until it is found, or the listing ends. Returns why a page could not be read, or NULL. */
static char *read_pages(struct ow_search *search, const struct ow_reader *reader, size_t *pages,
                        char **age)
{
    json_t *seen = json_object();
    char *fault = NULL;
    while (search->next && !search->found && !fault && json_object_size(seen) < PAGES_MAX &&
           !json_object_get(seen, search->next)) {
        struct ow_fetched fetched = {0};
        json_object_set_new_nocheck(seen, search->next, json_true());
        fault = ow_fetch(reader, search->next, &fetched);
        free(search->next);
        search->next = NULL;
        if (!fault)
            fault = search_answer(search, &fetched);
        if (!*age)
            *age = ow_copy(fetched.age);
        ow_fetched_free(&fetched);
    }
    *pages = json_object_size(seen);
    json_decref(seen);
    return fault;
}

char *ow_check_unlisted(const char *url, const struct ow_reader *reader, const char *listing_url)
{
    /* Any link to it counts, and another article may well have its title. */
    const char *no_title = "\x01";
    struct ow_search search = {.urls = {url, url},
                               .title = no_title,
                               .marked_up = no_title,
                               .less_tags = no_title,
                               .next = ow_copy(listing_url)};
    size_t pages = 0;
    char *age = NULL;
    char *fault = read_pages(&search, reader, &pages, &age);
    if (search.found_url) {
        free(fault);
        fault =
            ow_format("%s still links to it%s", search.first_url, age ? " (a cache answered)" : "");
    }
    free(search.next);
    free(search.first_url);
    free(age);
    return fault;
}

char *ow_check_listing(const struct ow_expected *expected, const char *final_url,
                       const struct ow_reader *reader, const char *listing_url)
{
    char *title = ow_fold(expected->title);
    char *words = ow_markdown_to_text(expected->title);
    char *marked_up = ow_fold(words);
    free(words);
    words = ow_without_tags(expected->title);
    char *less_tags = ow_fold(words);
    struct ow_search search = {.urls = {expected->url, final_url},
                               .title = title,
                               .marked_up = marked_up,
                               .less_tags = *less_tags ? less_tags : title,
                               .next = ow_copy(listing_url)};
    size_t pages = 0;
    char *age = NULL;
    char *fault = read_pages(&search, reader, &pages, &age);
    if (!fault && !search.found)
        fault =
            describe_absence(&search, listing_url, pages, search.next && pages == PAGES_MAX, age);
    free(search.next);
    free(search.first_url);
    free(title);
    free(words);
    free(marked_up);
    free(less_tags);
    free(age);
    return fault;
}
