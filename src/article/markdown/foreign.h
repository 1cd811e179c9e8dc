/* Syntax of other sites' generators, which plain Markdown would print as text. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum ow_foreign_kind {
    OW_FOREIGN_SHORTCODE,  /* {{< figure >}} */
    OW_FOREIGN_TEMPLATE,   /* {% include x %}, {{ site.url }} */
    OW_FOREIGN_ATTRIBUTES, /* {: .note} */
    OW_FOREIGN_IMPORT,     /* import Chart from "./chart" */
    OW_FOREIGN_PICTURE,    /* ![[chart.png]], ![](my chart.png) */
    OW_FOREIGN_DIRECTIVE,  /* :::tip, !!! note, [TOC] */
    OW_FOREIGN_COMMENT,    /* Obsidian's %% aside %%, and those of MDX */
    OW_FOREIGN_FORMULA,    /* $$ a \\ b $$, only if Markdown would change it */
};

struct ow_foreign {
    enum ow_foreign_kind kind;
    size_t offset;
    size_t length;
    bool is_in_prose; /* Not in code or a comment. */
};

struct ow_foreigners {
    struct ow_foreign *items; /* In order. The caller frees it. */
    size_t count;
};

struct ow_foreigners ow_foreign_syntax(const char *markdown);

/* A copy in which each shortcode in prose is a word of the same length, that leads nowhere if it is
 * a link's target. The caller frees it. */
char *ow_mask_shortcodes(const char *markdown, const struct ow_foreigners *foreigners);

/* The length of the shortcode that `text` starts with, or 0. */
size_t ow_shortcode_length(const char *text);
