#include "unit.h"

#include <string.h>

#include "article/checks/checks.h"
#include "base/json.h"

#define URL "https://blog.test/post/"
#define THREE "One.\n\nTwo.\n\nThree."
#define LINK "See [it](https://far.test/a?v=2#top)."

struct row {
    const char *name;
    const char *markdown;
    const char *html;
    const char *fault; /* Part of it; NULL if the check passes. */
};

static void run_row(const struct row *row, const char *previous)
{
    char *html =
        ow_format("<!doctype html><nav><a href=/>Home</a></nav><main><article><h1>Post</h1>"
                  "<div>%s</div></article></main><footer><p>Bye.</p></footer>",
                  row->html);
    struct ow_page *page = ow_page_parse(html, strlen(html), URL);
    json_t *versions = json_pack("[s*]", previous);
    json_t *ignore = json_pack("[s]", "advert");
    struct ow_expected expected = {.title = "Story",
                                   .markdown = row->markdown,
                                   .url = URL,
                                   .previous = versions,
                                   .ignore = ignore};
    json_t *sides = json_object();
    char *fault = ow_check_body(&expected, page, sides);
    assert_true(fault || json_object_size(sides) == 0);
    json_decref(sides);
    if (row->fault ? !fault || !strstr(fault, row->fault) : fault != NULL)
        fail_msg("%s: %s", row->name, fault ? fault : "passes");
    free(fault);
    json_decref(versions);
    json_decref(ignore);
    ow_page_free(page);
    free(html);
}

static void run_rows(const struct row *rows, size_t count, const char *previous)
{
    for (size_t i = 0; i < count; i++)
        run_row(&rows[i], previous);
}

static void blocks_are_whole_and_in_order(void **unused)
{
    static const struct row rows[] = {
        {"all is there", THREE, "<p>One.<p>Two.<p>Three.", NULL},
        {"the last is missing", THREE, "<p>One.<p>Two.", "block 3 of 3 is missing: \"Three.\""},
        {"one is cut", THREE, "<p>One.<p>Tw<p>Three.", "block 2"},
        {"one is longer", THREE, "<p>One.<p>Two. Not.<p>Three.", "block 2"},
        {"two are swapped", THREE, "<p>One.<p>Three.<p>Two.", "block 2"},
        {"one is doubled", THREE, "<p>One.<p>Two.<p>Two.<p>Three.", "block 3"},
        {"a refrain comes twice", "La.\n\nLa.", "<p>La.", "block 2"},
        {"a paragraph intrudes", THREE, "<p>One.<p>Buy.<p>Two.<p>Three.", "after \"Buy.\""},
        {"an ignored one does not", THREE, "<p>One.<p class='a advert'>Buy.<p>Two.<p>Three.", NULL},
        {"nor does a box", THREE, "<p>One.<div><p>Buy.</div><p>Two.<p>Three.", NULL},
        {"nor a byline or a share line", THREE, "<p>By me<p>One.<p>Two.<p>Three.<p>Share", NULL},
        {"an item intrudes", "- a\n- b", "<ul><li>a<li>x<li>b</ul>", "after \"x\""},
        {"a lead repeats the opening", THREE, "<p>One.<p>One.<p>Two.<p>Three.", NULL},
        {"sections wrap the blocks", THREE, "<section><p>One.</section><section><p>Two.<p>Three.",
         NULL},
        {"it starts with its own <article>", "<article>One.</article>\n\nTwo.",
         "<article>One.</article><p>Two.", NULL},
        {"which another does not continue", "<article>One.</article>\n\nTwo.",
         "<article>One.</article><article>Two.</article>", "block 2"},
        {"a teaser is not the end", THREE, "<p>One.<p>Two.</div></article><p>Three.", "block 3"},
        {"nor is a comment", THREE, "<p>One.<p>Two.<div class=comments><p>Three.", "block 3"},
        {"an excerpt is not the article", "One.", "<p class=post-excerpt>One.", "block 1"},
        {"a layout may be named for its sidebar", "One.",
         "<div class=sidebar><h1>Story</h1><p>One.", NULL},
        {"but a sidebar may have a heading", "One.", "<div class=sidebar><h1>Site</h1><p>One.",
         "block 1"},
        {"a teaser may have the title too", "One.",
         "</div></article><nav><h1>Story</h1><p>One.</nav><h1>Story</h1>", "block 1"},
        {"another post's card is not the article", "One.", "<a href=/other/><p>One.</p></a>",
         "block 1"},
        {"contents are no heading", "A\n\n## B", "<p>A<ul><li><a href=#b>B</a></ul>", "block 2"},
        {"contents may come between", "A\n\n## B", "<p>A<ul><li>B</ul><h2>B</h2>", NULL},
        {"lists may be loose", "- a\n  - b\n- c", "<ul><li><p>a<ul><li>b</ul><li><p>c</ul>", NULL},
        {"a cell is changed", "a|b\n-|-\n1|2", "<table><tr><th>a<th>b<tr><td>1<td>3</table>",
         "block 4"},
        {"a cell has moved", "a|b\n-|-\n| |2", "<table><tr><th>a<th>b<tr><td>2<td></table>",
         "in column 1, not 2"},
        {"a list is renumbered", "5. a\n6. b", "<ol><li>a<li>b</ol>", "number 1, not 5"},
        {"an ignored item has no number", "1. a\n2. b", "<ol><li>a<li class=advert>x<li>b</ol>",
         NULL},
        {"a heading intrudes", THREE, "<p>One.<h2>Old</h2><p>Two.<p>Three.", "after \"Old\""},
        {"code intrudes", THREE, "<p>One.<pre>rm</pre><p>Two.<p>Three.", "after \"rm\""},
        {"footnotes may get a heading", "A[^n]\n\n[^n]: Note",
         "<p>A<h2>Notes</h2><ol class=footnotes><li>Note</ol>", NULL},
        {"a titled card is not the end", THREE, "<p>One.<p>Two.<div><h3>Boats</h3><p>Three.</div>",
         "block 3"},
        {"nor are related posts", THREE, "<p>One.<p>Two.<div class=x-relatedposts><p>Three.",
         "block 3"},
        {"a task's icon is unticked", "- [x] a", "<ul><li><i class='far fa-square'></i> a</ul>",
         "not ticked"},
        {"a task's icon is ticked", "- [x] a", "<ul><li><i class=fa-check-square></i> a</ul>",
         NULL},
        {"a task is unticked", "- [x] a", "<ul><li><input type=checkbox> a</ul>", "not ticked"},
        {"raw HTML is kept", "<div>Raw <b>x</b></div>", "<div>Raw <b>x</b></div>", NULL},
        {"raw HTML is dropped", "A\n\n<div>Raw</div>", "<p>A<!-- omitted -->", "block 2"},
        {"a stray tag hides the rest", "A\n\n<iframe src=x />\n\nB", "<p>A<iframe src=x /><p>B",
         "hides its end"},
    };
    (void)unused;
    run_rows(rows, OW_COUNT(rows), NULL);
}

