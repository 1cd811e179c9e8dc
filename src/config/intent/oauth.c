#include "config/intent/oauth.h"

#include <arpa/inet.h>
#include <event2/http.h>
#include <string.h>
#include <strings.h>

#include "base/json.h"
#include "base/words.h"
#include "config/credentials.h"
#include "config/intent/call.h"
#include "config/setting/read.h"

static bool is_loopback(const char *host)
{
    struct in_addr address;
    if (inet_pton(AF_INET, host, &address) == 1)
        return ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    return strcasecmp(host, "localhost") == 0 || ow_same(host, "[::1]");
}

/* Credentials pass through each of these, so none may cross a network in the clear. */
static void read_url(struct ow_loader *loader, const struct ow_setting *setting, json_t *terms)
{
    const char *url = ow_read_text(loader, setting, NULL);
    if (!url)
        return;
    struct evhttp_uri *uri = evhttp_uri_parse(url);
    const char *host = uri ? evhttp_uri_get_host(uri) : NULL;
    bool is_plain = host && *host && !evhttp_uri_get_userinfo(uri) && !evhttp_uri_get_fragment(uri);
    bool is_local = is_plain && ow_starts_with(url, "http://") && is_loopback(host);
    if (ow_same(setting->key, "redirect") && !(is_local && evhttp_uri_get_port(uri) > 0))
        ow_refuse(loader, setting->origin,
                  "expected a loopback URL with a port, such as http://127.0.0.1:8400/callback");
    else if (!is_local && !(is_plain && ow_starts_with(url, "https://")))
        ow_refuse(loader, setting->origin,
                  "expected a URL that starts with https://, or with http:// on loopback, and has "
                  "no user or fragment");
    if (uri)
        evhttp_uri_free(uri);
    ow_json_set_text(terms, setting->key, url);
}

static json_t *read_parameters(struct ow_loader *loader, const struct ow_setting *map,
                               bool is_shown)
{
    const char *const *own = OW_WORDS("grant_type", "response_type", "client_id", "client_secret",
                                      "scope", "state", "redirect_uri", "refresh_token", "code",
                                      "code_verifier", "code_challenge", "code_challenge_method");
    json_t *parameters = json_object();
    for (const struct ow_setting *it = ow_read_first(loader, map, OW_NODE_MAP); it; it = it->next) {
        const char *value = ow_read_text(loader, it, "");
        bool is_secret = ow_field_names_credential(it->key) || ow_setting_has(it, OW_PIECE_SECRET);
        if (ow_word_index(own, it->key) >= 0)
            ow_refuse(loader, it->origin, "onceward sets this parameter itself");
        else if (is_secret && is_shown)
            ow_refuse(loader, it->origin, "this is a credential, and a login's URL would show it");
        else if (is_secret)
            ow_secrets_add(loader->secrets, value);
        ow_json_set_text(parameters, it->key, value);
    }
    return parameters;
}

/* A path may be any bytes. */
static void set_path(json_t *terms, const char *key, const char *path)
{
    if (path)
        json_object_set_new(terms, key, json_string_nocheck(path));
}

/* Calls that share their tokens may still differ in how they connect. */
static bool is_same_login(const json_t *left, const json_t *right)
{
    for (const char *const *key = OW_WORDS("token_url", "client_id", "scope", "refresh_token");
         *key; key++)
        if (!ow_same(ow_json_text(left, *key), ow_json_text(right, *key)))
            return false;
    return json_equal(json_object_get(left, "parameters"), json_object_get(right, "parameters"));
}

static void add_login(struct ow_loader *loader, json_t *terms)
{
    if (!json_object_get(loader->logins, loader->destination))
        json_object_set_new(loader->logins, loader->destination, json_array());
    json_t *logins = json_object_get(loader->logins, loader->destination);
    for (size_t i = 0; i < json_array_size(logins); i++)
        if (is_same_login(json_array_get(logins, i), terms))
            return;
    json_array_append(logins, terms);
}

json_t *ow_read_oauth(struct ow_scope *scope, const struct ow_setting *block,
                      const struct ow_setting *setting)
{
    struct ow_loader *loader = scope->loader;
    if (!ow_read_keys(loader, setting,
                      OW_WORDS("token_url", "client_id", "client_secret", "scope", "authorize_url",
                               "refresh_token", "parameters", "redirect", "client_auth"),
                      NULL))
        return NULL;
    json_t *terms = json_object();
    const struct ow_setting *authorize_url = ow_setting_get(setting, "authorize_url");
    const struct ow_setting *redirect = ow_setting_get(setting, "redirect");
    read_url(loader, ow_require(loader, setting, "token_url"), terms);
    read_url(loader, authorize_url, terms);
    read_url(loader, redirect, terms);
    if (redirect && !authorize_url)
        ow_refuse(loader, redirect->origin, "this goes only with \"authorize_url\"");
    ow_require(loader, setting, "client_id");
    for (const char *const *key = OW_WORDS("client_id", "scope", "client_secret", "refresh_token");
         *key; key++) {
        const char *text = ow_read_text(loader, ow_setting_get(setting, *key), NULL);
        ow_json_set_text(terms, *key, text);
        if (text && ow_field_names_credential(*key))
            ow_secrets_add(loader->secrets, text);
    }
    if (ow_read_word(loader, ow_setting_get(setting, "client_auth"), OW_WORDS("basic", "body"), 0))
        ow_json_set_text(terms, "client_auth", "body");
    json_object_set_new(
        terms, "parameters",
        read_parameters(loader, ow_setting_get(setting, "parameters"), authorize_url != NULL));

    struct ow_call tls = {0};
    ow_read_tls(scope, block, &tls);
    set_path(terms, "ca_file", tls.ca_file);
    set_path(terms, "client_cert", tls.client_cert);
    set_path(terms, "client_key", tls.client_key);
    set_path(terms, "folder", loader->token_folder);
    ow_json_set_text(terms, "name", loader->destination);
    if (authorize_url)
        add_login(loader, terms);
    else if (!tls.client_cert && !ow_setting_get(setting, "client_secret") &&
             !ow_setting_get(setting, "refresh_token"))
        ow_refuse(loader, setting->origin,
                  "this needs \"client_secret\", \"refresh_token\" or \"authorize_url\"");
    return json_pack("{s:o}", "oauth2", terms);
}
