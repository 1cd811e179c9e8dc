#include "doors/api/input.h"

#include <event2/http.h>
#include <event2/keyvalq_struct.h>
#include <string.h>
#include <sys/queue.h>

#include "base/clock.h"
#include "base/json.h"
#include "base/json_scan.h"
#include "base/words.h"

#define DEFAULT_WAIT_MS (25 * OW_SECOND_MS)

enum { ENVELOPE_BYTES_MAX = 64 << 10 };

size_t ow_input_bytes_max(const struct ow_limits *limits)
{
    return limits->content_bytes + ENVELOPE_BYTES_MAX;
}

static bool is_text(const char *bytes, size_t length)
{
    return strlen(bytes) == length && ow_utf8_prefix(bytes, length) == length;
}

enum ow_code ow_input_read_id(struct ow_input *input, const char *segment, struct ow_error *err)
{
    char *encoded = ow_must(strndup(segment, strcspn(segment, "/")));
    size_t length = 0;
    input->id = ow_must(evhttp_uridecode(encoded, false, &length));
    free(encoded);
    if (!is_text(input->id, length))
        return ow_fail(err, OW_INVALID, "the id has a NUL or is not UTF-8");
    return OW_OK;
}

static enum ow_code add_parameter(json_t *query, const struct evkeyval *parameter,
                                  const char *const *names, struct ow_error *err)
{
    if (ow_word_index(names, parameter->key) < 0) {
        struct ow_text hint = {0};
        ow_text_add_suggestion(&hint, names, parameter->key);
        ow_fail(err, OW_INVALID, "unknown parameter \"%s\"; %s", parameter->key, hint.bytes);
        ow_text_free(&hint);
        return err->code;
    }
    if (json_object_get(query, parameter->key))
        return ow_fail(err, OW_INVALID, "the parameter `%s` is given twice", parameter->key);
    if (!is_text(parameter->value, strlen(parameter->value)))
        return ow_fail(err, OW_INVALID, "the parameter `%s` is not UTF-8", parameter->key);
    if (parameter->value[0])
        ow_json_set_text(query, parameter->key, parameter->value);
    return OW_OK;
}

static enum ow_code read_wait(const char *seconds, int64_t *wait_ms, struct ow_error *err)
{
    *wait_ms = DEFAULT_WAIT_MS;
    if (!seconds)
        return OW_OK;
    char *duration = ow_format("%ss", seconds);
    bool valid = !seconds[strspn(seconds, "0123456789.")] && ow_duration_parse(duration, wait_ms);
    free(duration);
    if (!valid)
        return ow_fail(err, OW_INVALID,
                       "`wait` is a number of seconds, such as 0, 2.5 or 60, and not \"%s\"",
                       seconds);
    return OW_OK;
}

enum ow_code ow_input_read_query(struct ow_input *input, const struct ow_message *request,
                                 const char *const *names, struct ow_error *err)
{
    const char *query = ow_message_query(request);
    if (strstr(query, "%00")) /* libevent would end the value there. */
        return ow_fail(err, OW_INVALID, "the query has a NUL");
    struct evkeyvalq parameters;
    if (evhttp_parse_query_str(query, &parameters) != 0)
        return ow_fail(err, OW_INVALID, "the query is not of the form NAME=VALUE&NAME=VALUE");

    input->query = json_object();
    enum ow_code code = OW_OK;
    const struct evkeyval *parameter = NULL;
    TAILQ_FOREACH (parameter, &parameters, next) {
        if (add_parameter(input->query, parameter, names, err) != OW_OK)
            code = err->code;
        /* Whoever mistypes this one must not get the real thing. */
        if (code == OW_OK && ow_same(parameter->key, "dry_run") &&
            !ow_same(parameter->value, "true") && !ow_same(parameter->value, "false"))
            code = ow_fail(err, OW_INVALID, "dry_run is true or false");
    }
    evhttp_clear_headers(&parameters);
    if (code != OW_OK)
        return code;
    return read_wait(ow_json_text(input->query, "wait"), &input->wait_ms, err);
}

void ow_input_read_bytes(struct ow_input *input, const struct ow_message *request)
{
    input->bytes = (struct ow_text){.bytes = (char *)request->body, .length = request->body_length};
}

enum ow_code ow_input_read_body(struct ow_input *input, const struct ow_message *request,
                                const struct ow_limits *limits, struct ow_error *err)
{
    static const char mark[] = "\uFEFF";
    size_t length = request->body_length;
    if (length == 0)
        return OW_OK;
    const char *bytes = request->body;
    size_t start =
        length >= strlen(mark) && memcmp(bytes, mark, strlen(mark)) == 0 ? strlen(mark) : 0;

    input->body = ow_scan_document(bytes + start, length - start);
    /* Only Jansson can say what is wrong, and where. */
    if (!input->body && ow_json_parse(bytes + start, length - start, &input->body, err) != OW_OK)
        return ow_fail(err, err->code, "the body is %s", err->message);
    if (!json_is_object(input->body))
        return ow_fail(err, OW_INVALID, "the body must be a JSON object");
    if (ow_json_depth(input->body) - 1 > limits->json_depth) /* The content is one level down. */
        return ow_fail(err, OW_TOO_LARGE, "the JSON is nested deeper than the limit of %zu levels",
                       limits->json_depth);
    return OW_OK;
}

void ow_input_free(struct ow_input *input)
{
    free(input->id);
    json_decref(input->query);
    json_decref(input->body);
}