static void hidden_text_is_not_on_the_page(void **unused)
{
    static const struct row rows[] = {
        {"script", "Hi", "<script>Hi</script>", "missing"},
        {"style", "Hi", "<style>Hi</style>", "missing"},
        {"template", "Hi", "<template><p>Hi</template>", "missing"},
        {"comment", "Hi", "<!--Hi-->", "missing"},
        {"attribute", "Hi", "<p title=Hi>", "missing"},
        {"hidden", "Hi", "<div hidden><p>Hi</div>", "missing"},
        {"display", "Hi", "<p style='color:red; DISPLAY : None !important'>Hi", "missing"},
        {"a closed dialog", "Hi", "<DIALOG id=a><p>Hi</dialog>", "missing"},
        {"an open one", "Hi", "<dialog open><p>Hi</dialog>", NULL},
        {"one word", "Do not go", "<p>Do <span hidden>not</span> go", "missing"},
        {"what is hidden is no addition", "Go", "<p>Go<span hidden> away</span>", NULL},
        {"aria-hidden is still shown", "Hi", "<p aria-hidden=true>Hi", NULL},
    };
    (void)unused;
    run_rows(rows, OW_COUNT(rows), NULL);
}

static void only_rendering_may_differ(void **unused)
{
    static const struct row rows[] = {
        {"quotes and dashes", "\"It's\" -- a --- b...", "<p>“It’s” – a—b&hellip;", NULL},
        {"a blog's habits", "8x10 12' :-) Wordpress", "<p>8×10 12′ 🙂 WordPress", NULL},
        {"an emoji as an image", "Hi ;)", "<p>Hi <img class=wp-smiley alt=😉 src=w.png>", NULL},
        {"white space", "a *b*.\nc", "<p>\n a&nbsp;<em>\n b\n </em>\n .<br>c ", NULL},
        {"lines of Japanese", "前に\n履歴", "<p>前に履歴", NULL},
        {"normal form", "cafe\u0301", "<p>caf\u00E9", NULL},
        {"single tildes kept", "H~2~O", "<p>H~2~O", NULL},
        {"single tildes struck", "H~2~O", "<p>H<s>2</s>O", NULL},
        {"words no longer struck", "~~Not~~ so", "<p>Not so", "missing"},
        {"angles set as guillemets", "1 << 3 [on >>](/a)", "<p>1 « 3 <a href=/a>on »</a>", NULL},
        {"quotes set as guillemets", "\"Oui\" `<<`", "<p>« Oui » <code>&lt;&lt;</code>", NULL},
        {"angles reversed", "1 << 3", "<p>1 » 3", "another sign"},
        {"angles for a quote", "1 \" 3", "<p>1 >> 3", "another sign"},
        {"another mood", "Hi :)", "<p>Hi 🙁", "missing"},
        {"joined words", "now here", "<p>nowhere", "missing"},
        {"joined numbers", "1, 5", "<p>1,5", "missing"},
        {"a lost sign", "at -5", "<p>at 5", "missing"},
        {"a lost point", "1.5", "<p>15", "missing"},
        {"letter case", "Polish", "<p>polish", "missing"},
        {"a flattened power", "x²", "<p>x2", "missing"},
        {"a dash in code", "`--force`", "<p><code>–force</code>", "missing"},
        {"a times sign in code", "    8x10", "<pre>8×10</pre>", "missing"},
        {"a space in code", "`rm / a`", "<p><code>rm /a</code>", "missing"},
        {"numbered lines", "    a\n    7",
         "<pre><span class=line><span class=ln>1</span>a</span>"
         "<span class=line><span class=ln>2</span>7</span><button>Copy</button></pre>",
         NULL},
        {"numbers in a table", "A\n\n    a\n    b",
         "<p>A</p><table><tr><td><pre>1\n2</pre><td><pre>a\nb</pre></table>", NULL},
        {"an anchor", "## C#", "<h2>C#<a href=#c>¶</a></h2>", NULL},
        {"a heading that is its anchor", "## Links", "<h2><a class=anchor href=#l>Links</a></h2>",
         NULL},
        {"footnote marks", "A[^n]\n\n[^n]: Note",
         "<p>A<sup><a href=#n>[1]</a></sup><footer><ol><li>Note <a "
         "href=#r>↩︎</a></ol></footer>",
         NULL},
        {"a mark may name its page", "A[^n]\n\n[^n]: Note",
         "<base href=/><p>A<sup><a href=" URL "#n>1</a></sup><ol><li>Note</ol>", NULL},
        {"a number that links away is no mark", "Get [2.1](https://far.test/#note-1).",
         "<p>Get <a href=https://far.test/#note-1>2.0</a>.", "block 1"},
        {"nor is one that links to a section", "See [2](#notes).", "<p>See <a href=#notes>3</a>.",
         "block 1"},
        {"a power is not its digits", "10<sup>6</sup>", "<p>106", "block 1"},
        {"an ordinal may be raised", "1st", "<p>1<sup>st</sup>", NULL},
        {"a lost footnote", "A[^n]\n\n[^n]: Note", "<p>A<sup><a href=#n>1</a></sup>", "block 2"},
    };
    (void)unused;
    run_rows(rows, OW_COUNT(rows), NULL);
}

