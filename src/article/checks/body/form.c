#include "article/checks/body/form.h"

#include "article/checks/fold.h"
#include "base/text.h"

#define TAB_WIDTH 4

char *ow_form_of_code(const char *text)
{
    struct ow_text form = {0};
    size_t width = 0;
    bool in_margin = true;
    for (; *text; text++) {
        if (*text == '\n') {
            width = 0;
            in_margin = true;
        } else if (*text == ' ' || *text == '\t') {
            width += *text == ' ' ? 1 : TAB_WIDTH;
        } else if (in_margin && *text != *OW_CODE_START) {
            ow_text_printf(&form, "%zu ", width);
            in_margin = false;
        }
    }
    return ow_text_take(&form);
}

char *ow_form_of_prose(const GumboNode *element, const char *stressed)
{
    int level = ow_html_is_heading(element) ? (int)ow_html_tag(element) - GUMBO_TAG_H1 + 1 : 0;
    char *words = ow_fold(stressed);
    char *form = ow_format("%d%s", level, words);
    free(words);
    return form;
}

char *ow_form_of_image(const GumboNode *image)
{
    const char *description = ow_html_attribute(image, "alt");
    return description && *description ? ow_fold(description) : NULL;
}

const char *ow_stress_of(const GumboNode *node)
{
    GumboTag tag = ow_html_tag(node);
    if (tag == GUMBO_TAG_STRONG || tag == GUMBO_TAG_B)
        return "*";
    return tag == GUMBO_TAG_EM || tag == GUMBO_TAG_I ? "_" : NULL;
}
