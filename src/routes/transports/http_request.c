#include "routes/transports/http_request.h"

#include <errno.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/base64.h"
#include "base/clock.h"
#include "base/json.h"
#include "base/json_write.h"
#include "routes/transport.h"
#include "routes/transports/attachment.h"
#include "routes/transports/jwt.h"
#include "routes/transports/signature.h"
#include "routes/url.h"

static void add_form_field(struct ow_text *body, const char *name, const json_t *value)
{
    struct ow_text spelled = {0};
    ow_text_add_spelled(&spelled, value);
    ow_text_add(body, body->length > 0 ? "&" : "");
    ow_text_add_percent_encoded(body, name, strlen(name));
    ow_text_add(body, "=");
    ow_text_add_percent_encoded(body, ow_text_string(&spelled), spelled.length);
    ow_text_free(&spelled);
}

/* Nested values are spelled as Rails, PHP and Stripe read them: a[b]=c, a[0]=b, or a[]=b. The limit
 * on the content's depth bounds the recursion. */
static void add_form(struct ow_text *body, const char *name, const json_t *value)
{
    if (name && (ow_json_is_number(value) || json_is_string(value) || json_is_boolean(value))) {
        add_form_field(body, name, value);
        return;
    }
    bool repeats = name && ow_ends_with(name, "[]");
    int length = name ? (int)(strlen(name) - (repeats ? strlen("[]") : 0)) : 0;
    const char *key = NULL;
    const json_t *member = NULL;
    json_object_foreach ((json_t *)value, key, member) {
        char *inner = name ? ow_format("%.*s[%s]", length, name, key) : ow_copy(key);
        add_form(body, inner, member);
        free(inner);
    }
    for (size_t i = 0; i < json_array_size(value); i++) {
        member = json_array_get(value, i);
        char *inner = repeats && ow_json_depth(member) == 0
                          ? ow_copy(name)
                          : ow_format("%.*s[%zu]", length, name, i);
        add_form(body, inner, member);
        free(inner);
    }
}

/* Returns its media type, or NULL if the request has no body. */
static const char *write_body(struct ow_text *body, const json_t *fields)
{
    const json_t *value = NULL;
    if ((value = json_object_get(fields, "json"))) {
        ow_text_add_json(body, value);
        return "application/json";
    }
    if ((value = json_object_get(fields, "form"))) {
        add_form(body, NULL, value);
        return "application/x-www-form-urlencoded";
    }
    if ((value = json_object_get(fields, "body"))) {
        ow_text_add_bytes(body, json_string_value(value), json_string_length(value));
        return "text/plain; charset=utf-8";
    }
    return json_object_get(fields, "file") ? "application/octet-stream" : NULL;
}

/* libcurl reads it as it sends, so its size costs no memory. */
static enum ow_code send_file(struct ow_http_request *request, const json_t *file,
                              const char *attachments, CURL *handle, struct ow_error *err)
{
    char *path = NULL;
    struct stat status;
    if (ow_attachment_find(attachments, file, &path, err) != OW_OK)
        return err->code;
    request->file = fopen(path, "rbe");
    free(path);
    if (!request->file || fstat(fileno(request->file), &status) != 0)
        return ow_fail(err, OW_UNAVAILABLE, "cannot read the file to send: %s", strerror(errno));
    curl_easy_setopt(handle, CURLOPT_POST, 1L);
    curl_easy_setopt(handle, CURLOPT_READDATA, request->file);
    curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)status.st_size);
    return OW_OK;
}

static enum ow_code send_parts(struct ow_http_request *request, json_t *parts,
                               const char *attachments, CURL *handle, struct ow_error *err)
{
    request->parts = ow_must(curl_mime_init(handle));
    const char *name = NULL;
    const json_t *value = NULL;
    json_object_foreach (parts, name, value) {
        curl_mimepart *part = ow_must(curl_mime_addpart(request->parts));
        char *path = NULL;
        curl_mime_name(part, name);
        if (json_is_string(value)) {
            curl_mime_data(part, json_string_value(value), json_string_length(value));
            continue;
        }
        const char *digits = ow_json_text(value, "base64");
        struct ow_text bytes = {0};
        if (digits && ow_text_add_from_base64(&bytes, digits, strlen(digits)))
            curl_mime_data(part, ow_text_string(&bytes), bytes.length);
        else if (ow_attachment_find(attachments, json_object_get(value, "file"), &path, err) ==
                 OW_OK)
            curl_mime_filedata(part, path);
        else
            return err->code;
        ow_text_free(&bytes);
        free(path);
        if (ow_json_text(value, "name"))
            curl_mime_filename(part, ow_json_text(value, "name"));
        curl_mime_type(part, ow_json_text(value, "type"));
    }
    curl_easy_setopt(handle, CURLOPT_MIMEPOST, request->parts);
    return OW_OK;
}

/* With no value, it keeps libcurl from adding a header of that name by itself. */
static void add_header(struct ow_http_request *request, const char *name, const char *value)
{
    bool is_blank = value && value[strspn(value, " \t")] == '\0';
    char *line = is_blank ? ow_format("%s;", name) : ow_format("%s: %s", name, value ? value : "");
    request->headers = ow_must(curl_slist_append(request->headers, line));
    free(line);
}

