#include "doors/api/guard.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <strings.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/platform.h"

enum { TOKEN_DIGITS = 64, TOKEN_BYTES_MIN = 16, TOKEN_FILE_BYTES_MAX = 4096, TOKEN_MODE = 0600 };

#define BLANKS " \t\n"

enum ow_code ow_guard_address(const struct ow_config *config, const char *listen,
                              struct ow_authority *out, struct ow_error *err)
{
    if (ow_authority_to_listen_on(listen, out, err) != OW_OK)
        return err->code;
    if (config->caller_count == 0 && !ow_authority_is_loopback(out))
        return ow_fail(err, OW_INVALID,
                       "will not listen on %s: with no `callers` it serves only this machine, "
                       "so it must be on loopback (127.0.0.1, [::1] or localhost)",
                       listen);
    return OW_OK;
}

/* Two servers that start together on one ledger must not each make a token. */
static enum ow_code make_token_once(const char *path, struct ow_error *err)
{
    char *folder = ow_path_folder(path);
    enum ow_code code = ow_folder_make(folder, err);
    int lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (code == OW_OK && (lock < 0 || flock(lock, LOCK_EX) != 0)) {
        code = ow_fail(err, OW_UNAVAILABLE, "cannot lock %s: %s", folder, strerror(errno));
    } else if (code == OW_OK && access(path, F_OK) != 0) {
        char *line = ow_format("%s\n", ow_random_hex(TOKEN_DIGITS).text);
        code = ow_file_write(path, line, strlen(line), TOKEN_MODE, err);
        free(line);
    }
    if (lock >= 0)
        close(lock);
    free(folder);
    return code;
}

static enum ow_code read_token(const char *path, char **out, struct ow_error *err)
{
    struct ow_text file = {0};
    if (ow_file_read_text(path, TOKEN_FILE_BYTES_MAX, &file, err) != OW_OK)
        return err->code;
    const char *word = file.bytes + strspn(file.bytes, BLANKS);
    *out = ow_must(strndup(word, strcspn(word, BLANKS)));
    ow_text_free(&file);
    if (strlen(*out) < TOKEN_BYTES_MIN)
        return ow_fail(err, OW_INVALID,
                       "%s has no token of at least %d characters; delete it to get a new one",
                       path, TOKEN_BYTES_MIN);
    if (chmod(path, TOKEN_MODE) != 0)
        return ow_fail(err, OW_UNAVAILABLE, "cannot make %s private: %s", path, strerror(errno));
    return OW_OK;
}

enum ow_code ow_guard_open(const struct ow_config *config, struct ow_guard *out,
                           struct ow_error *err)
{
    *out = (struct ow_guard){.config = config};
    if (config->caller_count > 0)
        return OW_OK;
    out->token_path = ow_copy(config->token_path);
    out->link_token = ow_random_hex(TOKEN_DIGITS / 2);
    if (make_token_once(out->token_path, err) != OW_OK)
        return err->code;
    return read_token(out->token_path, &out->token, err);
}

void ow_guard_free(struct ow_guard *guard)
{
    free(guard->token_path);
    free(guard->token);
}

/* What follows `prefix`, in any letter case, or NULL. */
static const char *after(const char *prefix, const char *text)
{
    return strncasecmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static const char *bearer_token(const char *authorization)
{
    const char *token = authorization ? after("Bearer ", authorization) : NULL;
    return token ? token + strspn(token, " ") : NULL;
}

static enum ow_code authenticate_caller(const struct ow_config *config, const char *token,
                                        struct ow_actor *out, struct ow_error *err)
{
    const struct ow_caller *caller = token ? ow_caller_with_token(config, token) : NULL;
    if (!caller)
        return ow_fail(err, OW_UNAUTHENTICATED,
                       "%s; send `Authorization: Bearer TOKEN` with a token from `callers`",
                       token ? "no caller has this token" : "this server needs a token");
    *out = (struct ow_actor){.caller = caller->name, .roles = caller->roles};
    return OW_OK;
}

enum ow_code ow_guard_authenticate(const struct ow_guard *guard, const struct ow_exchange *exchange,
                                   const struct ow_message *request, struct ow_actor *out,
                                   struct ow_error *err)
{
    const char *authorization = ow_message_header(request, "Authorization");
    const char *token = bearer_token(authorization);
    if (guard->config->caller_count > 0)
        return authenticate_caller(guard->config, token, out, err);
    *out = (struct ow_actor){.caller = OW_LOCAL_CALLER};
    if (!authorization && ow_peer_is_own_user(ow_exchange_socket(exchange)))
        return OW_OK;
    if (!authorization)
        return ow_fail(
            err, OW_UNAUTHENTICATED,
            "only the user who runs this server needs no token; send `Authorization: Bearer TOKEN` "
            "with the one in LEDGER.token, or give the server `callers`");
    if (!token ||
        !(ow_same_secret(token, guard->token) || ow_same_secret(token, guard->link_token.text)))
        return ow_fail(err, OW_UNAUTHENTICATED,
                       "this is not the server's token; send `Authorization: Bearer TOKEN` with "
                       "the one in LEDGER.token, or no such header");
    out->roles = OW_ROLE_APPROVER | OW_ROLE_OPERATOR;
    return OW_OK;
}

/* HTTPS means a gateway in front, and only a server with `callers` may stand behind one. */
static bool is_page_of(const struct ow_guard *guard, const char *origin,
                       const struct ow_authority *asked)
{
    const char *address = after("http://", origin);
    if (!address && guard->config->caller_count > 0)
        address = after("https://", origin);
    struct ow_authority page;
    if (!address || !ow_authority_parse(address, &page) || page.port != asked->port)
        return false;
    return strcasecmp(page.host, asked->host) == 0 ||
           (ow_authority_is_loopback(&page) && ow_authority_is_loopback(asked));
}

/* A page whose own name was pointed at loopback still sends that name as Host. The port is not
 * compared with ours, so that a tunnel works; an origin must have the port that was asked for. */
enum ow_code ow_guard_check_origin(const struct ow_guard *guard, const struct ow_message *request,
                                   struct ow_error *err)
{
    const char *host = ow_message_header(request, "Host");
    struct ow_authority asked;
    bool is_named = host && ow_authority_parse(host, &asked);
    if (host && guard->config->caller_count == 0 && !(is_named && ow_authority_is_loopback(&asked)))
        return ow_fail(err, OW_FORBIDDEN,
                       "the Host \"%s\" is foreign; ask for 127.0.0.1, [::1] or localhost", host);

    const char *origin = ow_message_header(request, "Origin");
    if (origin && !(is_named && is_page_of(guard, origin, &asked)))
        return ow_fail(err, OW_FORBIDDEN,
                       "the Origin \"%s\" is foreign; pages from elsewhere may not use this server",
                       origin);
    return OW_OK;
}

enum ow_code ow_guard_check_roles(const struct ow_guard *guard, const struct ow_actor *actor,
                                  unsigned roles, struct ow_error *err)
{
    if ((actor->roles & roles) == roles)
        return OW_OK;
    const char *role = roles & OW_ROLE_OPERATOR ? "operator" : "approver";
    if (guard->config->caller_count > 0)
        return ow_fail(err, OW_FORBIDDEN, "only an %s may do this, and %s does not have that role",
                       role, actor->caller);
    return ow_fail(err, OW_FORBIDDEN,
                   "only an %s may do this; send `Authorization: Bearer TOKEN` with the token in "
                   "LEDGER.token, beside the ledger",
                   role);
}
