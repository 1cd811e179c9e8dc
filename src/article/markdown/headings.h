/* Ids for headings, so that a link to #a-section leads somewhere. */
#pragma once

/* Gives each heading that has no attributes the id that GitHub and Hugo would, or the one that a
 * final {#id} states. The caller frees the result. */
char *ow_add_heading_ids(const char *html);
