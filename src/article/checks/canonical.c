/* The `canonical` check. */
#include "article/checks/checks.h"
#include "article/url.h"

/* The URL that was asked for leads to the page too, if by a redirect. */
static char *points_elsewhere(const char *source, const char *reference,
                              const struct ow_expected *expected, const struct ow_page *page)
{
    char *url = ow_url_resolve(page->base, reference);
    bool is_own = ow_url_like(page->url, url, OW_SAME_PAGE) ||
                  ow_url_like(expected->url, url, OW_SAME_PAGE) ||
                  (expected->canonical && ow_url_like(expected->canonical, url, OW_SAME_PAGE));
    char *fault = is_own ? NULL : ow_format("%s is %s, not %s", source, url, page->url);
    free(url);
    return fault;
}

char *ow_check_canonical(const struct ow_expected *expected, const struct ow_page *page,
                         const char **gap)
{
    bool has_link = false;
    char *fault = NULL;
    for (const GumboNode *node = page->root; node && !fault;
         node = ow_html_next(node, page->root)) {
        const char *shared_as = ow_html_meta(node, "og:url");
        const char *target = ow_html_attribute(node, "href");
        if (shared_as) {
            fault = points_elsewhere("og:url", shared_as, expected, page);
        } else if (ow_html_tag(node) == GUMBO_TAG_LINK && target &&
                   ow_html_has_word(node, "rel", "canonical")) {
            fault = points_elsewhere("the canonical link", target, expected, page);
            has_link = true;
        }
    }
    if (!fault && !has_link)
        *gap = "the theme sets no canonical link, so nothing shows that this is the page's own "
               "address";
    return fault;
}
