#include "doors/cli/client/http.h"

#include <ctype.h>
#include <signal.h>
#include <string.h>

#include "base/json_write.h"
#include "base/url.h"
#include "doors/cli/show/progress.h"
#include "http/client.h"

#include "base/trace.h"
#include "base/variable.h"
enum { ANSWER_BYTES_MAX = 256 << 20, CONNECT_TIMEOUT_MS = 10000 };

struct ow_http_transfer {
    const struct ow_cli *cli;
    CURL *curl;
    struct curl_slist *headers;
    char *body;
    struct ow_departure departure;
    struct ow_text answer;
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

static void add_header(struct curl_slist **list, char *line) /* Takes `line`. */
{
    *list = ow_must(curl_slist_append(*list, line));
    free(line);
}

static enum ow_code make_headers(const struct ow_http_call *call, struct curl_slist **out,
                                 struct ow_error *err)
{
    static const char blanks[] = " \t\r\n";
    struct ow_variable variable;
    if (ow_variable_read("ONCEWARD_TOKEN", &variable, err) != OW_OK)
        return err->code;
    const char *token = variable.text ? variable.text + strspn(variable.text, blanks) : "";
    size_t length = 0;
    while (isgraph((unsigned char)token[length]))
        length++;
    bool is_word = !token[length + strspn(token + length, blanks)];
    *out = NULL;
    if (is_word && length > 0)
        add_header(out, ow_format("Authorization: Bearer %.*s", (int)length, token));
    free(variable.text);
    if (!is_word)
        return ow_fail(err, OW_INVALID, "$ONCEWARD_TOKEN must be one word of ASCII, and is not");
    add_header(out,
               ow_format("Content-Type: application/%s", call->bytes ? "octet-stream" : "json"));
    struct ow_trace trace = ow_trace_read(getenv(OW_TRACE_VARIABLE));
    if (*trace.text)
        add_header(out, ow_format("traceparent: %s", trace.text));
    return OW_OK;
}

static size_t take_bytes(const char *bytes, size_t size, size_t count, void *context)
{
    struct ow_text *body = context;
    ow_text_add_bytes(body, bytes, size * count);
    return body->length > ANSWER_BYTES_MAX ? 0 : size * count;
}

static void set_options(CURL *curl, const struct ow_cli *cli, const struct ow_http_call *call,
                        struct ow_http_transfer *transfer)
{
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, call->method);
    curl_easy_setopt(curl, CURLOPT_PATH_AS_IS, 1L); /* ".." is a valid id. */
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "onceward/" ONCEWARD_VERSION);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS, (long)CONNECT_TIMEOUT_MS);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)call->timeout_ms);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, transfer->failure);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, take_bytes);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &transfer->answer);
    ow_http_client_trust(curl, ow_cli_option(cli, OW_OPTION_CA_FILE));
}

/* As curl_easy_perform(), with a spinner and an ear for the signals to stop. */
CURLcode ow_http_perform(struct ow_http_transfer *transfer)
{
    CURL *curl = transfer->curl;
    struct ow_progress progress = {.terminal = &transfer->cli->notes};
    ow_progress_await(&progress, "waiting for the server");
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
        ow_progress_tick(&progress);
        curl_multi_poll(multi, NULL, 0, OW_PROGRESS_TICK_MS, NULL);
    }
    const CURLMsg *done = curl_multi_info_read(multi, &running);
    CURLcode result = done ? done->data.result : CURLE_ABORTED_BY_CALLBACK;
    curl_multi_remove_handle(multi, curl);
    curl_multi_cleanup(multi);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    ow_progress_end(&progress);
    return result;
}

enum ow_code ow_http_prepare(const struct ow_cli *cli, const struct ow_http_call *call,
                             struct ow_http_transfer **out, struct ow_error *err)
{
    char *url = NULL;
    struct curl_slist *headers = NULL;
    if (make_url(ow_cli_option(cli, OW_OPTION_SERVER), call->target, &url, err) != OW_OK ||
        make_headers(call, &headers, err) != OW_OK) {
        free(url);
        return err->code;
    }
    struct ow_http_transfer *transfer = *out = ow_alloc(1, sizeof *transfer);
    char *body = call->body ? ow_json_write(call->body) : NULL;
    *transfer = (struct ow_http_transfer){.cli = cli, .headers = headers, .body = body};
    CURL *curl = transfer->curl = ow_http_client_new(&transfer->departure);
    set_options(curl, cli, call, transfer);
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    if (call->bytes)
        curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)call->bytes->length);
    if (body || call->bytes)
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body ? body : call->bytes->bytes);
    free(url);
    return OW_OK;
}

CURL *ow_http_handle(const struct ow_http_transfer *transfer)
{
    return transfer->curl;
}

enum ow_code ow_http_finish(struct ow_http_transfer *transfer, CURLcode result,
                            struct ow_http_reply *reply, struct ow_error *err)
{
    *reply =
        (struct ow_http_reply){.has_left = transfer->departure.has_left, .body = transfer->answer};
    curl_easy_getinfo(transfer->curl, CURLINFO_RESPONSE_CODE, &reply->status);
    if (result != CURLE_OK)
        ow_fail(err, OW_UNAVAILABLE, "no answer came from %s (%s)",
                ow_cli_option(transfer->cli, OW_OPTION_SERVER),
                *transfer->failure ? transfer->failure : curl_easy_strerror(result));
    curl_easy_cleanup(transfer->curl);
    curl_slist_free_all(transfer->headers);
    free(transfer->body);
    free(transfer);
    return result == CURLE_OK ? OW_OK : OW_UNAVAILABLE;
}
