#include "doors/cli/client/http.h"

#include <ctype.h>
#include <signal.h>
#include <string.h>

#include "base/json_write.h"
#include "base/url.h"
#include "doors/cli/show/progress.h"
#include "http/client.h"

enum { ANSWER_BYTES_MAX = 256 << 20, CONNECT_TIMEOUT_MS = 10000 };

struct transfer {
    struct ow_http_reply *reply;
    struct ow_progress progress;
    char failure[CURL_ERROR_SIZE];
};

static enum ow_code make_url(const char *server, const char *target, char **out,
                             struct ow_error *err)
{
    CURLU *url = ow_must(curl_url());
    CURLUcode parsed = curl_url_set(url, CURLUPART_URL, server, CURLU_DISALLOW_USER);
    curl_url_cleanup(url);
    if (parsed != CURLUE_OK || !ow_is_web_address(server) || strpbrk(server, "?#"))
        return ow_fail(err, OW_INVALID,
                       "--server takes a URL such as http://127.0.0.1:7411, with no user or query");
    size_t length = strlen(server);
    while (server[length - 1] == '/')
        length--;
    *out = ow_format("%.*s%s", (int)length, server, target);
    return OW_OK;
}

static enum ow_code make_headers(const struct ow_http_call *call, struct curl_slist **out,
                                 struct ow_error *err)
{
    static const char blanks[] = " \t\r\n";
    const char *token = getenv("ONCEWARD_TOKEN");
    token = token ? token + strspn(token, blanks) : "";
    size_t length = 0;
    while (isgraph((unsigned char)token[length]))
        length++;
    if (token[length + strspn(token + length, blanks)])
        return ow_fail(err, OW_INVALID, "$ONCEWARD_TOKEN must be one word of ASCII, and is not");
    *out = ow_must(curl_slist_append(NULL, call->bytes ? "Content-Type: application/octet-stream"
                                                       : "Content-Type: application/json"));
    if (length > 0) {
        char *authorization = ow_format("Authorization: Bearer %.*s", (int)length, token);
        ow_must(curl_slist_append(*out, authorization));
        free(authorization);
    }
    return OW_OK;
}

static size_t take_bytes(const char *bytes, size_t size, size_t count, void *context)
{
    struct ow_text *body = context;
    ow_text_add_bytes(body, bytes, size * count);
    return body->length > ANSWER_BYTES_MAX ? 0 : size * count;
}

static void set_options(CURL *curl, const struct ow_cli *cli, const struct ow_http_call *call,
                        struct transfer *transfer)
{
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, call->method);
    curl_easy_setopt(curl, CURLOPT_PATH_AS_IS, 1L); /* ".." is a valid id. */
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "onceward/" ONCEWARD_VERSION);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS, (long)CONNECT_TIMEOUT_MS);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)call->timeout_ms);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, transfer->failure);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, take_bytes);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &transfer->reply->body);
    if (ow_cli_option(cli, OW_OPTION_CA_FILE))
        curl_easy_setopt(curl, CURLOPT_CAINFO, ow_cli_option(cli, OW_OPTION_CA_FILE));
}

/* As curl_easy_perform(), with a spinner and an ear for the signals to stop. */
static CURLcode perform(CURL *curl, struct transfer *transfer)
{
    sigset_t stops;
    sigset_t before;
    sigemptyset(&stops);
    sigaddset(&stops, SIGINT);
    sigaddset(&stops, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &stops, &before);
    CURLM *multi = ow_must(curl_multi_init());
    curl_multi_add_handle(multi, curl);
    int running = 0;
    while (curl_multi_perform(multi, &running) == CURLM_OK && running > 0) {
        sigset_t pending;
        sigpending(&pending);
        if (sigismember(&pending, SIGINT) || sigismember(&pending, SIGTERM)) {
            sigwait(&stops, &(int){0});
            snprintf(transfer->failure, sizeof transfer->failure, "the wait was interrupted");
            break;
        }
        ow_progress_tick(&transfer->progress);
        curl_multi_poll(multi, NULL, 0, OW_PROGRESS_TICK_MS, NULL);
    }
    const CURLMsg *done = curl_multi_info_read(multi, &running);
    CURLcode result = done ? done->data.result : CURLE_ABORTED_BY_CALLBACK;
    curl_multi_remove_handle(multi, curl);
    curl_multi_cleanup(multi);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return result;
}

enum ow_code ow_http_call(const struct ow_cli *cli, const struct ow_http_call *call,
                          struct ow_http_reply *reply, struct ow_error *err)
{
    const char *server = ow_cli_option(cli, OW_OPTION_SERVER);
    char *url = NULL;
    struct curl_slist *headers = NULL;
    *reply = (struct ow_http_reply){0};
    if (make_url(server, call->target, &url, err) != OW_OK ||
        make_headers(call, &headers, err) != OW_OK) {
        free(url);
        return err->code;
    }
    struct transfer transfer = {.reply = reply, .progress.terminal = &cli->notes};
    char *body = call->body ? ow_json_write(call->body) : NULL;
    struct ow_departure departure = {0};
    CURL *curl = ow_http_client_new(&departure);
    set_options(curl, cli, call, &transfer);
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    if (call->bytes)
        curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)call->bytes->length);
    if (body || call->bytes)
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body ? body : call->bytes->bytes);

    ow_progress_await(&transfer.progress, "waiting for the server");
    CURLcode result = perform(curl, &transfer);
    ow_progress_end(&transfer.progress);
    reply->has_left = departure.has_left;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &reply->status);
    curl_easy_cleanup(curl);
    curl_slist_free_all(headers);
    free(body);
    free(url);
    if (result == CURLE_OK)
        return OW_OK;
    return ow_fail(err, OW_UNAVAILABLE, "no answer came from %s (%s)", server,
                   *transfer.failure ? transfer.failure : curl_easy_strerror(result));
}
