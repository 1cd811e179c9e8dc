/* A reading rewrites the lines of CommonMark's HTML, where each block starts a line. It takes the
 * signs out, and leaves an attribute that says what the page must have in their place. */
#include "article/checks/body/dialect.h"

#include <string.h>

#include "article/checks/body/shortcode.h"
#include "article/markdown/headings.h"
#include "base/text.h"

#define NEEDS_ID "data-onceward-id"
#define NEEDS_CLASS "data-onceward-class"
#define NEEDS_DEFINITION "data-onceward-definition"
#define NEEDS_TASK "data-onceward-task"
#define NEEDS_ALERT "data-onceward-alert"

#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
#define QUOTE "<blockquote>"
#define BOX_LEVELS_MAX 5 /* From a block up to the alert or definition around it. */

/* What follows `start` in `line`, or NULL if it starts otherwise. */
static const char *after(const char *line, const char *start)
{
    return line && ow_starts_with(line, start) ? line + strlen(start) : NULL;
}

/* Among "{#id .class}", the name after `sign`, or NULL. */
static const char *find_name(const char *braces, char sign)
{
    for (const char *at = braces + 1; *at; at++)
        if (*at == sign && strchr("{ ", at[-1]) && !strchr(" }", at[1]))
            return at + 1;
    return NULL;
}

static bool rewrite_heading(struct ow_text *out, const char *line)
{
    const char *level = after(line, "<h");
    const char *braces = strrchr(line, '{');
    if (!level || *level < '1' || *level > '6' || level[1] != '>' || !braces ||
        !after(braces + strcspn(braces, "<}"), "}</h"))
        return false;
    const char *id = find_name(braces, '#');
    const char *name = id ? id : find_name(braces, '.');
    if (!name)
        return false;
    const char *end = braces - (braces[-1] == ' ');
    ow_text_printf(out, "<h%c %s=\"%.*s\"%.*s</h%c>", *level, id ? NEEDS_ID : NEEDS_CLASS,
                   (int)strcspn(name, " }\""), name, (int)(end - level - 1), level + 1, *level);
    return true;
}

static bool rewrite_definition(struct ow_text *out, const char *line)
{
    const char *words = after(line, *line == '<' ? "<p>: " : ": ");
    if (words)
        ow_text_printf(out, "<p " NEEDS_DEFINITION ">%s", words);
    return words != NULL;
}

static bool rewrite_task(struct ow_text *out, const char *line, const char *line_before)
{
    const char *tag = ow_same(line_before, "<li>") ? "p" : "li";
    const char *box = after(after(after(line, "<"), tag), ">[");
    if (!box || !*box || !strchr(" xX", *box) || !after(box + 1, "] "))
        return false;
    ow_text_printf(out, "<%s " NEEDS_TASK "><input type=checkbox%s>%s", tag,
                   *box == ' ' ? "" : " checked", box + 2);
    return true;
}

static bool rewrite_alert(struct ow_text *out, const char *line, const char *line_before)
{
    const char *kind = ow_same(line_before, QUOTE) ? after(line, "<p>[!") : NULL;
    size_t length = kind ? strspn(kind, LETTERS) : 0;
    if (length == 0 || !(ow_same(kind + length, "]") || ow_same(kind + length, "]</p>")))
        return false;
    /* The end of the quotation closes this too. */
    ow_text_printf(out, "<div " NEEDS_ALERT "=%.*s><p>%s", (int)length, kind, kind + length + 1);
    return true;
}

/* Each knows all that the one before it does. */
enum dialect { HEADING_ATTRIBUTES, HUGO, HUGO_WITH_ALERTS };

