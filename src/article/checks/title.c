/* The `title` check. */
#include <string.h>

#include "article/checks/body/theme.h"
#include "article/checks/checks.h"
#include "article/checks/fold.h"
#include "article/page/visible.h"

#define SITE_NAME_BYTES_MAX 300

struct separator {
    const char *text;
    bool is_weak;         /* Titles have it too. */
    bool only_after_site; /* "Site: Title" is common, but "Title: More" is another title. */
};

static const struct separator separators[] = {
    {"|", false, false},    {"｜", false, false},   {" · ", false, false}, {" • ", false, false},
    {" » ", false, false},  {" « ", false, false},  {" › ", false, false}, {" ‹ ", false, false},
    {" :: ", false, false}, {" // ", false, false}, {" - ", true, false},  {" -- ", true, false},
    {" – ", true, false},   {" — ", true, false},   {" / ", true, false},  {" ~ ", true, false},
    {" > ", true, false},   {" : ", true, false},   {": ", true, true}};

/* In "Title - Part 2 | Site", the bar shows that the dash belongs to a longer title. */
static bool is_site_name(const char *name, const struct separator *set_off_by)
{
    for (size_t i = 0; i < OW_COUNT(separators); i++)
        if (set_off_by->is_weak && !separators[i].is_weak && strstr(name, separators[i].text))
            return false;
    return strlen(name) <= SITE_NAME_BYTES_MAX;
}

static bool splits_at(const char *line, const char *cut, const struct separator *separator,
                      const char *title)
{
    char *before = ow_must(strndup(line, (size_t)(cut - line)));
    const char *after = cut + strlen(separator->text);
    bool splits = (is_site_name(before, separator) && ow_folds_to(after, title)) ||
                  (!separator->only_after_site && is_site_name(after, separator) &&
                   ow_folds_to(before, title));
    free(before);
    return splits;
}

static bool has_title(const char *line, const char *title)
{
    char *padded = ow_format(" %s ", line); /* A site with no name still gets its separator. */
    char *folded = ow_fold(title);
    bool has = ow_folds_to(line, folded);
    for (size_t i = 0; i < OW_COUNT(separators); i++)
        for (const char *cut = padded; !has && (cut = strstr(cut, separators[i].text)); cut++)
            has = splits_at(padded, cut, &separators[i], folded);
    free(padded);
    free(folded);
    return has;
}

static bool has_title_less_tags(const char *line, const char *title)
{
    char *words = ow_without_tags(title);
    bool has = has_title(line, words);
    free(words);
    return has;
}

/* A theme that does not escape the title ends the attribute at its first quotation mark. */
static bool is_cut_at_quote(const char *line, const char *title)
{
    char *start = ow_must(strndup(title, strcspn(title, "\"")));
    char *folded = ow_fold(start);
    bool is_it = strchr(title, '"') && ow_folds_to(line, folded);
    free(folded);
    free(start);
    return is_it;
}

/* "Title: Site" looks just like the longer title "Title: More", so the page must show which it is.
 */
static bool is_before_colon(const struct ow_page *page, const char *line, const char *title)
{
    static const struct separator colon = {": ", true, false};
    char *folded = ow_fold(title);
    bool is_it = false;
    for (const char *cut = line; !is_it && (cut = strstr(cut, colon.text)); cut++)
        is_it = splits_at(line, cut, &colon, folded);
    free(folded);
    return is_it && ow_find_headline(page, title);
}

/* As in "Site | Title | Blog". */
static bool is_between_names(const char *line, const char *title)
{
    bool is_it = false;
    for (const struct separator *it = separators; it < separators + OW_COUNT(separators); it++)
        for (const char *cut = line; !it->is_weak && !is_it && (cut = strstr(cut, it->text)) &&
                                     cut - line <= SITE_NAME_BYTES_MAX;
             cut++)
            is_it = has_title(cut + strlen(it->text), title);
    return is_it;
}

static char *disagreement(const struct ow_page *page, const char *text, const char *title,
                          bool is_shared)
{
    char *line = ow_one_line(text);
    bool agrees = has_title(line, title) || is_between_names(line, title) ||
                  is_before_colon(page, line, title) ||
                  (is_shared && (has_title_less_tags(line, title) || is_cut_at_quote(line, title)));
    char *fault = agrees ? NULL
                         : ow_format("%s is \"%s\", not \"%s\"", is_shared ? "og:title" : "<title>",
                                     line, title);
    free(line);
    return fault;
}

/* By itself, "Title - Part 2" may be a title beside a site's name. It is another title if it also
 * heads the page, and the title alone does not. */
static char *longer_heading(const struct ow_page *page, const char *line, const char *title)
{
    char *folded = ow_fold(title);
    char *fault = NULL;
    bool stands_alone = ow_folds_to(line, folded);
    for (const GumboNode *node = page->root; node && !stands_alone;
         node = ow_html_next_shown(node, page->root)) {
        if (ow_html_tag(node) != GUMBO_TAG_H1)
            continue;
        char *text = ow_html_text(node);
        char *heading = ow_one_line(text);
        stands_alone = ow_folds_to(heading, folded);
        if (!fault && has_title(line, heading) && has_title(heading, title))
            fault = ow_format("<title> and <h1> have \"%s\", not \"%s\"", heading, title);
        free(heading);
        free(text);
    }
    free(folded);
    if (!stands_alone)
        return fault;
    free(fault);
    return NULL;
}

static char *check_element(const struct ow_page *page, const GumboNode *element, const char *title)
{
    const GumboNode *text = ow_html_child(element, 0);
    char *line = ow_one_line(text ? ow_html_literal(text) : "");
    char *fault = disagreement(page, line, title, false);
    if (!fault)
        fault = longer_heading(page, line, title);
    free(line);
    return fault;
}

char *ow_check_title(const struct ow_expected *expected, const struct ow_page *page)
{
    bool is_titled = false;
    char *fault = NULL;
    for (const GumboNode *node = page->root; node && !fault;
         node = ow_html_next(node, page->root)) {
        const char *shared_as = ow_html_meta(node, "og:title");
        if (shared_as) {
            fault = disagreement(page, shared_as, expected->title, true);
        } else if (ow_html_tag(node) == GUMBO_TAG_TITLE && !is_titled) {
            fault = check_element(page, node, expected->title);
            is_titled = true;
        }
    }
    return fault || is_titled ? fault : ow_copy("the page has no <title>");
}
