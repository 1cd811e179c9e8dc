#include "article/checks/stored.h"

#include <string.h>

#include "article/checks/body/blocks.h"
#include "article/markdown/markdown.h"
#include "base/diff.h"
#include "base/json.h"
#include "base/text.h"

/* A site gives a picture an address of its own, so only its place counts. */
static char *line_of(const struct ow_block *block, const char *words)
{
    struct ow_text line = {0};
    ow_text_add(&line, block->kind == OW_BLOCK_IMAGE ? "[a picture]" : words);
    for (size_t i = 0; block->kind != OW_BLOCK_IMAGE && i < block->link_count; i++)
        ow_text_printf(&line, " <%s>", block->links[i].target);
    return ow_text_take(&line);
}

static void add_embeds(struct ow_text *lines, const struct ow_page *page)
{
    for (const GumboNode *node = page->root; node; node = ow_html_next(node, page->root)) {
        GumboTag tag = ow_html_tag(node);
        if (tag != GUMBO_TAG_IFRAME && tag != GUMBO_TAG_VIDEO && tag != GUMBO_TAG_AUDIO &&
            tag != GUMBO_TAG_OBJECT && tag != GUMBO_TAG_FORM && tag != GUMBO_TAG_SCRIPT)
            continue;
        const char *source = ow_html_attribute(node, "src");
        ow_text_printf(lines, "[%s] %s\n", gumbo_normalized_tagname(tag), source ? source : "");
    }
}

/* Blocks that fold alike get the spelling that came first, which `spellings` remembers. */
static json_t *lines_of(const char *html, const char *url, json_t *spellings)
{
    struct ow_text lines = {0};
    struct ow_blocks blocks;
    bool is_whole = ow_blocks_of_article(html, url, NULL, NULL, &blocks);
    for (const struct ow_block *it = blocks.items; it && it < blocks.items + blocks.count; it++) {
        char *key = line_of(it, it->text);
        char *line = line_of(it, it->words);
        if (!json_object_get(spellings, key))
            json_object_set_new_nocheck(spellings, key, json_string_nocheck(line));
        ow_text_printf(&lines, "%s\n", ow_json_text(spellings, key));
        free(line);
        free(key);
    }
    if (blocks.own_page)
        add_embeds(&lines, blocks.own_page);
    ow_text_add(&lines, is_whole ? "" : "[the rest cannot be read]\n");
    json_t *text = json_string_nocheck(lines.bytes);
    ow_text_free(&lines);
    ow_blocks_free(&blocks);
    return text;
}

json_t *ow_stored_difference(const char *html, const char *markdown, const char *url)
{
    char *rendered = ow_markdown_to_body(markdown);
    json_t *spellings = json_object();
    json_t *ours = lines_of(rendered, url, spellings);
    json_t *theirs = lines_of(html, url, spellings);
    json_t *runs = json_equal(theirs, ours) ? NULL : ow_diff(theirs, ours);
    json_decref(theirs);
    json_decref(ours);
    json_decref(spellings);
    free(rendered);
    return runs;
}
