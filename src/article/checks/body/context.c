#include "article/checks/body/context.h"

#include <stdlib.h>

#define ORDINAL_MAX 1000000000 /* Markdown allows nine digits. */

struct ow_ordinal ow_first_ordinal(const GumboNode *node)
{
    GumboTag tag = ow_html_tag(node);
    const char *start = ow_html_attribute(node, "start");
    long value = start ? strtol(start, NULL, 10) : 1;
    bool is_known =
        (tag == GUMBO_TAG_TR || tag == GUMBO_TAG_OL) && value > -ORDINAL_MAX && value < ORDINAL_MAX;
    return (struct ow_ordinal){.is_known = is_known, .value = is_known ? (int)value : 0};
}

void ow_context_enter_block(struct ow_context *context, const GumboNode *node)
{
    GumboTag tag = ow_html_tag(node);
    context->element = node;
    context->in_card = context->link != NULL;
    context->in_footnotes = context->in_footnotes || ow_html_has_word(node, "class", "footnotes");
    if (tag == GUMBO_TAG_ARTICLE || tag == GUMBO_TAG_MAIN)
        context->story = node;
    if (tag == GUMBO_TAG_MAIN)
        context->aside = NULL;
    else if (ow_is_aside(node) && !(context->headline && ow_html_holds(node, context->headline)))
        context->aside = node;

    if (tag == GUMBO_TAG_LI || tag == GUMBO_TAG_TD || tag == GUMBO_TAG_TH) {
        *(tag == GUMBO_TAG_LI ? &context->item : &context->column) = *context->next_ordinal;
        context->next_ordinal->value++;
    }

    if (tag == GUMBO_TAG_PRE)
        context->kind = OW_BLOCK_CODE;
    else if (ow_html_is_heading(node))
        context->kind = OW_BLOCK_HEADING;
    else if (tag == GUMBO_TAG_TD || tag == GUMBO_TAG_TH)
        context->kind = OW_BLOCK_CELL;
    else if (context->kind != OW_BLOCK_HEADING)
        context->kind = OW_BLOCK_TEXT;
}
