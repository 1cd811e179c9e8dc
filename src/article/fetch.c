#include "article/fetch.h"

#include <curl/curl.h>

#include "article/url.h"

#define REDIRECTS_MAX 5

struct transfer {
    const struct ow_reader *reader;
    struct ow_text *body;
    size_t header_bytes;
    bool too_large;
};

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

static CURL *open_session(const struct ow_reader *reader)
{
    CURL *curl = ow_must(curl_easy_init());
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "onceward/" ONCEWARD_VERSION);
    curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, ""); /* Caches keep a copy for each coding. */
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)reader->timeout_ms);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, take_body);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, count_header);
    if (reader->ca_file)
        curl_easy_setopt(curl, CURLOPT_CAINFO, reader->ca_file);
    return curl;
}

static bool redirects(long status)
{
    return status == 301 || status == 302 || status == 303 || status == 307 || status == 308;
}

/* One request for `out->url`. A redirect is no fault, and gives its `location`. */
static char *request(CURL *curl, const struct ow_reader *reader, struct ow_fetched *out,
                     char **location)
{
    if (!ow_url_like(reader->origin, out->url, OW_SAME_ORIGIN))
        return ow_format("%s was not requested: it is outside %s, the address given for the site",
                         out->url, reader->origin);

    struct transfer transfer = {.reader = reader, .body = &out->body};
    curl_easy_setopt(curl, CURLOPT_URL, out->url);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &transfer);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, &transfer);
    CURLcode code = curl_easy_perform(curl);
    if (transfer.too_large)
        return ow_format("the answer from %s is too large (the limits are %zu bytes, and %zu of "
                         "headers)",
                         out->url, reader->answer_bytes, reader->header_bytes);
    if (code != CURLE_OK)
        return ow_format("no whole answer from %s: %s", out->url, curl_easy_strerror(code));

    long status = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    out->content_type = copy_header(curl, "Content-Type", "");
    out->age = copy_header(curl, "Age", NULL);
    if (redirects(status))
        *location = copy_header(curl, "Location", NULL);
    return status == 200 || *location ? NULL : ow_format("%s answers %ld", out->url, status);
}

char *ow_fetch(const struct ow_reader *reader, const char *url, struct ow_fetched *out)
{
    CURL *curl = open_session(reader);
    char *fault = NULL;
    out->url = ow_url_resolve(NULL, url);
    for (int followed = 0; !fault; followed++) {
        char *location = NULL;
        fault = request(curl, reader, out, &location);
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

void ow_fetched_free(struct ow_fetched *fetched)
{
    free(fetched->url);
    free(fetched->content_type);
    free(fetched->age);
    ow_text_free(&fetched->body);
    *fetched = (struct ow_fetched){0};
}
