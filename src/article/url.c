#include "article/url.h"

#include <ctype.h>
#include <curl/curl.h>
#include <string.h>

#include "base/json.h"
#include "base/text.h"
#include "base/url.h"

/* A URL's parts, each in one spelling. With no origin, `path` has the rest. */
struct parts {
    char *origin;
    char *path;
    char *query;
    char *fragment;
};

/* As browsers read an attribute: trimmed, without line breaks, and with spaces escaped. */
static char *tidy(const char *reference)
{
    struct ow_text text = {0};
    reference += strspn(reference, " \t\r\n");
    size_t length = strlen(reference);
    while (length > 0 && isspace((unsigned char)reference[length - 1]))
        length--;
    for (size_t at = 0; at < length; at++) {
        if (reference[at] == ' ' || !isascii(reference[at]))
            ow_text_add_percent_encoded(&text, reference + at, 1);
        else if (!iscntrl(reference[at]))
            ow_text_add_bytes(&text, reference + at, 1);
    }
    return ow_text_take(&text);
}

static char *part_of(CURLU *url, CURLUPart part, unsigned flags)
{
    char *value = NULL;
    char *copy = ow_copy(curl_url_get(url, part, &value, flags) == CURLUE_OK ? value : "");
    curl_free(value);
    return copy;
}

static bool has_scheme(const char *reference)
{
    return reference[strcspn(reference, ":/?#")] == ':';
}

char *ow_url_resolve(const char *base, const char *reference)
{
    char *target = tidy(reference);
    if (has_scheme(target) ? !ow_is_web_address(target) : !base)
        return target;

    /* libcurl takes a reference that is only a fragment for a path. */
    size_t fragment_at = strcspn(target, "#");
    char *place = ow_must(strndup(target, fragment_at));
    CURLU *url = ow_must(curl_url());
    if ((has_scheme(place) || curl_url_set(url, CURLUPART_URL, base, 0) == CURLUE_OK) &&
        curl_url_set(url, CURLUPART_FRAGMENT, NULL, 0) == CURLUE_OK &&
        (!*place || curl_url_set(url, CURLUPART_URL, place, 0) == CURLUE_OK)) {
        curl_url_set(url, CURLUPART_USER, NULL, 0);
        curl_url_set(url, CURLUPART_PASSWORD, NULL, 0);
        char *absolute = part_of(url, CURLUPART_URL, 0);
        char *whole = ow_format("%s%s", absolute, target + fragment_at);
        free(absolute);
        free(target);
        target = whole;
    }
    curl_url_cleanup(url);
    free(place);
    return target;
}

/* Undoes each escape but those of `delimiters`, which mean something else when bare. */
static char *unescape(char *escaped, const char *delimiters)
{
    struct ow_text text = {0};
    for (const char *at = escaped; *at; at++) {
        if (*at != '%' || !isxdigit((unsigned char)at[1]) || !isxdigit((unsigned char)at[2])) {
            ow_text_add_bytes(&text, *at == '+' && strchr(delimiters, '+') ? " " : at, 1);
            continue;
        }
        char byte = (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16);
        if (strchr(delimiters, byte))
            ow_text_add_percent_encoded(&text, &byte, 1);
        else
            ow_text_add_bytes(&text, &byte, 1);
        at += 2;
    }
    free(escaped);
    return ow_text_take(&text);
}

static char *origin_of(CURLU *url)
{
    char *scheme = part_of(url, CURLUPART_SCHEME, 0);
    char *host = part_of(url, CURLUPART_HOST, CURLU_PUNYCODE);
    char *port = part_of(url, CURLUPART_PORT, CURLU_DEFAULT_PORT);
    char *spelled = ow_format("%s://%s:%s", scheme, host, port);
    char *origin = *host ? ow_lower_copy(spelled) : NULL;
    free(spelled);
    free(scheme);
    free(host);
    free(port);
    return origin;
}

static struct parts take_apart(const char *address)
{
    struct parts parts = {0};
    CURLU *url = ow_must(curl_url());
    if (ow_is_web_address(address) && curl_url_set(url, CURLUPART_URL, address, 0) == CURLUE_OK)
        parts.origin = origin_of(url);
    parts.path = unescape(parts.origin ? part_of(url, CURLUPART_PATH, 0) : ow_copy(address), "%/");
    parts.query = unescape(part_of(url, CURLUPART_QUERY, 0), "%&+");
    parts.fragment = unescape(part_of(url, CURLUPART_FRAGMENT, 0), "%");
    curl_url_cleanup(url);
    return parts;
}

static void free_parts(struct parts *parts)
{
    free(parts->origin);
    free(parts->path);
    free(parts->query);
    free(parts->fragment);
}

/* Each name, with the list of its values. */
static json_t *parameters_of(const char *query)
{
    json_t *parameters = json_object();
    while (*(query += strspn(query, "&"))) {
        size_t name_length = strcspn(query, "=&");
        const char *value = query + name_length + (query[name_length] == '=');
        if (!json_object_getn(parameters, query, name_length))
            json_object_setn_new_nocheck(parameters, query, name_length, json_array());
        json_array_append_new(json_object_getn(parameters, query, name_length),
                              json_stringn_nocheck(value, strcspn(value, "&")));
        query += strcspn(query, "&");
    }
    return parameters;
}

static bool keeps_parameters(const char *wanted_query, const char *found_query)
{
    json_t *wanted = parameters_of(wanted_query);
    json_t *found = parameters_of(found_query);
    bool kept = true;
    const char *name = NULL;
    json_t *values = NULL;
    json_object_foreach (wanted, name, values)
        kept = kept && json_equal(values, json_object_get(found, name));
    json_decref(wanted);
    json_decref(found);
    return kept;
}

static bool parts_like(const struct parts *wanted, const struct parts *found,
                       enum ow_url_likeness likeness)
{
    if (!ow_same(wanted->origin, found->origin))
        return false;
    if (likeness == OW_SAME_ORIGIN)
        return wanted->origin != NULL;
    return ow_same(wanted->path, found->path) && keeps_parameters(wanted->query, found->query) &&
           (likeness != OW_SAME_PAGE || keeps_parameters(found->query, wanted->query)) &&
           (likeness != OW_SAME_TARGET || ow_same(wanted->fragment, found->fragment));
}

bool ow_url_like(const char *wanted, const char *found, enum ow_url_likeness likeness)
{
    struct parts wanted_parts = take_apart(wanted);
    struct parts found_parts = take_apart(found);
    bool like = parts_like(&wanted_parts, &found_parts, likeness);
    free_parts(&wanted_parts);
    free_parts(&found_parts);
    return like;
}