static enum ow_code add_headers(struct ow_http_request *request, const json_t *fields,
                                const char *media_type, struct ow_error *err)
{
    bool has_type = false;
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (json_object_get(fields, "headers"), name, value) {
        const char *text = ow_c_string(value);
        if (!text || strpbrk(text, "\r\n") || strpbrk(name, "\r\n"))
            return ow_fail(err, OW_INVALID, "the header %s has a line break or a NUL", name);
        has_type = has_type || strcasecmp(name, "Content-Type") == 0;
        if (strcasecmp(name, "Expect") != 0)
            add_header(request, name, text);
    }
    /* libcurl 7.88 signs even a header that it is told to leave out, which services refuse. */
    bool may_leave_out = !ow_json_pointer(fields, "/auth/sigv4");
    if (!has_type && (media_type || may_leave_out) && !json_object_get(fields, "multipart"))
        add_header(request, "Content-Type", media_type);
    if (may_leave_out)
        add_header(request, "Expect", NULL); /* A 417 would make libcurl ask a second time. */
    return OW_OK;
}

static enum ow_code sign(struct ow_http_request *request, const json_t *terms, CURL *handle,
                         struct ow_error *err)
{
    const char *session_token = ow_json_text(terms, "session_token");
    if (session_token)
        add_header(request, "X-Amz-Security-Token", session_token);
    curl_easy_setopt(handle, CURLOPT_USERNAME, ow_json_text(terms, "access_key"));
    curl_easy_setopt(handle, CURLOPT_PASSWORD, ow_json_text(terms, "secret_key"));
    char *scope =
        ow_format("aws:amz:%s:%s", ow_json_text(terms, "region"), ow_json_text(terms, "service"));
    CURLcode code = curl_easy_setopt(handle, CURLOPT_AWS_SIGV4, scope);
    free(scope);
    return code == CURLE_OK ? OW_OK : ow_fail(err, OW_INVALID, "this libcurl cannot sign requests");
}

static enum ow_code authorize(struct ow_http_request *request, const json_t *auth, CURL *handle,
                              struct ow_error *err)
{
    if (json_object_get(auth, "sigv4"))
        return sign(request, json_object_get(auth, "sigv4"), handle, err);
    const json_t *jwt = json_object_get(auth, "jwt");
    if (jwt)
        request->token = ow_jwt_sign(jwt, ow_now());
    char *value = jwt ? ow_format("%s %s", ow_json_text(jwt, "scheme"), request->token)
                      : ow_copy(ow_json_text(auth, "header"));
    enum ow_code code = OW_OK;
    if (value && strpbrk(value, "\r\n"))
        code = ow_fail(err, OW_INVALID, "the header Authorization has a line break");
    else if (value)
        add_header(request, "Authorization", value);
    free(value);
    return code;
}

static void add_signature(struct ow_http_request *request, const json_t *fields)
{
    const struct ow_signed_request parts = {ow_json_text(fields, "method"), request->url,
                                            json_object_get(fields, "headers"), &request->body,
                                            ow_now()};
    json_t *headers = ow_signature_headers(json_object_get(fields, "signature"), &parts);
    const char *name = NULL;
    const json_t *value = NULL;
    json_object_foreach (headers, name, value)
        add_header(request, name, json_string_value(value));
    json_decref(headers);
}

enum ow_code ow_http_request_apply(struct ow_http_request *request, const json_t *fields,
                                   const char *attachments, CURL *handle, struct ow_error *err)
{
    const char *method = ow_c_string(json_object_get(fields, "method"));
    request->url = ow_copy(ow_c_string(json_object_get(fields, "url")));
    const char *reference = request->url ? ow_json_text(fields, "follow") : NULL;
    char *followed = reference ? ow_url_within_origin(request->url, reference) : NULL;
    if (reference) {
        free(request->url);
        request->url = followed;
    }
    if (reference && !followed)
        return ow_fail(err, OW_INVALID, "the address to follow is outside the origin of `url`");
    if (!method || !request->url || curl_easy_setopt(handle, CURLOPT_URL, request->url) != CURLE_OK)
        return ow_fail(err, OW_INVALID, "the request has no usable method and URL");
    const char *media_type = write_body(&request->body, fields);
    if (add_headers(request, fields, media_type, err) != OW_OK ||
        authorize(request, json_object_get(fields, "auth"), handle, err) != OW_OK)
        return err->code;
    if (json_object_get(fields, "signature"))
        add_signature(request, fields);

    const json_t *file = json_object_get(fields, "file");
    json_t *parts = json_object_get(fields, "multipart");
    if ((file && send_file(request, file, attachments, handle, err) != OW_OK) ||
        (parts && send_parts(request, parts, attachments, handle, err) != OW_OK))
        return err->code;
    /* Servers want a Content-Length with these methods, even of 0. */
    if (!file && !parts &&
        (media_type || ow_same(method, "POST") || ow_same(method, "PUT") ||
         ow_same(method, "PATCH"))) {
        curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body.length);
        curl_easy_setopt(handle, CURLOPT_POSTFIELDS, ow_text_string(&request->body));
    }
    if (ow_same(method, "HEAD"))
        curl_easy_setopt(handle, CURLOPT_NOBODY, 1L);
    curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, method);
    curl_easy_setopt(handle, CURLOPT_HTTPHEADER, request->headers);
    return OW_OK;
}

void ow_http_request_blot_out(const struct ow_http_request *request, struct ow_text *text)
{
    if (!request->token || !text->bytes)
        return;
    const char *signature = strrchr(request->token, '.') + 1;
    size_t length = strlen(signature);
    const char *end = text->bytes + text->length;
    for (char *at = text->bytes; (at = memmem(at, (size_t)(end - at), signature, length));)
        memset(at, '*', length);
}

void ow_http_request_free(struct ow_http_request *request)
{
    if (request->file)
        fclose(request->file);
    curl_mime_free(request->parts);
    free(request->token);
    free(request->url);
    curl_slist_free_all(request->headers);
    ow_text_free(&request->body);
}
