/* The `http` transport. */
#include <errno.h>
#include <string.h>

#include "base/json.h"
#include "http/client.h"
#include "http/transfers.h"
#include "routes/headers.h"
#include "routes/oauth/bearer.h"
#include "routes/transport.h"
#include "routes/transports/http_request.h"
#include "routes/url.h"

struct transfer {
    struct ow_trip *trip;
    enum ow_purpose purpose;
    struct ow_bearer *bearer; /* May be NULL. */
    CURL *handle;             /* NULL while a token is awaited. */
    bool is_added;            /* To the shared transfers. */
    struct ow_departure departure;
    struct ow_http_request request;
    size_t header_bytes;
    char error[CURL_ERROR_SIZE];
};

static bool may_leave(void *context)
{
    struct ow_trip *trip = context;
    if (!ow_trip_is_in_time(trip))
        return false;
    trip->answer.ending = OW_NO_ANSWER;
    return true;
}

/* The status counts only from here on, since libcurl takes half a head for a whole answer. */
static void end_headers(struct transfer *transfer)
{
    struct ow_answer *answer = &transfer->trip->answer;
    long status = 0;
    curl_easy_getinfo(transfer->handle, CURLINFO_RESPONSE_CODE, &status);
    if (status < 200) {
        ow_text_free(&answer->headers); /* An interim answer: the real one follows. */
        return;
    }
    answer->status = (int)status;
    answer->ending = OW_CUT_SHORT;
}

static size_t on_header(char *line, size_t size, size_t count, void *context)
{
    struct transfer *transfer = context;
    struct ow_answer *answer = &transfer->trip->answer;
    size_t length = size * count;
    transfer->header_bytes += length;
    if (transfer->header_bytes > answer->limits->header_bytes) {
        ow_trip_give_up(transfer->trip,
                        "the answer's headers are larger than the limit of %zu bytes",
                        answer->limits->header_bytes);
        return 0;
    }
    while (length > 0 && (line[length - 1] == '\n' || line[length - 1] == '\r'))
        length--;
    if (length > 0)
        ow_headers_add_line(&answer->headers, line, length);
    else
        end_headers(transfer);
    return size * count;
}

static size_t on_body(char *bytes, size_t size, size_t count, void *context)
{
    struct transfer *transfer = context;
    return ow_trip_receive(transfer->trip, bytes, size * count) ? size * count : 0;
}

static bool means_closed(CURLcode code)
{
    /* The last two come from the resend, after the first connection closed. */
    return code == CURLE_OK || code == CURLE_GOT_NOTHING || code == CURLE_RECV_ERROR ||
           code == CURLE_SEND_ERROR || code == CURLE_PARTIAL_FILE ||
           code == CURLE_ABORTED_BY_CALLBACK || code == CURLE_COULDNT_CONNECT;
}

static const char *name_trouble(const struct transfer *transfer, CURLcode code)
{
    enum ow_ending ending = transfer->trip->answer.ending;
    if (ending != OW_NOTHING_LEFT && means_closed(code))
        return ending == OW_CUT_SHORT ? "the answer was cut short"
                                      : "connection closed without an answer";
    long system_error = 0;
    curl_easy_getinfo(transfer->handle, CURLINFO_OS_ERRNO, &system_error);
    if (code == CURLE_COULDNT_CONNECT && system_error == ECONNREFUSED)
        return "connection refused";
    if (code == CURLE_COULDNT_CONNECT && system_error != 0)
        return strerror((int)system_error);
    return transfer->error[0] ? transfer->error : curl_easy_strerror(code);
}

/* Leaves it as it was before its launch. */
static void clear(struct transfer *transfer)
{
    if (transfer->is_added)
        ow_transfers_remove(*transfer->trip->shared, transfer->handle);
    curl_easy_cleanup(transfer->handle);
    ow_http_request_free(&transfer->request);
    *transfer = (struct transfer){
        .trip = transfer->trip, .purpose = transfer->purpose, .bearer = transfer->bearer};
}

