/* Input: a request to the proxy, as its target, %%, its headers, %%, its body. It gets a key or a
 * sentence, and a retry that differs only in how it is traced is the same operation. */
#include <string.h>

#include "base/trace.h"
#include "doors/proxy/content.h"
#include "doors/proxy/key.h"
#include "fuzz.h"

static void add_headers(struct ow_text *bytes, const char *lines)
{
    char *copy = ow_copy(lines);
    for (char *rest = copy, *value; (value = strsep(&rest, "\r\n"));) {
        const char *name = strsep(&value, ":");
        if (value && ow_header_name_is_valid(name, strlen(name)))
            ow_message_add(bytes, name, value + strspn(value, " \t"));
    }
    free(copy);
}

static struct ow_text request_of(const struct ow_text *input, const char *more_headers)
{
    struct ow_text target = part_of(input, 0);
    struct ow_text headers = part_of(input, 1);
    struct ow_text body = part_of(input, 2);
    char *path = ow_format("/%.*s", (int)strcspn(target.bytes, " \r\n"), target.bytes);
    struct ow_text bytes = {0};
    ow_message_add(&bytes, "POST", path);
    add_headers(&bytes, headers.bytes);
    add_headers(&bytes, more_headers);
    ow_message_end_head(&bytes);
    ow_text_add_bytes(&bytes, body.bytes, body.length);
    free(path);
    ow_text_free(&target);
    ow_text_free(&headers);
    ow_text_free(&body);
    return bytes;
}

static void require_sound_parts(const struct ow_message *request, const struct ow_key *key)
{
    const struct ow_config config = {.limits.json_depth = 32};
    const struct ow_proxied_path path = {.keeps_request = true};
    json_t *content = ow_content_of(request, false);
    ow_content_add_parts(content, request, key->text, &path, &config);
    require_sound_json(content);
    const json_t *shown = ow_json_pointer(content, "/headers/authorization");
    REQUIRE(!shown || ow_same(json_string_value(shown), OW_HIDDEN), "a credential is kept");
    json_decref(content);
}

/* All that tells its operation from others, or the refusal. */
static char *identify(const struct ow_text *input, const char *more_headers)
{
    struct ow_text bytes = request_of(input, more_headers);
    struct ow_message request;
    REQUIRE(ow_message_read(&bytes, &request), "a whole request has no head");
    json_t *fields = json_pack("[s]", "/requestId");
    const struct ow_proxy_options options = {.name = "shop", .key_fields = fields};
    struct ow_key key;
    struct ow_error err;
    char *identity = NULL;
    if (ow_key_read(&request, &options, &key, &err) != OW_OK ||
        ow_key_read_callers(&request, &options, &key, &err) != OW_OK) {
        require_sentence(err.message);
        identity = ow_copy(err.message);
    } else {
        json_t *content = ow_content_of(&request, false);
        identity = ow_format("%s %s %s", key.caller, key.id,
                             json_string_value(json_object_get(content, "digest")));
        require_sentence(identity);
        require_sound_parts(&request, &key);
        json_decref(content);
    }
    const char *given = ow_message_header(&request, "traceparent");
    const struct ow_trace trace = ow_trace_read(given);
    REQUIRE(strspn(trace.text, "0123456789abcdef-") == strlen(trace.text), "a bad trace is kept");
    json_decref(fields);
    ow_text_free(&bytes);
    return identity;
}

void fuzz(const struct ow_text *input)
{
    char *first = identify(input, "");
    char *retry = identify(input, "X-Request-Id: 7\nX-Stainless-Retry-Count: 1\nCookie: _ga=2");
    REQUIRE(ow_same(first, retry), "the first is %s, and its retry %s", first, retry);
    free(first);
    free(retry);
}
