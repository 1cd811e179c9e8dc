/* Entries and next-page links in RSS and Atom. */
#include <libxml/parser.h>
#include <limits.h>
#include <string.h>

#include "article/checks/fold.h"
#include "article/checks/listing/search.h"
#include "article/page/charset.h"
#include "article/page/visible.h"
#include "article/url.h"

bool ow_is_feed(const struct ow_fetched *fetched)
{
    const char *tag = strchr(ow_text_string(&fetched->body), '<');
    while (tag && (tag[1] == '?' || tag[1] == '!'))
        tag = strchr(tag + 1, '<');
    return tag && (ow_starts_with(tag, "<rss") || ow_starts_with(tag, "<feed") ||
                   ow_starts_with(tag, "<rdf:RDF"));
}

static bool is_named(const xmlNode *node, const char *name)
{
    return node->type == XML_ELEMENT_NODE && ow_same((const char *)node->name, name);
}

/* Moves a string of libxml2's, or NULL, to memory that free() takes. */
static char *own(xmlChar *value)
{
    char *copy = ow_copy((const char *)value);
    xmlFree(value);
    return copy;
}

static bool has_value(const xmlNode *node, const char *attribute, const char *value,
                      const char *by_default)
{
    char *given = own(xmlGetProp(node, (const xmlChar *)attribute));
    bool has = ow_same(given ? given : by_default, value);
    free(given);
    return has;
}

/* Where a <link> leads: Atom has that in `href`, and RSS in its text. */
static char *target_of(const xmlNode *link, const char *feed_url)
{
    char *reference = own(xmlGetProp(link, (const xmlChar *)"href"));
    if (!reference)
        reference = own(ow_must(xmlNodeGetContent(link)));
    char *given_base = own(xmlNodeGetBase(link->doc, link));
    char *base = ow_url_resolve(feed_url, given_base ? given_base : "");
    char *target = ow_url_resolve(base, reference);
    free(reference);
    free(given_base);
    free(base);
    return target;
}

/* Atom says whether a title is HTML. RSS does not, and both kinds are common. */
static bool is_title(const struct ow_search *search, const xmlNode *title, const char *feed_url)
{
    char *text = own(ow_must(xmlNodeGetContent(title)));
    bool is_it = ow_folds_to(text, search->title);
    if (!is_it && has_value(title, "type", "html", is_named(title->parent, "item") ? "html" : "")) {
        struct ow_page *page = ow_page_parse(text, strlen(text), feed_url);
        char *shown = page ? ow_html_text(page->root) : NULL;
        is_it = shown && ow_folds_to(shown, search->title);
        free(shown);
        ow_page_free(page);
    }
    free(text);
    return is_it;
}

static void search_entry(struct ow_search *search, const xmlNode *entry, const char *feed_url)
{
    bool has_link = false;
    for (const xmlNode *field = entry->children; field; field = field->next)
        has_link = has_link || is_named(field, "link");
    bool has_url = false;
    const xmlNode *title = NULL;
    for (const xmlNode *field = entry->children; field; field = field->next) {
        if (is_named(field, "title") && field->ns == entry->ns) {
            title = field;
        } else if ((is_named(field, "link") && has_value(field, "rel", "alternate", "alternate")) ||
                   (is_named(field, "guid") && has_value(field, "isPermaLink", "true", "true") &&
                    !has_link)) {
            char *target = target_of(field, feed_url);
            has_url = has_url || ow_search_url(search, NULL, target);
            free(target);
        }
    }
    search->found = has_url && title && is_title(search, title, feed_url);
}

static void search_list(struct ow_search *search, const xmlNode *list, const char *feed_url)
{
    for (const xmlNode *node = list->children; node && !search->found; node = node->next) {
        if (is_named(node, "channel"))
            search_list(search, node, feed_url);
        else if (is_named(node, "item") || is_named(node, "entry"))
            search_entry(search, node, feed_url);
        else if (is_named(node, "link") && !search->next && has_value(node, "rel", "next", ""))
            search->next = target_of(node, feed_url);
    }
}

bool ow_search_feed(struct ow_search *search, const struct ow_fetched *fetched)
{
    /* Templates often leave a blank line before the XML declaration. */
    size_t blanks = strspn(fetched->body.bytes, " \t\r\n");
    size_t length = fetched->body.length - blanks;
    if (length > INT_MAX)
        return false;
    char *charset =
        strstr(fetched->content_type, "xml") ? ow_charset_named(fetched->content_type) : NULL;
    xmlDoc *feed = xmlReadMemory(fetched->body.bytes + blanks, (int)length, NULL, charset,
                                 XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING);
    bool readable = feed && !feed->intSubset;
    if (readable)
        search_list(search, xmlDocGetRootElement(feed), fetched->url);
    xmlFreeDoc(feed);
    free(charset);
    return readable;
}
