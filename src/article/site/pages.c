#include "article/site/pages.h"

#include <string.h>
#include <time.h>

#include "article/site/layout.h"
#include "base/asset.h"

#define SITE_NAME "Articles"
#define POSTS_PER_PAGE 20
#define LISTING_PAGES_MAX 100 /* The reader's checks follow no more, so then pages grow longer. */
#define POSTS_IN_FEED 50

/* Articles keep their raw HTML. This lets it show pictures, sound, styles and other sites'
 * players, and nothing else. */
#define POLICY \
    "default-src 'none'; script-src 'none'; style-src 'unsafe-inline'; img-src * data:; " \
    "media-src *; frame-src https:; base-uri 'none'; form-action 'none'"

extern const struct ow_asset ow_article_assets[];

/* Adds `markup` with each $ replaced by the next argument, a string, as text. */
static void add(struct ow_text *page, const char *markup, ...)
{
    va_list values;
    va_start(values, markup);
    for (const char *gap; (gap = strchr(markup, '$')); markup = gap + 1) {
        ow_text_add_bytes(page, markup, (size_t)(gap - markup));
        ow_text_add_html(page, va_arg(values, const char *));
    }
    ow_text_add(page, markup);
    va_end(values);
}

static char *post_address(const char *url, const struct ow_post *post)
{
    struct ow_text address = {0};
    ow_text_printf(&address, "%s/", url);
    ow_text_add_percent_encoded(&address, post->slug, strlen(post->slug));
    ow_text_add(&address, "/");
    return ow_text_take(&address);
}

static void open_head(struct ow_text *page, const char *title, const char *address,
                      const char *language)
{
    add(page, "<!doctype html>\n" OW_SITE_MARK "\n");
    add(page, language ? "<html lang=\"$\">\n" : "<html>\n", language);
    add(page,
        "<head>\n<meta charset=\"utf-8\">\n"
        "<meta http-equiv=\"Content-Security-Policy\" content=\"" POLICY "\">\n"
        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
        "<title>$</title>\n<meta property=\"og:title\" content=\"$\">\n"
        "<link rel=\"canonical\" href=\"$\">\n<meta property=\"og:url\" content=\"$\">\n",
        title, title, address, address);
}

static void open_body(struct ow_text *page, const char *url)
{
    add(page,
        "<link rel=\"alternate\" type=\"application/atom+xml\" href=\"$/" OW_SITE_FEED "\">\n"
        "<link rel=\"icon\" href=\"data:,\">\n<style>\n",
        url);
    ow_text_add(page, ow_asset_find(ow_article_assets, "style.css")->text);
    add(page,
        "</style>\n</head>\n<body>\n"
        "<nav><a href=\"$/\">All articles</a> <a href=\"$/" OW_SITE_FEED "\">Feed</a></nav>\n"
        "<main>\n",
        url, url);
}

static void add_day(struct ow_text *page, const struct ow_post *post)
{
    struct tm day = {0};
    char month[16];
    strptime(post->day.text, "%F", &day);
    strftime(month, sizeof month, "%B", &day);
    ow_text_printf(page, "<time datetime=\"%.10s\">%d %s %.4s</time>", post->day.text, day.tm_mday,
                   month, post->day.text);
}

void ow_page_open_article(struct ow_text *page, const char *url, const struct ow_post *post)
{
    char *address = post_address(url, post);
    open_head(page, post->title, address, post->language);
    add(page, "<meta property=\"og:type\" content=\"article\">\n");
    if (post->description)
        add(page, "<meta name=\"description\" content=\"$\">\n", post->description);
    open_body(page, url);
    add(page, "<header><h1 dir=\"auto\">$</h1>", post->title);
    add_day(page, post);
    if (post->cover)
        add(page, "<img class=\"cover\" src=\"$\" alt=\"\">", post->cover);
    add(page, "</header>\n<article dir=\"auto\">\n");
    free(address);
}

/* No words follow the body, so a tag that the author left open has nothing to swallow. */
void ow_page_close_article(struct ow_text *page)
{
    add(page, "</article>\n</main>\n</body>\n</html>\n");
}

