#include "unit.h"

#include <string.h>

#include "article/checks/checks.h"
#include "article/checks/listing/search.h"
#include "article/page/charset.h"

#define URL "https://blog.test/post/"
#define CANONICAL "<link rel=canonical href=/post/>"
#define ATOM "<feed xmlns='http://www.w3.org/2005/Atom'>"

struct row {
    const char *name;
    const char *answer;
    bool passes;
};

static struct ow_fetched answer_of(const char *body)
{
    struct ow_fetched fetched = {.url = ow_copy(URL), .content_type = ow_copy("text/html")};
    ow_text_add(&fetched.body, body);
    return fetched;
}

static void run_rows(const struct row *rows, size_t count, const char *title,
                     char *(*check)(const struct ow_expected *, const struct ow_page *))
{
    for (size_t i = 0; i < count; i++) {
        struct ow_fetched fetched = answer_of(rows[i].answer);
        struct ow_page *page = ow_page_decode(&fetched);
        char *fault = check(&(struct ow_expected){.title = title, .url = URL}, page);
        if (rows[i].passes != !fault)
            fail_msg("%s: %s", rows[i].name, fault ? fault : "passes");
        free(fault);
        ow_page_free(page);
        ow_fetched_free(&fetched);
    }
}

static void the_title_is_alone_or_beside_the_site(void **unused)
{
    static const struct row rows[] = {
        {"alone", "<title>\n Jo’s café </title>", true},
        {"before the site", "<title>Jo's café – Blog</title>", true},
        {"after the site", "<title>Blog: Jo's café</title>", true},
        {"a site with no name", "<title>Jo's café - </title>", true},
        {"between two names", "<title>Site | Jo's café | Blog</title>", true},
        {"before a colon, as the heading shows", "<title>Jo's café: Site</title><h1>Jo's café</h1>",
         true},
        {"with a motto", "<title>Jo's café | Blog - of things</title>", true},
        {"in Latin-1", "<meta charset=iso-8859-1><title>Jo\x92s caf\xE9</title>", true},
        {"after a mark", "\uFEFF<meta charset=koi8-r><title>Jo's café</title>", true},
        {"in the wrong charset", "<meta charset=latin1><title>Jo's café</title>", false},
        {"longer", "<title>Jo's café closes | Blog</title>", false},
        {"with a subtitle", "<title>Jo's café: the end</title>", false},
        {"a sequel", "<title>Jo's café - part 2 | Blog</title>", false},
        {"with a prefix", "<title>Private: Jo's café – Blog</title>", false},
        {"a sequel, as the heading shows",
         "<title>Jo's café – part 2 – Blog</title><h1>Blog</h1><h1>Jo's café - part 2</h1>", false},
        {"a prefix, as the heading shows",
         "<title>Protected: Jo's café</title><h1>Protected: Jo's café</h1>", false},
        {"a banner above the title",
         "<title>Blog: Jo's café</title><h1>Blog: Jo's café</h1><h1>Jo's café</h1>", true},
        {"a heading with a date", "<title>Jo's café - Blog</title><h1>Jo's café - May</h1>", true},
        {"only in a drawing", "<svg><title>Jo's café</title></svg>", false},
        {"empty", "<title></title>", false},
        {"shared as another", "<title>Jo's café</title><meta property=og:title content=X>", false},
    };
    (void)unused;
    run_rows(rows, OW_COUNT(rows), "Jo's café", ow_check_title);
}

static void only_og_title_may_lose_what_looks_like_a_tag(void **unused)
{
    static const struct row rows[] = {
        {"og:title", "<title>A Vec&lt;T> grows</title><meta name=og:title content='A Vec grows'>",
         true},
        {"a word too", "<title>A Vec&lt;T> grows</title><meta name=og:title content='A Vec'>",
         false},
        {"the title itself", "<title>A Vec grows</title>", false},
    };
    (void)unused;
    run_rows(rows, OW_COUNT(rows), "A Vec<T> grows", ow_check_title);
}

static char *prove_canonical(const struct ow_expected *expected, const struct ow_page *page)
{
    const char *gap = NULL;
    char *fault = ow_check_canonical(expected, page, &gap);
    return fault ? fault : ow_copy(gap);
}

static void every_canonical_is_the_page(void **unused)
{
    static const struct row rows[] = {
        {"relative", CANONICAL, true},
        {"spelled otherwise", "<link rel=Canonical href=' //BLOG.test:443/post/#a'>", true},
        {"none", "<!--" CANONICAL "-->", false},
        {"a second one", CANONICAL "<link rel=canonical href=/>", false},
        {"another scheme", "<link rel=canonical href=http://blog.test/post/>", false},
        {"another query", "<link rel=canonical href=/post/?p=2>", false},
        {"moved by a base", "<base href=//far.test>" CANONICAL, false},
        {"shared as another", CANONICAL "<meta property=og:url content=/x/>", false},
    };
    (void)unused;
    run_rows(rows, OW_COUNT(rows), "", prove_canonical);
}

