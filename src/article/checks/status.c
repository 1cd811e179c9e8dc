#include "article/checks/status.h"

#include <string.h>
#include <strings.h>

#include "article/page/charset.h"
#include "article/url.h"

#define SPACES " \t\r\n"

static bool is_in_noscript(const GumboNode *node)
{
    while (node && ow_html_tag(node) != GUMBO_TAG_NOSCRIPT)
        node = node->parent;
    return node != NULL;
}

/* Where "5; url='/there'" leads; NULL if it only reloads the page. The caller frees it. */
static char *refresh_target(const struct ow_page *page, const char *content)
{
    content += strspn(content, SPACES "0123456789.");
    content += strspn(content, SPACES ";,");
    if (strncasecmp(content, "url", 3) == 0 && content[3 + strspn(content + 3, SPACES)] == '=')
        content = strchr(content, '=') + 1;
    content += strspn(content, SPACES "'\"");
    char *reference = ow_must(strndup(content, strcspn(content, "'\"")));
    char *target = ow_url_resolve(page->base, reference);
    if (!*reference || ow_url_like(page->url, target, OW_SAME_PAGE)) {
        free(target);
        target = NULL;
    }
    free(reference);
    return target;
}

char *ow_check_readable(const struct ow_fetched *fetched, const struct ow_page *page)
{
    for (const GumboNode *node = page->root; node; node = ow_html_next(node, page->root)) {
        const char *content = ow_html_attribute(node, "content");
        bool refreshes = ow_html_tag(node) == GUMBO_TAG_META && content &&
                         ow_html_has_word(node, "http-equiv", "refresh") && !is_in_noscript(node);
        char *target = refreshes ? refresh_target(page, content) : NULL;
        char *fault = target ? ow_format("a meta refresh sends readers on to %s", target) : NULL;
        free(target);
        if (fault)
            return fault;
    }
    return ow_charset_is_missing(fetched)
               ? ow_copy("the page has text beyond ASCII and declares no encoding, so browsers may "
                         "garble it; add <meta charset=\"utf-8\"> to the theme")
               : NULL;
}

bool ow_asks_not_to_be_indexed(const struct ow_fetched *fetched, const struct ow_page *page)
{
    for (const GumboNode *node = page->root; node; node = ow_html_next(node, page->root)) {
        const char *rules = ow_html_meta(node, "robots");
        if (rules && (strcasestr(rules, "noindex") || strcasecmp(rules, "none") == 0))
            return true;
    }
    return fetched->robots && strcasestr(fetched->robots, "noindex");
}
