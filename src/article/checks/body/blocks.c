#include "article/checks/body/blocks.h"

#include <ctype.h>
#include <string.h>

#include "article/checks/body/context.h"
#include "article/checks/body/form.h"
#include "article/checks/body/shortcode.h"
#include "article/checks/fold.h"
#include "article/checks/places.h"
#include "article/page/visible.h"
#include "article/url.h"
#include "base/text.h"

#define OPENING_BYTES_MAX 80
#define END_MARK "\U0010FFFC"

struct reading {
    const struct ow_page *page;
    const json_t *ignore;
    const json_t *places;
    bool has_shortcodes;
    struct ow_blocks blocks;

    /* While `text` has any, it belongs to the block at `current`. Its images come after it. */
    size_t current;
    struct ow_text text;
    struct ow_text stressed;
    bool in_code;
    const GumboNode *link;
    bool link_is_card;
    struct ow_text link_text;

    /* For the next block. */
    enum ow_checkbox checkbox;
    bool follows_shortcode;
    bool open_start;
};

static struct ow_block *add_block(struct reading *reading, const struct ow_context *context)
{
    struct ow_blocks *blocks = &reading->blocks;
    blocks->items = ow_grow(blocks->items, blocks->count, sizeof *blocks->items);
    struct ow_block *block = &blocks->items[blocks->count++];
    *block = (struct ow_block){.kind = context->kind,
                               .checkbox = reading->checkbox,
                               .column = context->column,
                               .item = context->item,
                               .element = context->element,
                               .story = context->story,
                               .aside = context->aside,
                               .is_footnote = context->in_footnotes,
                               .follows_shortcode = reading->follows_shortcode,
                               .open_start = reading->open_start};
    reading->checkbox = OW_NO_CHECKBOX;
    reading->follows_shortcode = false;
    return block;
}

static char *place_of(const struct reading *reading, const char *reference)
{
    char *url = ow_url_resolve(reading->page->base, reference);
    char *place = ow_place_of(reading->places, url);
    free(url);
    return place;
}

static void add_link(const struct reading *reading, struct ow_block *block, const GumboNode *link,
                     const char *text, bool is_card)
{
    block->links = ow_grow(block->links, block->link_count, sizeof *block->links);
    block->links[block->link_count++] =
        (struct ow_link){.text = ow_fold(text),
                         .target = place_of(reading, ow_html_attribute(link, "href")),
                         .is_card = is_card};
}

static void end_link(struct reading *reading)
{
    if (reading->link && !ow_folds_to(ow_text_string(&reading->link_text), ""))
        add_link(reading, &reading->blocks.items[reading->current], reading->link,
                 reading->link_text.bytes, reading->link_is_card);
    reading->link = NULL;
    ow_text_free(&reading->link_text);
}

static void end_block(struct reading *reading)
{
    reading->open_start = false;
    if (reading->text.length == 0)
        return;
    end_link(reading);
    struct ow_block *block = &reading->blocks.items[reading->current];
    char *line = ow_one_line(reading->text.bytes);
    block->text = ow_fold(reading->text.bytes);
    block->angles = ow_angles_of(reading->text.bytes);
    block->form = block->kind == OW_BLOCK_CODE
                      ? ow_form_of_code(reading->text.bytes)
                      : ow_form_of_prose(block->element, ow_text_string(&reading->stressed));
    block->opening = ow_excerpt(line, strlen(line), OPENING_BYTES_MAX);
    block->words = line;
    ow_text_free(&reading->text);
    ow_text_free(&reading->stressed);
    reading->in_code = false;
}

static void add_words(struct reading *reading, const struct ow_context *context, const char *words)
{
    if (reading->text.length == 0) {
        if (words[strspn(words, " \n")] == '\0' || ow_folds_to(words, ""))
            return;
        reading->current = reading->blocks.count;
        add_block(reading, context);
    }
    if (context->link != reading->link) {
        end_link(reading);
        reading->link = context->link;
        reading->link_is_card = context->in_card;
    }
    if (context->link)
        ow_text_add(&reading->link_text, words);
    if (context->stress)
        ow_text_printf(&reading->stressed, "%s%s", context->stress, words);
    if (context->in_code != reading->in_code)
        ow_text_add(&reading->text, context->in_code ? OW_CODE_START : OW_CODE_END);
    reading->in_code = context->in_code;
    ow_text_add(&reading->text, words);
}

