#include "routes/transports/signature.h"

#include <openssl/hmac.h>
#include <string.h>
#include <strings.h>

#include "base/base64.h"
#include "base/clock.h"
#include "base/json.h"

static void add_path(struct ow_text *text, const char *url)
{
    const char *host = strstr(url, "://") + strlen("://");
    const char *path = host + strcspn(host, "/?#");
    ow_text_add(text, *path == '/' ? "" : "/");
    ow_text_add_bytes(text, path, strcspn(path, "#"));
}

static void add_header(struct ow_text *text, const json_t *headers, const char *wanted)
{
    const char *name = NULL;
    const json_t *value = NULL;
    json_object_foreach ((json_t *)headers, name, value)
        if (strcasecmp(name, wanted) == 0)
            ow_text_add(text, json_string_value(value));
}

static struct ow_text fill_in(const json_t *pattern, const struct ow_signed_request *request,
                              const char *signature)
{
    struct ow_text text = {0};
    for (size_t i = 0; i < json_array_size(pattern); i++) {
        const char *part = json_string_value(json_array_get(pattern, i));
        if (i % 2 == 0)
            ow_text_add(&text, part);
        else if (ow_same(part, "body"))
            ow_text_add_bytes(&text, request->body->bytes, request->body->length);
        else if (ow_same(part, "time"))
            ow_text_add_integer(&text, request->now / OW_SECOND_MS);
        else if (ow_same(part, "method"))
            ow_text_add(&text, request->method);
        else if (ow_same(part, "path"))
            add_path(&text, request->url);
        else if (ow_same(part, "signature"))
            ow_text_add(&text, signature);
        else
            add_header(&text, request->headers, part + strlen("header:"));
    }
    return text;
}

static char *sign(const json_t *terms, const struct ow_signed_request *request)
{
    const char *digits = ow_json_text(terms, "key");
    struct ow_text key = {0};
    struct ow_text text = fill_in(json_object_get(terms, "text"), request, "");
    struct ow_text spelled = {0};
    unsigned char signature[EVP_MAX_MD_SIZE];
    unsigned length = 0;
    ow_text_add_from_base64(&key, digits, strlen(digits));
    ow_must(HMAC(EVP_get_digestbyname(ow_json_text(terms, "algorithm")), key.bytes, (int)key.length,
                 (const unsigned char *)ow_text_string(&text), text.length, signature, &length));
    if (ow_same(ow_json_text(terms, "encoding"), "base64"))
        ow_text_add_base64(&spelled, signature, length);
    else
        for (size_t i = 0; i < length; i++)
            ow_text_printf(&spelled, "%02x", signature[i]);
    ow_text_free(&text);
    ow_text_free(&key);
    return ow_text_take(&spelled);
}

json_t *ow_signature_headers(const json_t *terms, const struct ow_signed_request *request)
{
    char *signature = sign(terms, request);
    json_t *headers = json_object();
    const char *name = NULL;
    const json_t *pattern = NULL;
    json_object_foreach (json_object_get(terms, "headers"), name, pattern) {
        struct ow_text value = fill_in(pattern, request, signature);
        ow_json_set_text(headers, name, ow_text_string(&value));
        ow_text_free(&value);
    }
    free(signature);
    return headers;
}
