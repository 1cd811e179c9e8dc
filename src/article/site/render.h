/* The built-in renderer, behind `onceward render`: a folder of articles becomes a small blog. */
#pragma once

#include "base/error.h"

/* Makes `public_folder`/SLUG/index.html of each `content_folder`/SLUG.md, with the files that it
 * shows from `content_folder`/SLUG, then the listing and the feed. An article that is held back, or
 * whose date has not come, gets no page. `url` is where readers find `public_folder`.
 *
 * It forks, and waits for other builds, so give it a process of its own. A file that cannot be
 * rendered is left out, the rest is built, and the build fails. With a `slug`, which may be NULL,
 * only that article's file fails it. Files that the error does not name go to standard error. */
enum ow_code ow_site_render(const char *content_folder, const char *public_folder, const char *url,
                            const char *slug, struct ow_error *err);