static void add_text(struct reading *reading, const struct ow_context *context, const char *text)
{
    for (const char *end; reading->has_shortcodes && (end = strstr(text, OW_SHORTCODE));) {
        char *before = ow_must(strndup(text, (size_t)(end - text)));
        add_words(reading, context, before);
        free(before);
        if (reading->text.length > 0)
            reading->blocks.items[reading->current].open_end = true;
        end_block(reading);
        reading->follows_shortcode = reading->open_start = true;
        text = end + strlen(OW_SHORTCODE);
    }
    add_words(reading, context, text);
}

static void add_image(struct reading *reading, const struct ow_context *context,
                      const GumboNode *image)
{
    const char *source = ow_image_source(image);
    struct ow_block *block = add_block(reading, context);
    block->kind = OW_BLOCK_IMAGE;
    block->text = place_of(reading, source);
    block->form = ow_form_of_image(image);
    block->opening = ow_excerpt(source, strlen(source), OPENING_BYTES_MAX);
    block->words = ow_copy(source);
    if (context->link)
        add_link(reading, block, context->link, "", false);
}

static bool is_skipped(const struct reading *reading, const struct ow_context *context,
                       const GumboNode *node)
{
    for (size_t i = 0; i < json_array_size(reading->ignore); i++)
        if (ow_html_has_word(node, "class", json_string_value(json_array_get(reading->ignore, i))))
            return true;
    return ow_html_is_hidden(node) || ow_is_footnote_mark(node, reading->page) ||
           (context->kind == OW_BLOCK_HEADING && ow_is_heading_anchor(node, context->element)) ||
           (context->kind == OW_BLOCK_CODE && ow_is_code_ornament(node));
}

/* Takes in what the element itself shows, or means for its children. */
static void enter_element(struct reading *reading, struct ow_context *context,
                          const GumboNode *node)
{
    if (ow_checkbox_of(node) != OW_NO_CHECKBOX)
        reading->checkbox = ow_checkbox_of(node);
    if (ow_stress_of(node))
        context->stress = ow_stress_of(node);
    switch (ow_html_tag(node)) {
    case GUMBO_TAG_A:
        if (ow_html_attribute(node, "href"))
            context->link = node;
        break;
    case GUMBO_TAG_BR: add_words(reading, context, "\n"); break;
    case GUMBO_TAG_IMG:
        if (ow_html_emoji(node))
            add_words(reading, context, ow_html_emoji(node));
        else if (ow_image_source(node))
            add_image(reading, context, node);
        break;
    case GUMBO_TAG_PRE:
    case GUMBO_TAG_CODE:
    case GUMBO_TAG_KBD:
    case GUMBO_TAG_TT: context->in_code = true; break;
    default: break;
    }
}

static void mark_if_struck(struct reading *reading, const struct ow_context *context,
                           const GumboNode *node)
{
    GumboTag tag = ow_html_tag(node);
    if (!context->in_code &&
        (tag == GUMBO_TAG_DEL || tag == GUMBO_TAG_S || tag == GUMBO_TAG_STRIKE))
        add_words(reading, context, OW_STRIKE);
}

/* Ten to the sixth is not 106. */
static void mark_if_exponent(struct reading *reading, const struct ow_context *context,
                             const GumboNode *node)
{
    GumboTag tag = ow_html_tag(node);
    const struct ow_text *before = &reading->text;
    if ((tag != GUMBO_TAG_SUP && tag != GUMBO_TAG_SUB) || before->length == 0 ||
        !isdigit((unsigned char)before->bytes[before->length - 1]))
        return;
    char *text = ow_html_text(node);
    if (!ow_has_letter(text) && strpbrk(text, "0123456789"))
        add_words(reading, context, tag == GUMBO_TAG_SUP ? "^" : "_");
    free(text);
}

