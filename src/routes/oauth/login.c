#include "routes/oauth/login.h"

#include <curl/curl.h>
#include <event2/http.h>
#include <event2/keyvalq_struct.h>
#include <openssl/sha.h>
#include <string.h>

#include "base/base64.h"
#include "base/clock.h"
#include "base/digest.h"
#include "base/json.h"
#include "base/limits.h"
#include "http/server.h"
#include "routes/oauth/tokens.h"
#include "routes/url.h"

enum { CONNECTIONS_MAX = 16, RANDOM_DIGITS = 64, QUOTE_BYTES_MAX = 200, FAREWELL_MS = 1000 };

struct login {
    struct event_base *loop;
    struct ow_hex state;
    struct ow_hex verifier;
    char *redirect;
    struct ow_exchange *browser; /* Once it has come back. */
    struct evkeyvalq query;      /* What it brought. */
};

static void tell(struct ow_exchange *exchange, int status, const char *words)
{
    ow_exchange_add_header(exchange, "Cache-Control", "no-store");
    ow_exchange_answer(exchange, status, "text/plain; charset=utf-8", words, strlen(words));
}

/* Any page can send a browser here, so a request without our state changes nothing. */
static void on_request(void *context, struct ow_exchange *exchange,
                       const struct ow_message *request)
{
    struct login *login = context;
    if (!login->browser && evhttp_parse_query_str(ow_message_query(request), &login->query) == 0) {
        const char *state = evhttp_find_header(&login->query, "state");
        if (state && ow_same_secret(state, login->state.text)) {
            login->browser = exchange;
            event_base_loopbreak(login->loop);
            return;
        }
        evhttp_clear_headers(&login->query);
    }
    tell(exchange, OW_HTTP_BAD_REQUEST, "This is not the login that onceward is waiting for.\n");
}

static enum ow_code start_server(struct login *login, const struct ow_grant *grant,
                                 struct ow_http_server **out, struct ow_error *err)
{
    const struct ow_http_options options = {.header_bytes_max = OW_DEFAULT_LIMITS.header_bytes,
                                            .connections_max = CONNECTIONS_MAX,
                                            .makes_room = true,
                                            .handle = on_request,
                                            .context = login};
    char *place = grant->redirect ? ow_url_host_and_port(grant->redirect) : ow_copy("127.0.0.1:0");
    struct ow_authority address;
    enum ow_code code = ow_authority_to_listen_on(place, &address, err);
    free(place);
    if (code != OW_OK || ow_http_server_start(login->loop, &address, &options, out, err) != OW_OK)
        return err->code;
    login->redirect = grant->redirect ? ow_copy(grant->redirect)
                                      : ow_format("%s/callback", ow_http_server_url(*out));
    return OW_OK;
}

enum ow_code ow_login_choose_redirect(char **out, struct ow_error *err)
{
    struct login login = {.loop = ow_must(event_base_new())};
    struct ow_http_server *server = NULL;
    enum ow_code code = start_server(&login, &(struct ow_grant){0}, &server, err);
    ow_http_server_free(server);
    event_base_free(login.loop);
    *out = login.redirect;
    return code;
}

static char *make_url(const struct login *login, const struct ow_grant *grant)
{
    unsigned char digest[SHA256_DIGEST_LENGTH];
    struct ow_text challenge = {0};
    SHA256((const unsigned char *)login->verifier.text, RANDOM_DIGITS, digest);
    ow_text_add_base64url(&challenge, digest, sizeof digest);
    json_t *query = json_pack("{ss ss ss ss* ss ss ss}", "response_type", "code", "client_id",
                              grant->client_id, "redirect_uri", login->redirect, "scope",
                              grant->scope, "state", login->state.text, "code_challenge",
                              challenge.bytes, "code_challenge_method", "S256");
    json_object_update_missing(query, (json_t *)grant->parameters);

    struct ow_text url = {0};
    ow_text_add(&url, grant->authorize_url);
    const char *name = NULL;
    const json_t *value = NULL;
    json_object_foreach (query, name, value) {
        ow_text_add(&url, strchr(url.bytes, '?') ? "&" : "?");
        ow_text_add_percent_encoded(&url, name, strlen(name));
        ow_text_add(&url, "=");
        ow_text_add_percent_encoded(&url, json_string_value(value), json_string_length(value));
    }
    json_decref(query);
    ow_text_free(&challenge);
    return ow_text_take(&url);
}

static enum ow_code redeem(const struct login *login, const struct ow_grant *grant,
                           struct ow_error *err)
{
    const char *code = evhttp_find_header(&login->query, "code");
    const char *issuer = evhttp_find_header(&login->query, "iss");
    if (grant->issuer && (issuer || grant->names_issuer) && !ow_same(issuer, grant->issuer))
        return ow_fail(err, OW_UNAUTHENTICATED, "the browser came back from another issuer");
    if (!code || !ow_is_ascii(code)) {
        const char *said = evhttp_find_header(&login->query, "error_description");
        said = said ? said : evhttp_find_header(&login->query, "error");
        char *quote = said ? ow_excerpt(said, strlen(said), QUOTE_BYTES_MAX) : ow_copy("no code");
        ow_fail(err, OW_UNAUTHENTICATED, "the login was refused: %s", quote);
        free(quote);
        return err->code;
    }
    json_t *form =
        json_pack("{ss ss ss ss}", "grant_type", "authorization_code", "code", code, "redirect_uri",
                  login->redirect, "code_verifier", login->verifier.text);
    curl_global_init(CURL_GLOBAL_DEFAULT);
    enum ow_code outcome = ow_tokens_redeem(grant, form, err);
    curl_global_cleanup();
    json_decref(form);
    return outcome;
}

static void end_loop(void *loop)
{
    event_base_loopexit(loop, NULL);
}

static void on_time_over(evutil_socket_t descriptor, short what, void *loop)
{
    (void)descriptor, (void)what;
    event_base_loopbreak(loop);
}

static void run_for(struct event_base *loop, int64_t duration_ms)
{
    struct timeval duration = ow_timeval(duration_ms);
    struct event *timer = ow_must(evtimer_new(loop, on_time_over, loop));
    evtimer_add(timer, &duration);
    event_base_dispatch(loop);
    event_free(timer);
}

enum ow_code ow_login(const struct ow_grant *grant, int64_t wait_ms, ow_login_invite *invite,
                      void *context, struct ow_error *err)
{
    struct login login = {.loop = ow_must(event_base_new()),
                          .state = ow_random_hex(RANDOM_DIGITS),
                          .verifier = ow_random_hex(RANDOM_DIGITS)};
    struct ow_http_server *server = NULL;
    enum ow_code code = start_server(&login, grant, &server, err);
    if (code == OW_OK) {
        char *url = make_url(&login, grant);
        invite(context, url);
        free(url);
        run_for(login.loop, wait_ms);
        code = login.browser ? redeem(&login, grant, err)
                             : ow_fail(err, OW_UNAUTHENTICATED,
                                       "no browser came back to %s within %s; run this again",
                                       login.redirect, ow_duration_format(wait_ms).text);
    }
    if (login.browser) {
        tell(login.browser, code == OW_OK ? OW_HTTP_OK : OW_HTTP_FORBIDDEN,
             code == OW_OK ? "Onceward is logged in. You can close this page.\n"
                           : "Onceward is not logged in. The terminal says why.\n");
        ow_http_server_stop(server, end_loop, login.loop);
        run_for(login.loop, FAREWELL_MS);
        evhttp_clear_headers(&login.query);
    }
    ow_http_server_free(server);
    event_base_free(login.loop);
    free(login.redirect);
    return code;
}