static size_t posts_per_page(size_t post_count)
{
    size_t needed = (post_count + LISTING_PAGES_MAX - 1) / LISTING_PAGES_MAX;
    return needed > POSTS_PER_PAGE ? needed : POSTS_PER_PAGE;
}

size_t ow_listing_page_count(size_t post_count)
{
    return post_count == 0 ? 1 : 1 + (post_count - 1) / posts_per_page(post_count);
}

char *ow_listing_path(size_t number)
{
    return number == 1 ? ow_copy("") : ow_format("page/%zu/", number);
}

static void add_listing_entry(struct ow_text *page, const char *url, const struct ow_post *post)
{
    char *address = post_address(url, post);
    add(page, "<li><h2 dir=\"auto\"><a href=\"$\">$</a></h2>", address, post->title);
    add_day(page, post);
    if (post->description)
        add(page, "<p dir=\"auto\">$</p>", post->description);
    add(page, "</li>\n");
    free(address);
}

static void add_listing_link(struct ow_text *page, const char *url, size_t number,
                             const char *relation, const char *words)
{
    char *path = ow_listing_path(number);
    add(page, "<a rel=\"$\" href=\"$/$\">$</a>", relation, url, path, words);
    free(path);
}

void ow_page_listing(struct ow_text *page, const char *url, const struct ow_post *posts,
                     size_t count, size_t number)
{
    char *path = ow_listing_path(number);
    char *address = ow_format("%s/%s", url, path);
    open_head(page, SITE_NAME, address, NULL);
    open_body(page, url);
    add(page, "<header><h1>" SITE_NAME "</h1></header>\n<ul class=\"entries\">\n");
    size_t each = posts_per_page(count);
    for (size_t i = (number - 1) * each; i < number * each && i < count; i++)
        add_listing_entry(page, url, &posts[i]);
    add(page, "</ul>\n</main>\n<nav>");
    if (number > 1)
        add_listing_link(page, url, number - 1, "prev", "← Newer");
    if (number < ow_listing_page_count(count))
        add_listing_link(page, url, number + 1, "next", "Older →");
    add(page, "</nav>\n</body>\n</html>\n");
    free(address);
    free(path);
}

/* Atom has no use for a time before 1970, and ow_time_format() cannot write one. */
static struct ow_time_text feed_time(int64_t at)
{
    return ow_time_format(ow_later(at, 0));
}

/* XML has no way to write these two, which are no characters. The caller frees it. */
static char *for_xml(const char *text)
{
    char *copy = ow_copy(text);
    for (char *at = copy; *at; at++)
        if (ow_starts_with(at, "\xEF\xBF\xBE") || ow_starts_with(at, "\xEF\xBF\xBF"))
            at[2] = '\xBD'; /* U+FFFD */
    return copy;
}

static void add_feed_entry(struct ow_text *page, const char *url, const struct ow_post *post)
{
    char *address = post_address(url, post);
    char *title = for_xml(post->title);
    char *description = post->description ? for_xml(post->description) : NULL;
    add(page,
        "<entry>\n<title>$</title>\n<link href=\"$\"/>\n<id>$</id>\n"
        "<published>$</published>\n<updated>$</updated>\n",
        title, address, address, feed_time(post->published_at).text,
        feed_time(post->updated_at).text);
    if (description)
        add(page, "<summary>$</summary>\n", description);
    add(page, "</entry>\n");
    free(description);
    free(title);
    free(address);
}

void ow_page_feed(struct ow_text *page, const char *url, const struct ow_post *posts, size_t count)
{
    int64_t updated_at = 0;
    for (size_t i = 0; i < count; i++)
        updated_at = ow_later(updated_at, posts[i].updated_at);
    add(page,
        "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n" OW_SITE_MARK "\n"
        "<feed xmlns=\"http://www.w3.org/2005/Atom\">\n<title>" SITE_NAME "</title>\n"
        "<id>$/</id>\n<link href=\"$/\"/>\n<link rel=\"self\" href=\"$/" OW_SITE_FEED "\"/>\n"
        "<author><name>$</name></author>\n<updated>$</updated>\n",
        url, url, url, url, feed_time(updated_at).text);
    for (size_t i = 0; i < count && i < POSTS_IN_FEED; i++)
        add_feed_entry(page, url, &posts[i]);
    add(page, "</feed>\n");
}
