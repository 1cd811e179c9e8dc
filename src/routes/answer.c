#include "routes/answer.h"

#include <ctype.h>
#include <string.h>

#include "base/json.h"
#include "base/json_write.h"
#include "routes/routes.h"
#include "routes/transport.h"
#include "routes/xml.h"

void ow_answer_free(struct ow_answer *answer)
{
    ow_text_free(&answer->headers);
    ow_text_free(&answer->body);
    ow_text_free(&answer->trouble);
    ow_text_free(&answer->remark);
    ow_text_free(&answer->overwritten);
}

bool ow_answer_is_success(const struct ow_answer *answer)
{
    return answer->verdict == OW_VERDICT_APPLIED;
}

static json_t *parse_json(const char *body, size_t length, struct ow_error *err)
{
    static const char mark[] = "\uFEFF";
    size_t skipped = ow_starts_with(body, mark) ? strlen(mark) : 0;
    json_t *json = NULL;
    if (ow_json_parse(body + skipped, length - skipped, &json, err) != OW_OK) {
        /* The parser ends by quoting a token, which could be part of a secret. */
        char *quotation = strstr(err->message, " near ");
        if (quotation)
            *quotation = '\0';
    }
    return json;
}

json_t *ow_answer_json(const struct ow_answer *answer, struct ow_error *err)
{
    const struct ow_reading *reading = &answer->reading;
    const struct ow_text *body = &answer->body;
    if (body->length == 0) {
        ow_fail(err, OW_INVALID, "the answer is empty, where %s was expected",
                reading->is_xml ? "XML" : "JSON");
        return NULL;
    }
    json_t *json = reading->is_xml
                       ? ow_xml_to_json(body->bytes, body->length, reading->xml_item, err)
                       : parse_json(body->bytes, body->length, err);
    if (!json) {
        ow_fail(err, OW_INVALID, "the answer is %s", err->message);
    } else if (ow_json_depth(json) > answer->limits->json_depth) {
        ow_fail(err, OW_TOO_LARGE, "the answer is nested deeper than the limit of %zu",
                answer->limits->json_depth);
        json_decref(json);
        return NULL;
    }
    return json;
}

char *ow_answer_detail(const struct ow_answer *answer, const char *comment)
{
    struct ow_text line = {0};
    if (answer->ending >= OW_CUT_SHORT && answer->transport->status_name)
        ow_text_printf(&line, "%s %d%s", answer->transport->status_name, answer->status,
                       *comment ? ": " : "");
    ow_text_add(&line, comment);
    char *detail =
        ow_secrets_excerpt(answer->secrets, line.bytes, line.length, OW_DETAIL_BYTES_MAX);
    ow_text_free(&line);
    return detail;
}

/* Where services commonly put the sentence of an error. */
static const char *find_message(const json_t *json)
{
    static const char *const pointers[] = {
        "/message",          "/detail",   "/error/message", "/error_description", "/error",
        "/errors/0/message", "/errors/0", "/title",         "/Message",
    };
    for (size_t i = 0; i < OW_COUNT(pointers); i++) {
        const char *message = json_string_value(ow_json_pointer(json, pointers[i]));
        if (message && *message)
            return message;
    }
    return NULL;
}

/* A message such as "Validation Failed" leaves the reason to a list of errors. */
static void add_message(struct ow_text *text, const char *message, const json_t *json)
{
    const json_t *first = ow_json_pointer(json, "/errors/0");
    const char *reason =
        json_is_string(first) ? json_string_value(first) : ow_json_text(first, "message");
    ow_text_add(text, message);
    if (reason && !strstr(message, reason)) {
        ow_text_printf(text, ": %s", reason);
    } else if (!reason && json_object_size(first) > 0) {
        ow_text_add(text, ": ");
        ow_text_add_json(text, first);
    }
}

/* XML wraps an error in elements whose names differ from service to service. */
static const json_t *find_xml_error(const json_t *json)
{
    if (ow_json_text(json, "Code") && ow_json_text(json, "Message"))
        return json;
    const char *name = NULL;
    const json_t *child = NULL;
    json_object_foreach ((json_t *)json, name, child) {
        const json_t *error = find_xml_error(child);
        if (error)
            return error;
    }
    return NULL;
}

static void add_message_of_body(struct ow_text *text, const struct ow_answer *answer)
{
    struct ow_error ignored;
    json_t *json = ow_answer_json(answer, &ignored);
    const char *message = find_message(json);
    const char *body = ow_text_string(&answer->body);
    body += strspn(body, " \t\r\n");
    const json_t *error = answer->reading.is_xml ? find_xml_error(json) : NULL;
    if (error)
        ow_text_printf(text, "%s: %s", ow_json_text(error, "Code"), ow_json_text(error, "Message"));
    else if (message)
        add_message(text, message, json);
    else if (!json && *body != '<') /* The start of an error page says nothing. */
        ow_text_add(text, body);
    else if (json_object_size(json) > 0 || json_array_size(json) > 0 || json_is_string(json))
        ow_text_add_json(text, json); /* Respelled, so that no escape disguises a secret. */
    json_decref(json);
}

/* The explanation goes first, since a long detail loses its end. */
static void explain(struct ow_text *comment, const char *explanation)
{
    char *said = ow_text_take(comment);
    ow_text_add(comment, explanation);
    if (*said)
        ow_text_printf(comment, " [%s]", said);
    free(said);
}

char *ow_answer_failure(const struct ow_answer *answer)
{
    struct ow_text comment = {0};
    ow_text_printf(&comment, "%s%s%s", ow_text_string(&answer->trouble),
                   answer->trouble.length > 0 && answer->remark.length > 0 ? ": " : "",
                   ow_text_string(&answer->remark));
    if (comment.length == 0)
        add_message_of_body(&comment, answer);
    if (answer->rule && answer->rule->explanation)
        explain(&comment, answer->rule->explanation);
    char *detail = ow_answer_detail(answer, ow_text_string(&comment));
    ow_text_free(&comment);

    for (size_t end = strlen(detail); end > 0 && isspace((unsigned char)detail[end - 1]); end--)
        detail[end - 1] = '\0';
    return detail;
}