static void links_and_images_point_where_they_did(void **unused)
{
    static const struct row rows[] = {
        {"an added parameter", LINK, "<p>See <a href='https://far.test/a?v=2&ref=x#top'>it</a>.",
         NULL},
        {"a changed one", LINK, "<p>See <a href='https://far.test/a?v=3#top'>it</a>.", "links to"},
        {"a lost one", LINK, "<p>See <a href='https://far.test/a#top'>it</a>.", "links to"},
        {"a lost fragment", LINK, "<p>See <a href='https://far.test/a?v=2'>it</a>.", "links to"},
        {"another host", LINK, "<p>See <a href='https://near.test/a?v=2#top'>it</a>.", "links to"},
        {"no link", LINK, "<p>See it.", "lacks its link"},
        {"a link to elsewhere", "See it", "<p>See <a href=//far.test>it</a>", "has a link"},
        {"a link to a tag", "See it", "<p>See <a href=/tag/it>it</a>", NULL},
        {"made absolute", "[a](../é/)", "<p><a href='HTTPS://Blog.test:443/%c3%a9/'>a</a>", NULL},
        {"a fragment made absolute", "[a](#b)", "<p><a href='" URL "#b'>a</a>", NULL},
        {"a base moves it", "[a](b)", "<base href=/x/><p><a href=b>a</a>", "links to"},
        {"an address left as text", "At https://far.test/a_b now", "<p>At https://far.test/a_b now",
         NULL},
        {"another mailbox", "[a](mailto:a@b.test)", "<p><a href=mailto:c@b.test>a</a>", "links to"},
        {"a lazy figure", "![a](/a.png)",
         "<figure><a href=/big.png><img src=data:, data-src=/a.png?w=9></a><figcaption>a</figure>",
         NULL},
        {"figures within a sentence", "A ![](/a.png) ![](/b.png) *b*.\n\nC",
         "<p>A <figure><img src=/a.png><figcaption>x</figcaption></figure> <figure><img "
         "src=/b.png></figure> <em>b</em>.</p><p>C",
         NULL},
        {"and within an item", "- A ![](/a.png) b",
         "<ul><li>A <figure><img src=/a.png></figure> b</ul>", NULL},
        {"the rest of it counts", "A ![](/a.png) b", "<p>A <figure><img src=/a.png></figure> c</p>",
         "block 1"},
        {"another image", "![a](/a.png)", "<p><img src=/b.png>", "missing: \"/a.png\""},
        {"a linked image", "[![a](/a.png)](/x)", "<p><a href=/y><img src=/a.png></a>", "links to"},
    };
    (void)unused;
    run_rows(rows, OW_COUNT(rows), NULL);
}

