#include "config/credentials.h"

#include <ctype.h>
#include <event2/http.h>
#include <string.h>

#include "base/base64.h"
#include "base/url.h"
#include "base/words.h"

/* Also at the end of a word, as in PGPASSWORD. */
static const char *const secret_endings[] = {
    "authorization", "token",  "secret", "password",   "passwd",      "passphrase",
    "apikey",        "cookie", "jwt",    "credential", "credentials", NULL};
static const char *const secret_words[] = {"auth", "pass", "pw", "pwd", "bearer", "pat", NULL};
static const char *const secret_words_outside_bodies[] = {"key", "sig", "signature", "session",
                                                          NULL};

/* What stands before `key` can settle it either way. */
static const char *const secret_keys[] = {"api",     "access", "private", "admin",        "app",
                                          "license", "master", "signing", "subscription", NULL};
static const char *const public_keys[] = {
    "idempotency", "idempotence", "idempotent", "dedup",  "request", "op",    "operation",
    "onceward",    "project",     "issue",      "space",  "routing", "cache", "partition",
    "sort",        "object",      "primary",    "public", NULL};

/* A last word that makes the name about a credential, as in TOKEN_URL. */
static const char *const public_endings[] = {"url",  "uri",  "endpoint", "host", "port", "file",
                                             "path", "dir",  "type",     "name", "mode", "method",
                                             "user", "sock", "username", NULL};

/* The words of a name in any style, in lower case, with a space after each. */
static char *split_name(const char *name)
{
    struct ow_text words = {0};
    for (const unsigned char *at = (const unsigned char *)name; *at; at++) {
        ow_text_add_bytes(&words, &(char){isalpha(*at) ? (char)tolower(*at) : ' '}, 1);
        if (islower(at[0]) && isupper(at[1]))
            ow_text_add(&words, " ");
    }
    return ow_text_take(&words);
}

static bool is_secret_word(const char *word, const char *previous, bool is_in_body)
{
    for (const char *const *ending = secret_endings; *ending; ending++)
        if (ow_ends_with(word, *ending))
            return true;
    if (ow_same(word, "key") && ow_word_index(secret_keys, previous) >= 0)
        return true;
    if (ow_same(word, "key") && ow_word_index(public_keys, previous) >= 0)
        return false;
    return ow_word_index(secret_words, word) >= 0 ||
           (!is_in_body && ow_word_index(secret_words_outside_bodies, word) >= 0);
}

