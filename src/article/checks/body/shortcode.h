/* Hugo shortcodes, whose output only the site knows. */
#pragma once

/* Stands for a shortcode. It is a private-use character, which no parser changes. */
#define OW_SHORTCODE "\U0010FFFD"
#define OW_SHORTCODE_IN_URL "%F4%8F%BF%BD"

/* The article as HTML, with OW_SHORTCODE for each shortcode outside code. What a pair of {{< >}}
 * encloses is part of the shortcode; between {{% %}} it is Markdown. The caller frees it. */
char *ow_html_with_shortcodes(const char *markdown);
