/* `publish --preview`. It needs no ledger and no destination. */
#pragma once

#include "article/source/article.h"
#include "doors/cli/cli.h"

/* Writes the page to a private folder, prints its path, and opens a browser if there is one. It
 * forks, so no other thread may be running. */
enum ow_code ow_open_preview(const struct ow_cli *cli, const struct ow_article *article,
                             struct ow_error *err);
