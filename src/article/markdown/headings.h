/* Ids for headings, so that a link to #a-section leads somewhere. */
#pragma once

/* Gives each heading that has no attributes the id that a final {#id} states, or else the one that
 * GitHub and Hugo would, numbered if another has it. The caller frees the result. */
char *ow_add_heading_ids(const char *html);

/* Only moves each such {#id} into `attribute`. The caller frees the result. */
char *ow_move_stated_ids(const char *html, const char *attribute);
