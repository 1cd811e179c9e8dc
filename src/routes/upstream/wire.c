#include "routes/upstream/wire.h"

#include <string.h>

static struct curl_slist *list_headers(const struct ow_message *request)
{
    struct curl_slist *list = NULL;
    struct curl_slist **end = &list; /* Or each append would walk the whole list. */
    struct ow_text line = {0};
    for (const char *header = request->headers; *header; header = ow_header_next(header)) {
        const char *value = ow_header_value(header);
        line.length = 0;
        ow_text_add(&line, header);
        ow_text_add(&line, *value ? ": " : ";");
        ow_text_add(&line, value);
        *end = ow_must(curl_slist_append(NULL, line.bytes));
        end = &(*end)->next;
    }
    ow_text_free(&line);
    /* A name with no value keeps libcurl from adding its own. */
    static const char *const not_its_own[] = {"Accept:", "Content-Type:", "Expect:"};
    for (size_t i = 0; i < OW_COUNT(not_its_own); i++)
        list = ow_must(curl_slist_append(list, not_its_own[i]));
    return list;
}

struct curl_slist *ow_wire_set_request(CURL *handle, const struct ow_message *request,
                                       bool is_streamed)
{
    const char *method = request->first;
    curl_easy_setopt(handle, CURLOPT_POSTFIELDS, NULL);
    curl_easy_setopt(handle, CURLOPT_HTTPGET, 1L);
    if (ow_same(method, "HEAD")) {
        curl_easy_setopt(handle, CURLOPT_NOBODY, 1L);
    } else if (is_streamed) {
        const char *length = ow_message_header(request, "Content-Length");
        curl_easy_setopt(handle, CURLOPT_UPLOAD, 1L);
        curl_easy_setopt(handle, CURLOPT_INFILESIZE_LARGE,
                         (curl_off_t)(length ? strtoll(length, NULL, 10) : -1));
    } else if (request->body_length > 0 || method[0] == 'P') { /* POST, PUT and PATCH. */
        curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body_length);
        curl_easy_setopt(handle, CURLOPT_POSTFIELDS, request->body);
    }
    curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, method);
    curl_easy_setopt(handle, CURLOPT_REQUEST_TARGET, request->second);
    struct curl_slist *headers = list_headers(request);
    curl_easy_setopt(handle, CURLOPT_HTTPHEADER, headers);
    return headers;
}

/* Adds two words of a message, which are split at the first `separator`. */
static void add_split(struct ow_text *head, const char *line, size_t length, char separator)
{
    const char *end = line + strnlen(line, length);
    const char *split = memchr(line, separator, (size_t)(end - line));
    if (separator == ':' && (!split || !ow_header_name_is_valid(line, (size_t)(split - line))))
        return;
    const char *value = split ? split + 1 : end;
    while (value < end && (*value == ' ' || *value == '\t'))
        value++;
    ow_text_add_bytes(head, line, (size_t)((split ? split : end) - line));
    ow_text_add_bytes(head, "", 1);
    ow_text_add_bytes(head, value, (size_t)(end - value));
    ow_text_add_bytes(head, "", 1);
}

bool ow_wire_add_to_head(struct ow_text *head, const char *line, size_t length)
{
    while (length > 0 && (line[length - 1] == '\n' || line[length - 1] == '\r'))
        length--;
    const char *space = memchr(line, ' ', length);
    if (length == 0)
        return false;
    if (head->length > 0)
        add_split(head, line, length, ':');
    else if (space)
        add_split(head, space + 1, length - (size_t)(space + 1 - line), ' ');
    return true;
}
