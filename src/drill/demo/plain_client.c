#include "drill/demo/plain_client.h"

#include "base/json.h"
#include "base/json_write.h"
#include "http/client.h"
#include "http/exchange.h"
#include "http/transfers.h"

static void note_end(void *has_ended, CURLcode code)
{
    (void)code;
    *(bool *)has_ended = true;
}

static size_t pass_over(const char *bytes, size_t size, size_t count, void *context)
{
    (void)bytes, (void)context;
    return size * count;
}

static char *post_of(const json_t *content)
{
    struct ow_text html = {0};
    ow_text_add_html(&html, ow_json_text(content, "markdown"));
    json_t *post = json_pack("{sO ss}", "title", json_object_get(content, "title"), "html",
                             ow_text_string(&html));
    char *text = ow_json_write(post);
    json_decref(post);
    ow_text_free(&html);
    return text;
}

int ow_plain_client_post(struct event_base *loop, const char *entrance_url, const json_t *content)
{
    struct ow_transfers *transfers = ow_transfers_new(loop, note_end);
    struct ow_departure departure = {0};
    bool has_ended = false;
    char *url = ow_format("%s/posts", entrance_url);
    char *body = post_of(content);
    CURL *handle = ow_http_client_new(&departure);
    curl_easy_setopt(handle, CURLOPT_URL, url);
    curl_easy_setopt(handle, CURLOPT_POSTFIELDS, body);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, pass_over);
    curl_easy_setopt(handle, CURLOPT_PRIVATE, &has_ended);
    ow_transfers_add(transfers, handle);
    while (!has_ended)
        event_base_loop(loop, EVLOOP_ONCE);

    long status = 0;
    curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &status);
    ow_transfers_remove(transfers, handle);
    curl_easy_cleanup(handle);
    ow_transfers_free(transfers);
    free(body);
    free(url);
    return status < OW_HTTP_OK ? 0 : (int)status;
}
