#include "doors/mcp/wrap/remote/login.h"

#include "config/credentials.h"
#include "doors/ledger_options.h"
#include "http/exchange.h"
#include "routes/oauth/discovery.h"

static bool has_own_credential(const struct ow_server *server)
{
    const char *name = NULL;
    const json_t *value = NULL;
    json_object_foreach ((json_t *)server->headers, name, value)
        if (ow_names_credential(name))
            return true;
    return false;
}

json_t *ow_login_of(const struct ow_config *config, const struct ow_server *server)
{
    const struct ow_resource resource = {server->url, config->token_folder, server->ca_file};
    return has_own_credential(server) ? NULL : ow_resource_terms(&resource);
}

/* The remedy goes first, since a long detail loses its end. */
char *ow_login_advice(const struct ow_config *config, const struct ow_server *server,
                      const struct ow_post_outcome *outcome)
{
    if (outcome->verdict != OW_VERDICT_DENIED || has_own_credential(server) ||
        (outcome->status != 0 && outcome->status != OW_HTTP_UNAUTHORIZED))
        return NULL;
    struct ow_text words = {0};
    char *url = ow_without_url_credentials(server->url, NULL);
    ow_text_add(&words, "a login is needed. Tell the user to run `onceward login ");
    const struct ow_server *configured = ow_server_named(config, server->name);
    if (configured && ow_same(configured->url, server->url)) {
        ow_text_add(&words, server->name);
    } else {
        ow_text_add(&words, "--url ");
        ow_text_add_shell_word(&words, url);
    }
    ow_text_add_ledger_options(&words, config);
    ow_text_printf(&words, "` (%s)", outcome->status ? outcome->trouble : "the last one has ended");
    free(url);
    return ow_text_take(&words);
}