static struct ow_search search_in(const char *body)
{
    static char listing[] = "https://blog.test/";
    struct ow_search search = {.urls = {URL, URL},
                               .title = "A&B",
                               .marked_up = "AB",
                               .first_url = listing,
                               .page_number = 1};
    struct ow_fetched fetched = answer_of(body);
    struct ow_page *page = ow_page_decode(&fetched);
    if (ow_is_feed(&fetched))
        ow_search_feed(&search, &fetched);
    else
        ow_search_html(&search, page);
    ow_page_free(page);
    ow_fetched_free(&fetched);
    return search;
}

static void an_entry_has_the_url_and_the_title(void **unused)
{
    static const struct row rows[] = {
        {"a link", "<a href=/post/>A &amp; B</a>", true},
        {"with a date", "<a href=/post/>A & B <time>May</time></a>", true},
        {"after a date and a dash", "<a href=/post/><span>May 1</span> – A & B</a>", true},
        {"before a date in digits", "<a href=/post/>A & B <span>2026-05-01</span></a>", true},
        {"before a number", "<a href=/post/>A & B <span>2</span></a>", false},
        {"above a lesser heading", "<li><a href=/post/></a><h2>A & B</h2><h4>May</h4>", true},
        {"beside its like", "<li><a href=/post/></a><h2>A & B</h2><h2>Old</h2>", false},
        {"a card", "<a href=/post/><div><h2>A & B</h2><p>Once</p></div></a>", true},
        {"beside a heading", "<article><h2>A & B</h2><a href=/post/>More</a></article>", true},
        {"set as Markdown", "<a href=/post/><code>A</code>B</a>", true},
        {"only its signs gone", "<a href=/post/>AB</a>", false},
        {"a longer title", "<a href=/post/><em>A & B</em> again</a>", false},
        {"two entries", "<div><h2><a href=/x/>A & B</a></h2><a href=/post/>Old</a></div>", false},
        {"hidden", "<p hidden><a href=/post/>A & B</a>", false},
        {"RSS",
         "<rss><channel><item><title><![CDATA[A &amp; B]]></title><link> " URL
         "?utm=1 </link></item></channel></rss>",
         true},
        {"a permalink alone",
         "<rss><channel><item><title>A &amp; B</title><guid>" URL "</guid></item></channel></rss>",
         true},
        {"two items",
         "<rss><channel><item><title>A &amp; B</title></item><item><link>" URL
         "</link></item></channel></rss>",
         false},
        {"Atom",
         "\n<?xml version='1.0'?>" ATOM
         "<entry><title>A &amp; B</title><link href='/post/'/></entry></feed>",
         true},
        {"a related link",
         ATOM "<entry><title>A &amp; B</title><link rel='via' href='/post/'/></entry></feed>",
         false},
        {"a DTD",
         "<!DOCTYPE feed [<!ENTITY t 'A &#38;#38; B'>]>" ATOM
         "<entry><title>&t;</title><link href='/post/'/></entry></feed>",
         false},
    };
    (void)unused;
    for (size_t i = 0; i < OW_COUNT(rows); i++)
        if (search_in(rows[i].answer).found != rows[i].passes)
            fail_msg("%s", rows[i].name);
}

static void the_next_page_is_found(void **unused)
{
    static const char *const answers[] = {
        "<link rel=next href=/2>",
        "<a class=next href=/slide>x</a><a rel='nofollow next' href=/2>2</a>",
        "<a class=query-pagination-next href=/2>Weiter</a>",
        "<a href=/x>Next year</a><a href=/2>← Older posts</a>",
        "<feed><link rel='next' href='/2'/></feed>",
    };
    (void)unused;
    for (size_t i = 0; i < OW_COUNT(answers); i++) {
        char *next = search_in(answers[i]).next;
        if (!ow_same(next, "https://blog.test/2"))
            fail_msg("%s", answers[i]);
        free(next);
    }
}

static void numbered_pages_are_followed_within_the_listing(void **unused)
{
    static const struct {
        const char *answer;
        const char *next;
    } rows[] = {
        {"<a href=/page/20/>20</a><a href=/page/2/>2</a>", "https://blog.test/page/2/"},
        {"<a class=next href=/>Newer</a><a href=/page2>Before</a>", "https://blog.test/page2"},
        {"<a href='/?paged=2'>2</a>", "https://blog.test/?paged=2"},
        {"<a href=/tags/a/page/2/>2</a><a href=/2026/05/2/>2</a><a href=/page/>2</a>", NULL},
    };
    (void)unused;
    for (size_t i = 0; i < OW_COUNT(rows); i++) {
        char *next = search_in(rows[i].answer).next;
        if (rows[i].next ? !ow_same(next, rows[i].next) : next != NULL)
            fail_msg("%s", rows[i].answer);
        free(next);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_title_is_alone_or_beside_the_site),
        cmocka_unit_test(only_og_title_may_lose_what_looks_like_a_tag),
        cmocka_unit_test(every_canonical_is_the_page),
        cmocka_unit_test(an_entry_has_the_url_and_the_title),
        cmocka_unit_test(the_next_page_is_found),
        cmocka_unit_test(numbered_pages_are_followed_within_the_listing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