static void a_shortcode_matches_what_it_became(void **unused)
{
    static const struct row rows[] = {
        {"paragraphs", "A\n\n{{< x a=\"*b*\" >}}\n\nB", "<p>A<p>One<p>Two<p>B", NULL},
        {"nothing", "A\n\n{{<x>}}\n\nB", "<p>A<p>B", NULL},
        {"words", "In {{< year >}} or {{% y %}}, go.", "<p>In 1999 or so, go.", NULL},
        {"a link's target", "[a]({{< ref \"b.md\" >}})", "<p><a href=/b/>a</a>", NULL},
        {"code from a pair", "{{< hl c >}}\na *b*\n\nc\n{{< /hl >}}\n\nB", "<pre>a *b* c</pre><p>B",
         NULL},
        {"a note", "A\n\n{{% n %}}\nMind\n{{% /n %}}\n\nB", "<p>A<aside><p>Mind</aside><p>B", NULL},
        {"the words around it count", "In {{< year >}}, go.", "<p>In 1999, stay.", "missing"},
        {"and the blocks after it", "A\n\n{{< x >}}\n\nB", "<p>A<p>X", "missing"},
        {"in code it is text", "`{{< x >}}`", "<p><code>{{&lt; x &gt;}}</code>", NULL},
        {"and must stay so", "`{{< x >}}`", "<p><code>X</code>", "missing"},
        {"square brackets are text", "A [gallery] B", "<p>A B", "missing"},
    };
    (void)unused;
    run_rows(rows, OW_COUNT(rows), NULL);
}

static void signs_may_go_only_where_the_site_has_acted_on_them(void **unused)
{
    static const struct row rows[] = {
        {"an id as text", "## A {#x}", "<h2>A {#x}</h2>", NULL},
        {"an id", "## *A* {.wide #x}", "<h2 id=x>A</h2>", NULL},
        {"an id on an anchor", "## A {#x}", "<h2><span id=x></span>A</h2>", NULL},
        {"another id", "## A {#x}", "<h2 id=a>A</h2>", "block 1"},
        {"a class", "## A {.wide}", "<h2 class=wide>A</h2>", NULL},
        {"no such class", "## Files {.txt}", "<h2>Files</h2>", "block 1"},
        {"other braces", "## A {x, y}", "<h2 id=x>A</h2>", "block 1"},
        {"braces in code", "## A `{#x}`", "<h2 id=x>A</h2>", "block 1"},
        {"definitions as text", "Ebb\n: Out", "<p>Ebb : Out", NULL},
        {"definitions", "Ebb\n: Out\n\n: Low", "<dl><dt>Ebb<dd>Out<dd><p>Low</dl>", NULL},
        {"only the colon gone", "Ebb\n: Out", "<p>Ebb<p>Out", "not set as a definition"},
        {"a later fault is named", "Ebb\n: Out\n\nEnd", "<dl><dt>Ebb<dd>Out</dl>", "\"End\""},
        {"a colon in code", "A\n: b\n```\nc\n: d\n```", "<dl><dt>A<dd>b</dl><pre>c\n: d</pre>",
         NULL},
        {"a quoted task", "> - [x] a", "<ul><li><input type=checkbox checked> a</ul>", NULL},
        {"unticked", "> - [x] a", "<ul><li><input type=checkbox> a</ul>", "block 1"},
        {"with no box", "> - [x] a", "<ul><li>a</ul>", "block 1"},
        {"an alert as text", "## A {#x}\n> [!TIP]\n> B", "<h2 id=x>A</h2><p>[!TIP] B", NULL},
        {"an alert", "A\n> [!TIP]\n> B\n\nC",
         "<p>A<div class=box-tip><p class=box-title>Tip<p>B</div><p>C", NULL},
        {"another kind", "> [!WARNING]\n>\n> B", "<div class=tip><p>B</div>", "block 1"},
        {"more in it", "A\n> [!TIP]\n> B", "<p>A<div class=tip><p>Not<p>B</div>", "block 2"},
    };
    (void)unused;
    run_rows(rows, OW_COUNT(rows), NULL);
}