static char *read_in(enum dialect dialect, const char *html)
{
    struct ow_text out = {0};
    char *lines = ow_copy(html);
    const char *line_before = "";
    bool in_code = false;
    for (char *rest = lines, *line; (line = strsep(&rest, "\n")); line_before = line) {
        if (in_code || !(rewrite_heading(&out, line) ||
                         (dialect >= HUGO && (rewrite_definition(&out, line) ||
                                              rewrite_task(&out, line, line_before))) ||
                         (dialect >= HUGO_WITH_ALERTS && rewrite_alert(&out, line, line_before))))
            ow_text_add(&out, line);
        ow_text_add(&out, rest ? "\n" : "");
        in_code = (in_code || strstr(line, "<pre")) && !strstr(line, "</pre>");
    }
    free(lines);
    return ow_text_take(&out);
}

/* Takes `html`. */
static void add_if_new(json_t *readings, char *html)
{
    if (!ow_same(html, json_string_value(json_array_get(readings, json_array_size(readings) - 1))))
        json_array_append_new(readings, json_string_nocheck(html));
    free(html);
}

json_t *ow_readings_of(const char *markdown)
{
    json_t *readings = json_array();
    char *html = ow_html_with_shortcodes(markdown);
    json_array_append_new(readings, json_string_nocheck(html));
    add_if_new(readings, ow_move_stated_ids(html, NEEDS_ID));
    for (enum dialect dialect = HEADING_ATTRIBUTES; dialect <= HUGO_WITH_ALERTS; dialect++)
        add_if_new(readings, read_in(dialect, html));
    free(html);
    return readings;
}

/* The element that is `level` above the block's own, or NULL if that is too far to be its box. */
static const GumboNode *box_of(const struct ow_block *block, int level)
{
    const GumboNode *node = level < BOX_LEVELS_MAX ? block->element : NULL;
    for (; node && node != block->story && level > 0; level--)
        node = node->parent;
    return node == block->story ? NULL : node;
}

const char *ow_alert_of(const struct ow_block *own)
{
    const char *kind = NULL;
    const GumboNode *box = NULL;
    for (int level = 0; !kind && (box = box_of(own, level)); level++)
        kind = ow_html_attribute(box, NEEDS_ALERT);
    return kind;
}

bool ow_is_in_alert(const struct ow_block *found, const char *kind)
{
    char *classes = ow_format("%s *-%s", kind, kind);
    bool is_in = false;
    const GumboNode *box = NULL;
    for (int level = 0; !is_in && (box = box_of(found, level)); level++)
        is_in = ow_html_has_word(box, "class", classes);
    free(classes);
    return is_in;
}

static bool is_definition(const struct ow_block *found)
{
    const GumboNode *box = NULL;
    for (int level = 0; (box = box_of(found, level)); level++)
        if (ow_html_tag(box) == GUMBO_TAG_DD)
            return true;
    return false;
}

/* Some themes put the id on an anchor within the heading. */
static bool has_id(const GumboNode *heading, const char *id)
{
    for (const GumboNode *node = heading; node; node = ow_html_next(node, heading))
        if (ow_same(ow_html_attribute(node, "id"), id))
            return true;
    return false;
}

char *ow_dialect_difference(const struct ow_block *wanted, const struct ow_block *found)
{
    const char *alert = ow_alert_of(wanted);
    if (alert && !ow_is_in_alert(found, alert))
        return ow_format("is not in an alert of the kind %s", alert);
    if (wanted->kind == OW_BLOCK_IMAGE)
        return NULL;
    const char *id = ow_html_attribute(wanted->element, NEEDS_ID);
    if (id && !has_id(found->element, id))
        return ow_format("lacks the id %s", id);
    const char *class = ow_html_attribute(wanted->element, NEEDS_CLASS);
    if (class && !ow_html_has_word(found->element, "class", class))
        return ow_format("lacks the class %s", class);
    if (ow_html_attribute(wanted->element, NEEDS_DEFINITION) && !is_definition(found))
        return ow_copy("is not set as a definition");
    if (ow_html_attribute(wanted->element, NEEDS_TASK) && wanted->checkbox != found->checkbox)
        return ow_copy("has no box to tick");
    return NULL;
}
