#include "doors/ledger_options.h"

void ow_text_add_ledger_options(struct ow_text *text, const struct ow_config *config)
{
    if (config->path) {
        ow_text_add(text, " --config ");
        ow_text_add_shell_word(text, config->path);
    }
    /* A URL is shown without its password, so it must not override the configuration's. */
    if (!config->path || ow_same(config->ledger, config->ledger_name)) {
        ow_text_add(text, " --ledger ");
        ow_text_add_shell_word(text, config->ledger_name);
    }
}