static void read_node(struct reading *reading, const struct ow_context *context,
                      const GumboNode *node);

static void read_element(struct reading *reading, struct ow_context context, const GumboNode *node)
{
    /* Code is one block, whatever a highlighter has built inside it. */
    bool is_block = context.kind != OW_BLOCK_CODE && ow_html_is_block(node);
    if (is_block) {
        end_block(reading);
        ow_context_enter_block(&context, node);
    } else if (context.kind == OW_BLOCK_CODE && ow_is_code_line(node)) {
        add_words(reading, &context, "\n");
    }
    enter_element(reading, &context, node);
    struct ow_ordinal next_ordinal = ow_first_ordinal(node);
    context.next_ordinal = &next_ordinal;
    mark_if_exponent(reading, &context, node);
    mark_if_struck(reading, &context, node);
    const GumboNode *child = NULL;
    for (size_t i = 0; (child = ow_html_child(node, i)); i++)
        read_node(reading, &context, child);
    mark_if_struck(reading, &context, node);
    if (is_block && !ow_is_cut_by_inset(node))
        end_block(reading);
}

/* The sentence around it waits, and stays one block. */
static void read_inset(struct reading *reading, const struct ow_context *context,
                       const GumboNode *node)
{
    end_link(reading);
    struct reading inset = {.page = reading->page,
                            .ignore = reading->ignore,
                            .places = reading->places,
                            .has_shortcodes = reading->has_shortcodes,
                            .blocks = reading->blocks};
    read_element(&inset, *context, node);
    reading->blocks = inset.blocks;
}

static void read_node(struct reading *reading, const struct ow_context *context,
                      const GumboNode *node)
{
    if (ow_html_literal(node))
        add_text(reading, context, ow_html_literal(node));
    if (node->type != GUMBO_NODE_ELEMENT || is_skipped(reading, context, node))
        return;
    if (reading->text.length > 0 && context->kind != OW_BLOCK_CODE && ow_is_inset(node))
        read_inset(reading, context, node);
    else
        read_element(reading, *context, node);
}

static struct ow_blocks read_page(const struct ow_page *page, const GumboNode *headline,
                                  const json_t *ignore, const json_t *places, bool has_shortcodes)
{
    struct reading reading = {
        .page = page, .ignore = ignore, .places = places, .has_shortcodes = has_shortcodes};
    read_node(&reading,
              &(struct ow_context){.headline = headline,
                                   .element = page->root,
                                   .next_ordinal = &(struct ow_ordinal){0}},
              page->root);
    end_block(&reading);
    return reading.blocks;
}

struct ow_blocks ow_blocks_of_page(const struct ow_page *page, const char *title,
                                   const json_t *ignore, const json_t *places)
{
    return read_page(page, title ? ow_find_headline(page, title) : NULL, ignore, places, false);
}

static void free_block(struct ow_block *block)
{
    for (size_t i = 0; i < block->link_count; i++) {
        free(block->links[i].text);
        free(block->links[i].target);
    }
    free(block->links);
    free(block->text);
    free(block->opening);
    free(block->words);
    free(block->form);
    free(block->angles.directions);
}

bool ow_blocks_of_article(const char *reading, const char *url, const json_t *ignore,
                          const json_t *places, struct ow_blocks *out)
{
    /* A stray <script> in a sentence hides the rest on both sides, which would then agree. A mark
     * after the article shows that its end was read. */
    char *html = ow_format("<!doctype html><body>%s<p>" END_MARK, reading);
    struct ow_page *page = ow_page_parse(html, strlen(html), url);
    free(html);
    *out = page ? read_page(page, NULL, ignore, places, true) : (struct ow_blocks){0};
    out->own_page = page;
    if (out->count == 0 || !ow_same(out->items[out->count - 1].text, END_MARK))
        return false;
    free_block(&out->items[--out->count]);
    return true;
}

void ow_blocks_free(struct ow_blocks *blocks)
{
    for (size_t i = 0; i < blocks->count; i++)
        free_block(&blocks->items[i]);
    free(blocks->items);
    ow_page_free(blocks->own_page);
}