static void nothing_of_the_previous_version_is_left(void **unused)
{
    static const struct row rows[] = {
        {"it is gone", "Two.", "<p>Two.", NULL},
        {"its end is left", "Two.", "<p>Two.<p>Three.", "is left: \"Three.\""},
        {"its start is left", "Two.", "<p>One.<p>Two.", "is left: \"One.\""},
        {"its image is left", "Two.", "<p>Two.<p><img src=/old.png?w=1>", "is left"},
        {"it is quoted outside", "Two.", "<p>Two.</div></article><p>Three.", NULL},
    };
    (void)unused;
    run_rows(rows, OW_COUNT(rows), THREE "\n\n![](/old.png)");
}

static void what_a_site_may_add_is_stale_if_the_previous_version_had_it(void **unused)
{
    static const struct {
        const char *previous;
        struct row row;
    } rows[] = {
        {"See [it](/a)", {"a link", "See it", "<p>See <a href=/a>it</a>", "still points"}},
        {"See [it](/a)", {"the site's own link", "See it", "<p>See <a href=/tag>it</a>", NULL}},
        {"[a](/a?v=1)",
         {"a parameter", "[a](/a)", "<p><a href=/a?v=1&ref=x>a</a>", "still points"}},
        {"[a](/a?v=1)", {"the site's own parameter", "[a](/a)", "<p><a href=/a?ref=x>a</a>", NULL}},
        {"![](/a?v=1)", {"an image's parameter", "![](/a)", "<p><img src=/a?v=1>", "still points"}},
        {"    if a:\n      b\n      c",
         {"indentation", "    if a:\n      b\n    c", "<pre>if a:\n  b\n  c</pre>", "still set"}},
        {"    a\n      b",
         {"the site's own indentation", "    a\n    b", "<pre> a\n b</pre>", NULL}},
        {"Do *not* go", {"stress", "Do not *go*", "<p>Do <em>not</em> go", "still set"}},
        {"Do *not* go", {"the new stress", "Do not *go*", "<p>Do not <i>go</i>", NULL}},
        {"## A", {"a heading's level", "### A", "<h2>A</h2>", "still set"}},
        {"## A", {"the site's own level", "## A", "<h3>A</h3>", NULL}},
        {"![Cat](/a)", {"a description", "![Dog](/a)", "<img src=/a alt=Cat>", "still set"}},
        {"![](/a)", {"one that the site drops", "![Dog](/a)", "<img src=/a alt=''>", NULL}},
        {"> [!TIP]\n> A", {"an alert", "> A", "<div class=tip><p>A</div>", "still in"}},
        {"A\n\nEbb\n: Out", {"a definition", "A", "<p>A<dl><dt>Ebb<dd>Out</dl>", "is left"}},
        {"A\n\nB\n\nA", {"one of two twins", "A\n\nB", "<p>A<p>B<p>A", "is left"}},
        {"## A\n\nB\n\n## A",
         {"a twin in the contents", "## A\n\nB", "<ul><li>A</ul><h2>A</h2><p>B", NULL}},
        {"A\n\n|b|\n|-|",
         {"all but a wrapped table", "|b|\n|-|",
          "<p>A<div class=table-wrapper><table><tr><th>b</table></div>", "is left"}},
    };
    (void)unused;
    for (size_t i = 0; i < OW_COUNT(rows); i++)
        run_row(&rows[i].row, rows[i].previous);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_are_whole_and_in_order),
        cmocka_unit_test(hidden_text_is_not_on_the_page),
        cmocka_unit_test(only_rendering_may_differ),
        cmocka_unit_test(links_and_images_point_where_they_did),
        cmocka_unit_test(a_shortcode_matches_what_it_became),
        cmocka_unit_test(signs_may_go_only_where_the_site_has_acted_on_them),
        cmocka_unit_test(nothing_of_the_previous_version_is_left),
        cmocka_unit_test(what_a_site_may_add_is_stale_if_the_previous_version_had_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