static void on_ended(void *context, CURLcode code)
{
    struct transfer *transfer = context;
    struct ow_trip *trip = transfer->trip;
    if (ow_bearer_starts_over(transfer->bearer)) {
        clear(transfer);
        return;
    }
    if (code == CURLE_OK &&
        (trip->answer.ending == OW_CUT_SHORT || transfer->purpose == OW_TO_PROBE)) {
        trip->answer.ending = OW_WHOLE;
        ow_trip_finish(trip);
        return;
    }
    char *place = ow_url_host_and_port(transfer->request.url);
    if (*place)
        ow_trip_give_up(trip, "%s (%s)", name_trouble(transfer, code), place);
    else
        ow_trip_give_up(trip, "%s", name_trouble(transfer, code));
    free(place);
}

static void set_policy(CURL *handle, const struct ow_request *request)
{
    curl_easy_setopt(handle, CURLOPT_PROTOCOLS_STR, "http,https");
    if (!ow_json_pointer(request->fields, "/auth/sigv4")) /* libcurl 8.14 would refuse to sign. */
        curl_easy_setopt(handle, CURLOPT_PATH_AS_IS, 1L);
    curl_easy_setopt(handle, CURLOPT_ACCEPT_ENCODING, "");
    curl_easy_setopt(handle, CURLOPT_USERAGENT, "onceward/" ONCEWARD_VERSION);

    ow_http_client_trust(handle, request->call->ca_file);
    ow_http_client_identify(handle, request->call->client_cert, request->call->client_key);

    if (request->purpose == OW_TO_SEND_ONCE)
        ow_http_client_avoid_idle(handle);
    if (request->purpose == OW_TO_PROBE) {
        curl_easy_setopt(handle, CURLOPT_FRESH_CONNECT, 1L);
        curl_easy_setopt(handle, CURLOPT_FORBID_REUSE, 1L);
        curl_easy_setopt(handle, CURLOPT_CONNECT_ONLY, 1L);
    }
}

static void set_callbacks(CURL *handle, struct transfer *transfer)
{
    curl_easy_setopt(handle, CURLOPT_PRIVATE, transfer);
    curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, transfer->error);
    curl_easy_setopt(handle, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(handle, CURLOPT_HEADERDATA, transfer);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, transfer);
}

static void launch(void *context, const struct ow_request *request)
{
    struct transfer *transfer = context;
    struct ow_trip *trip = transfer->trip;
    transfer->departure =
        (struct ow_departure){may_leave, trip, .is_read = request->purpose == OW_TO_READ};
    transfer->handle = ow_http_client_new(&transfer->departure);

    struct ow_error err;
    if (ow_http_request_apply(&transfer->request, request->fields, request->attachments,
                              transfer->handle, &err) != OW_OK) {
        ow_trip_give_up(trip, "%s", err.message);
        return;
    }
    set_policy(transfer->handle, request);
    set_callbacks(transfer->handle, transfer);
    ow_transfers_add(*trip->shared, transfer->handle);
    transfer->is_added = true;
}

static void *start(struct ow_trip *trip, const struct ow_request *request)
{
    if (!*trip->shared)
        *trip->shared = ow_transfers_new(trip->loop, on_ended);
    struct transfer *transfer = ow_alloc(1, sizeof *transfer);
    transfer->trip = trip;
    transfer->purpose = request->purpose;
    transfer->bearer = ow_bearer_start(trip, request, launch, transfer);
    if (!transfer->bearer)
        launch(transfer, request);
    return transfer;
}

static void stop(void *state)
{
    struct transfer *transfer = state;
    ow_http_request_blot_out(&transfer->request, &transfer->trip->answer.body);
    ow_bearer_stop(transfer->bearer);
    clear(transfer);
    free(transfer);
}

static enum ow_verdict verdict(int status)
{
    switch (status) {
    case 202: /* Queued, and may never run. */
    case 408:
    /* A conflict may be with our own key, still in flight. */
    case 409: return OW_VERDICT_UNKNOWN;
    case 401:
    case 403:
    case 407: return OW_VERDICT_DENIED;
    case 429: return OW_VERDICT_THROTTLED;
    default: break;
    }
    if (status / 100 == 2)
        return OW_VERDICT_APPLIED;
    return status / 100 == 4 ? OW_VERDICT_REJECTED : OW_VERDICT_UNKNOWN;
}

static void free_shared(void *transfers)
{
    ow_transfers_free(transfers);
}

const struct ow_transport_table ow_http_transport = {
    .status_name = "HTTP",
    .start = start,
    .stop = stop,
    .verdict = verdict,
    .free_shared = free_shared,
};
