#include "article/fetch.h"

#include <curl/curl.h>
#include <string.h>

#include "article/files.h"
#include "article/media.h"
#include "article/url.h"
#include "base/limits.h"
#include "http/client.h"
#include "http/exchange.h"

#define REDIRECTS_MAX 5
#define START_BYTES 1024

enum { HTTP_GONE = 410 };

enum extent { PAGE, FILE_START, WHOLE_FILE };

struct transfer {
    const struct ow_reader *reader;
    struct ow_text *body;
    size_t header_bytes;
    bool too_large;
    enum extent extent;
    struct ow_digester digester;
};

static size_t take_file(char *bytes, size_t size, size_t count, void *context)
{
    struct transfer *transfer = context;
    if (transfer->body->length < START_BYTES)
        ow_text_add_bytes(transfer->body, bytes, size * count);
    if (transfer->extent == FILE_START)
        return transfer->body->length < START_BYTES ? size * count : 0;
    ow_digester_add(&transfer->digester, bytes, size * count);
    return transfer->digester.size <= OW_FILES_BYTES_MAX ? size * count : 0;
}

static size_t take_body(char *bytes, size_t size, size_t count, void *context)
{
    struct transfer *transfer = context;
    transfer->too_large = transfer->body->length + size * count > transfer->reader->answer_bytes;
    if (transfer->too_large)
        return 0;
    ow_text_add_bytes(transfer->body, bytes, size * count);
    return size * count;
}

static size_t count_header(const char *bytes, size_t size, size_t count, void *context)
{
    struct transfer *transfer = context;
    (void)bytes;
    transfer->header_bytes += size * count;
    transfer->too_large = transfer->header_bytes > transfer->reader->header_bytes;
    return transfer->too_large ? 0 : size * count;
}

static char *copy_header(CURL *curl, const char *name, const char *fallback)
{
    struct curl_header *header = NULL;
    bool found = curl_easy_header(curl, name, 0, CURLH_HEADER, -1, &header) == CURLHE_OK;
    return ow_copy(found ? header->value : fallback);
}

static CURL *open_session(const struct ow_reader *reader, enum extent extent)
{
    CURL *curl = ow_must(curl_easy_init());
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "onceward/" ONCEWARD_VERSION);
    curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, ""); /* Caches keep a copy for each coding. */
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)reader->timeout_ms);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, extent == PAGE ? take_body : take_file);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, count_header);
    ow_http_client_trust(curl, reader->ca_file);
    return curl;
}

static bool redirects(long status)
{
    return status == 301 || status == 302 || status == 303 || status == 307 || status == 308;
}

/* One request for `out->url`. A redirect is no fault, and gives its `location`. */
static char *request(CURL *curl, const struct ow_reader *reader, enum extent extent,
                     struct ow_fetched *out, char **location)
{
    out->is_elsewhere = !ow_url_like(reader->origin, out->url, OW_SAME_ORIGIN);
    if (out->is_elsewhere)
        return ow_format("%s was not requested: it is outside %s, the address given for the site",
                         out->url, reader->origin);

    struct transfer transfer = {.reader = reader, .body = &out->body, .extent = extent};
    curl_easy_setopt(curl, CURLOPT_URL, out->url);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &transfer);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, &transfer);
    CURLcode code = curl_easy_perform(curl);
    json_t *digest = ow_digester_end(&transfer.digester);
    if (digest)
        out->file_id = ow_file_id(digest);
    json_decref(digest);
    if (transfer.too_large)
        return ow_format("the answer from %s is too large (the limits are %zu bytes, and %zu of "
                         "headers)",
                         out->url, reader->answer_bytes, reader->header_bytes);
    if (code != CURLE_OK && code != CURLE_WRITE_ERROR) /* That one means: enough was read. */
        return ow_format("no whole answer from %s: %s", out->url, curl_easy_strerror(code));

    long status = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    out->content_type = copy_header(curl, "Content-Type", "");
    out->status = status;
    out->robots = copy_header(curl, "X-Robots-Tag", NULL);
    out->age = copy_header(curl, "Age", NULL);
    if (redirects(status))
        *location = copy_header(curl, "Location", NULL);
    return status == 200 || *location ? NULL : ow_format("%s answers %ld", out->url, status);
}

static char *fetch(const struct ow_reader *reader, const char *url, enum extent extent,
                   struct ow_fetched *out)
{
    CURL *curl = open_session(reader, extent);
    char *fault = NULL;
    out->url = ow_url_resolve(NULL, url);
    for (int followed = 0; !fault; followed++) {
        char *location = NULL;
        fault = request(curl, reader, extent, out, &location);
        if (!location)
            break;
        char *next = ow_url_resolve(out->url, location);
        free(location);
        ow_fetched_free(out);
        out->url = next;
        if (followed == REDIRECTS_MAX)
            fault = ow_format("more than %d redirects, the last to %s", REDIRECTS_MAX, next);
    }
    curl_easy_cleanup(curl);
    return fault;
}

char *ow_fetch(const struct ow_reader *reader, const char *url, struct ow_fetched *out)
{
    return fetch(reader, url, PAGE, out);
}

char *ow_fetch_file(const struct ow_reader *reader, const char *url, bool needs_id,
                    struct ow_fetched *out)
{
    return fetch(reader, url, needs_id ? WHOLE_FILE : FILE_START, out);
}

bool ow_fetched_is_page(const struct ow_fetched *fetched)
{
    return strcasestr(fetched->content_type, "html") ||
           ow_is_web_page(ow_text_string(&fetched->body));
}

bool ow_fetched_is_gone(const struct ow_fetched *fetched)
{
    return fetched->status == OW_HTTP_NOT_FOUND || fetched->status == HTTP_GONE;
}

void ow_fetched_free(struct ow_fetched *fetched)
{
    free(fetched->url);
    free(fetched->content_type);
    free(fetched->age);
    free(fetched->robots);
    ow_text_free(&fetched->body);
    *fetched = (struct ow_fetched){0};
}