static bool names_credential(const char *name, bool is_in_body)
{
    char *words = split_name(name);
    const char *previous = NULL;
    bool found = false;
    char *rest = NULL;
    for (char *word = strtok_r(words, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
        found = found || is_secret_word(word, previous, is_in_body);
        previous = word;
    }
    found = found && ow_word_index(public_endings, previous) < 0;
    free(words);
    return found;
}

bool ow_names_credential(const char *name)
{
    return names_credential(name, false);
}

bool ow_field_names_credential(const char *name)
{
    return names_credential(name, true);
}

bool ow_result_names_credential(const char *name)
{
    static const char *const positions[] = {"page", "next", "sync", "client", "continuation", NULL};
    char *words = split_name(name);
    const char *previous = NULL;
    const char *last = "";
    char *rest = NULL;
    for (char *word = strtok_r(words, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
        previous = last;
        last = word;
    }
    bool is_position = ow_same(last, "token") && ow_word_index(positions, previous) >= 0;
    bool found = !is_position && is_secret_word(last, previous, true);
    free(words);
    return found;
}

#define LOWER "abcdefghijklmnopqrstuvwxyz"
#define DIGITS "0123456789"

/* With what follows it; "" if `url` is no web address. */
static const char *path_of(const char *url)
{
    if (!ow_is_web_address(url) || strpbrk(url, " \n"))
        return "";
    const char *host = strstr(url, "://") + strlen("://");
    return host + strcspn(host, "/?#");
}

/* Up to the query or the next placeholder. */
static bool has_random_segment(const char *path)
{
    enum { RANDOM_BYTES_MIN = 16 };
    for (const char *at = path;; at++) {
        size_t length = strcspn(at, "/?#" OW_VALUE_MARK);
        if (length >= RANDOM_BYTES_MIN && strspn(at, LOWER "-_") < length)
            return true;
        at += length;
        if (*at != '/')
            return false;
    }
}

const char *ow_webhook_path(const char *variable, const char *url)
{
    enum { PATH_BYTES_MIN = 10 };
    const char *path = path_of(url);
    if (strlen(path) < PATH_BYTES_MIN || strstr(url, OW_VALUE_MARK))
        return NULL;
    bool is_webhook = (variable && strcasestr(variable, "hook")) ||
                      (strcasestr(url, "hook") && has_random_segment(path));
    return is_webhook ? path : NULL;
}

/* Of a word such as `events`, `Stripe`, `oauth2` or `v10`; 0 if `text` starts with none. */
static size_t word_length(const char *text)
{
    enum { LETTERS_MAX = 13 };
    size_t capitals = isupper((unsigned char)*text) && strspn(text + 1, LOWER) > 1;
    size_t letters = capitals + strspn(text + capitals, LOWER);
    size_t digits = strspn(text + letters, DIGITS);
    bool is_word = letters <= LETTERS_MAX && digits <= (letters > 2 ? 1U : 2U) &&
                   !(digits > 0 && isalnum((unsigned char)text[letters + digits]));
    return is_word ? letters + digits : 0;
}

/* Whether "hook" is only part of a name, as in /acme/stripe-webhooks-v2/issues: the first segment
 * that says it is the only one that looks random, follows an owner, and has only words around. */
static bool is_mere_name(const char *url, const char *path)
{
    enum { AWS_ACCOUNT_DIGITS = 12 };
    const char *hook = strcasestr(url, "hook");
    const char *end = path + strcspn(path, "?#");
    if (!hook || hook < path || hook >= end)
        return false;
    const char *name = memrchr(path, '/', (size_t)(hook - path));
    char *owner = ow_format("%.*s", (int)(name - path), path);
    bool is_name = *owner && !has_random_segment(owner) &&
                   !has_random_segment(hook + strcspn(hook, "/?#" OW_VALUE_MARK));
    free(owner);
    const char *at = path + 1;
    if (strspn(at, DIGITS) == AWS_ACCOUNT_DIGITS && at + AWS_ACCOUNT_DIGITS == name)
        at = name;
    while (is_name && at < end) {
        size_t length = strchr("/-_." OW_VALUE_MARK, *at) ? 1 : word_length(at);
        is_name = length > 0;
        at += length;
    }
    return is_name;
}

bool ow_webhook_path_is_name(const char *variable, const char *url)
{
    const char *path = path_of(url);
    return !(variable && strcasestr(variable, "hook")) && !strpbrk(path, "?#") &&
           is_mere_name(url, path);
}

/* A request never has the path as it is written, so each stretch between placeholders counts. */
static void hide_marked_path(const char *url, struct ow_secrets *secrets)
{
    const char *at = path_of(url);
    if (!strcasestr(url, "hook") || is_mere_name(url, at))
        return;
    do {
        size_t length = strcspn(at, "?#" OW_VALUE_MARK);
        char *stretch = ow_format("%.*s", (int)length, at);
        if (has_random_segment(stretch))
            ow_secrets_add(secrets, stretch);
        free(stretch);
        at += length;
    } while (*at++ == *OW_VALUE_MARK);
}

char *ow_url_origin(const char *url)
{
    char *origin = ow_without_url_credentials(url, NULL);
    char *host = strstr(origin, "://");
    if (host)
        host[strlen("://") + strcspn(host + strlen("://"), "/?#")] = '\0';
    return origin;
}

char *ow_basic_authorization(const char *user, const char *password, struct ow_secrets *secrets)
{
    char *pair = ow_format("%s:%s", user, password);
    struct ow_text encoded = {0};
    ow_text_add_base64(&encoded, pair, strlen(pair));
    /* Beside a password the user is a mere name, which results may need. Alone, it is a token. */
    ow_secrets_add(secrets, *password ? password : user);
    ow_secrets_add(secrets, encoded.bytes);
    char *header = ow_format("Basic %s", encoded.bytes);
    ow_text_free(&encoded);
    free(pair);
    return header;
}

static char *decoded(const char *text)
{
    return ow_must(evhttp_uridecode(text, 0, NULL));
}

static void hide_user_info(char *user_info, struct ow_secrets *secrets)
{
    char *written_password = user_info;
    char *user = decoded(strsep(&written_password, ":"));
    char *password = decoded(written_password ? written_password : "");
    ow_secrets_add(secrets, *password ? written_password : user_info);
    free(ow_basic_authorization(user, password, secrets));
    free(password);
    free(user);
}

static void add_query(struct ow_text *kept, char *query, struct ow_secrets *secrets)
{
    const char *separator = "?";
    for (char *parameter = NULL; (parameter = strsep(&query, "&"));) {
        size_t length = strcspn(parameter, "=");
        char *name = ow_format("%.*s", (int)length, parameter);
        const char *value = parameter + length + (parameter[length] == '=');
        if (!ow_names_credential(name) || strstr(value, OW_VALUE_MARK)) {
            ow_text_printf(kept, "%s%s", separator, parameter);
            separator = "&";
        } else if (secrets) {
            char *plain = decoded(value);
            ow_secrets_add(secrets, value);
            ow_secrets_add(secrets, plain);
            free(plain);
        }
        free(name);
    }
}

enum keeping { KEEP_NOTHING, KEEP_USER, KEEP_PATH };

/* No URL parser is used: this text may be a template, or an argument that only ends in a URL. */
static char *strip_url(const char *text, enum keeping keeping, struct ow_secrets *secrets)
{
    char *copy = ow_copy(text);
    char *rest = strstr(copy, "://");
    if (!rest)
        return copy;
    char *path = keeping == KEEP_PATH ? NULL : (char *)ow_webhook_path(NULL, copy);
    if (path && secrets)
        ow_secrets_add(secrets, path);
    if (path)
        *path = '\0';
    rest += strlen("://");
    struct ow_text kept = {0};
    ow_text_add_bytes(&kept, copy, (size_t)(rest - copy));

    char *at = memrchr(rest, '@', strcspn(rest, "/?# \n" OW_VALUE_MARK));
    if (at) {
        *at = '\0';
        if (keeping == KEEP_USER)
            ow_text_printf(&kept, "%.*s@", (int)strcspn(rest, ":"), rest);
        if (secrets)
            hide_user_info(rest, secrets);
        rest = at + 1;
    }
    size_t length = strcspn(rest, "# \n");
    char *query = ow_format("%.*s", (int)length, rest);
    char *address = strsep(&query, "?");
    ow_text_add(&kept, address);
    add_query(&kept, query, secrets);
    ow_text_add(&kept, rest + length);
    free(address);
    free(copy);
    return ow_text_take(&kept);
}

char *ow_without_url_credentials(const char *text, struct ow_secrets *secrets)
{
    return strip_url(text, KEEP_NOTHING, secrets);
}

char *ow_public_url(const char *text, struct ow_secrets *secrets)
{
    if (secrets && strstr(text, OW_VALUE_MARK))
        hide_marked_path(text, secrets);
    return strip_url(text, ow_webhook_path_is_name(NULL, text) ? KEEP_PATH : KEEP_NOTHING, secrets);
}

char *ow_without_url_password(const char *text)
{
    return strip_url(text, KEEP_USER, NULL);
}
