#include "config/intent/auth.h"

#include <string.h>
#include <strings.h>

#include "base/clock.h"
#include "base/json.h"
#include "base/words.h"
#include "config/credentials.h"
#include "config/intent/oauth.h"
#include "config/setting/read.h"

#define DEFAULT_TOKEN_LIFETIME_MS (5 * OW_MINUTE_MS)

static json_t *read_basic(struct ow_scope *scope, const struct ow_setting *block,
                          const struct ow_setting *setting)
{
    struct ow_loader *loader = scope->loader;
    (void)block;
    ow_read_keys(loader, setting, OW_WORDS("user", "password"), NULL);
    const struct ow_setting *user = ow_require(loader, setting, "user");
    const char *name = ow_read_any_text(loader, user, "");
    const char *password = ow_read_any_text(loader, ow_require(loader, setting, "password"), "");
    if (user && strchr(name, ':'))
        ow_refuse(loader, user->origin, "basic authentication allows no colon in the user's name");
    char *header = ow_keep(loader->memory, ow_basic_authorization(name, password, loader->secrets));
    return json_pack("{s:s}", "header", header);
}

static void read_key(struct ow_loader *loader, const struct ow_setting *setting, json_t *jwt)
{
    const char *key = ow_read_text(loader, setting, "");
    const char *colon = strchr(key, ':');
    const char *secret = colon ? colon + 1 : "";
    size_t digits = strspn(secret, "0123456789abcdefABCDEF");
    if (colon == key || digits == 0 || digits % 2 != 0 || secret[digits]) {
        ow_refuse(loader, setting->origin,
                  "expected a key of the form ID:SECRET, with the secret in hex; copy all of it");
        return;
    }
    ow_secrets_add(loader->secrets, key);
    ow_secrets_add(loader->secrets, secret);
    json_object_set_new(jwt, "key_id", json_stringn(key, (size_t)(colon - key)));
    json_object_set_new(jwt, "hex_secret", json_string(secret));
}

static json_t *read_jwt(struct ow_scope *scope, const struct ow_setting *block,
                        const struct ow_setting *setting)
{
    struct ow_loader *loader = scope->loader;
    (void)block;
    if (!ow_read_keys(loader, setting, OW_WORDS("key", "secret", "scheme", "claims", "lifetime"),
                      NULL))
        return NULL;
    const struct ow_setting *claims = ow_setting_get(setting, "claims");
    int64_t lifetime_ms =
        ow_read_duration(loader, ow_setting_get(setting, "lifetime"), DEFAULT_TOKEN_LIFETIME_MS);
    json_t *jwt =
        json_pack("{s:s, s:I, s:o}", "scheme",
                  ow_read_text(loader, ow_setting_get(setting, "scheme"), "Bearer"), "lifetime_ms",
                  (json_int_t)lifetime_ms, "claims",
                  ow_read_kind(loader, claims, OW_NODE_MAP) ? ow_setting_to_json(loader, claims)
                                                            : json_object());

    const struct ow_setting *signer = ow_read_one_of(loader, setting, OW_WORDS("key", "secret"));
    if (!signer) {
        ow_refuse(loader, setting->origin, "this needs \"key\" or \"secret\"");
    } else if (ow_same(signer->key, "key")) {
        read_key(loader, signer, jwt);
    } else {
        const char *secret = ow_read_text(loader, signer, "");
        ow_secrets_add(loader->secrets, secret);
        json_object_set_new(jwt, "secret", json_string(secret));
    }
    return json_pack("{s:o}", "jwt", jwt);
}

static const char *read_secret(struct ow_loader *loader, const struct ow_setting *setting)
{
    const char *secret = ow_read_text(loader, setting, NULL);
    if (secret && secret[strcspn(secret, " \t\r\n")])
        ow_refuse(loader, setting->origin, "this holds a space or a line break; copy it again");
    if (secret)
        ow_secrets_add(loader->secrets, secret);
    return secret;
}

static const char *read_scope_part(struct ow_loader *loader, const struct ow_setting *setting)
{
    const char *name = ow_read_text(loader, setting, NULL);
    if (name)
        ow_check_name(loader, setting->origin, name);
    return name;
}

static json_t *read_sigv4(struct ow_scope *scope, const struct ow_setting *block,
                          const struct ow_setting *setting)
{
    struct ow_loader *loader = scope->loader;
    (void)block;
    ow_read_keys(loader, setting,
                 OW_WORDS("region", "service", "access_key", "secret_key", "session_token"), NULL);
    json_t *terms = json_object();
    for (const char *const *key = OW_WORDS("region", "service"); *key; key++)
        ow_json_set_text(terms, *key, read_scope_part(loader, ow_require(loader, setting, *key)));
    for (const char *const *key = OW_WORDS("access_key", "secret_key"); *key; key++)
        ow_json_set_text(terms, *key, read_secret(loader, ow_require(loader, setting, *key)));
    ow_json_set_text(terms, "session_token",
                     read_secret(loader, ow_setting_get(setting, "session_token")));
    return json_pack("{s:o}", "sigv4", terms);
}

static const struct {
    const char *name;
    json_t *(*read)(struct ow_scope *scope, const struct ow_setting *block,
                    const struct ow_setting *setting);
} kinds[] = {
    {"basic", read_basic},
    {"jwt", read_jwt},
    {"sigv4", read_sigv4},
    {"oauth2", ow_read_oauth},
};

struct ow_template *ow_read_auth(struct ow_scope *scope, const struct ow_setting *block)
{
    struct ow_loader *loader = scope->loader;
    const struct ow_setting *auth = ow_setting_get(block, "auth");
    const char *names[OW_COUNT(kinds) + 1] = {0};
    for (size_t i = 0; i < OW_COUNT(kinds); i++)
        names[i] = kinds[i].name;
    if (!ow_read_keys(loader, auth, names, NULL))
        return NULL;
    const struct ow_setting *chosen = ow_read_one_of(loader, auth, names);
    if (!chosen)
        return NULL;
    const struct ow_setting *headers = ow_setting_get(block, "headers");
    for (const struct ow_setting *it = headers ? headers->first : NULL; it; it = it->next)
        if (it->key && strcasecmp(it->key, "Authorization") == 0)
            ow_refuse(loader, auth->origin, "there is an Authorization header too; keep one");
    struct ow_template *template = ow_template_new(scope, OW_TEMPLATE_CONSTANT);
    json_t *terms = kinds[ow_word_index(names, chosen->key)].read(scope, block, chosen);
    template->constant = ow_keep_json(loader->memory, terms);
    return template;
}
