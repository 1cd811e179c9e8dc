#include "http/message.h"

#include <ctype.h>
#include <jansson.h>
#include <string.h>
#include <strings.h>

static const char *const hop_by_hop[] = {
    "Connection",
    "Keep-Alive",
    "Proxy-Connection",
    "Proxy-Authenticate",
    "Proxy-Authorization",
    "TE",
    "Trailer",
    "Transfer-Encoding",
    "Upgrade",
    NULL,
};

void ow_message_add(struct ow_text *bytes, const char *name, const char *value)
{
    ow_text_add_bytes(bytes, name, strlen(name) + 1);
    ow_text_add_bytes(bytes, value, strlen(value) + 1);
}

void ow_message_end_head(struct ow_text *bytes)
{
    ow_text_add_bytes(bytes, "", 1);
}

static const char *after(const char *word)
{
    return word + strlen(word) + 1;
}

bool ow_message_read(const struct ow_text *bytes, struct ow_message *out)
{
    const char *start = ow_text_string(bytes);
    const char *end = start + bytes->length;
    const char *word = start;
    for (size_t i = 0; word < end && (i < 2 || i % 2 == 1 || *word); i++)
        word = after(word);
    if (word >= end)
        return false;
    *out = (struct ow_message){.first = start,
                               .second = after(start),
                               .headers = ow_header_next(start),
                               .body = word + 1,
                               .body_length = (size_t)(end - word) - 1};
    return true;
}

const char *ow_header_value(const char *header)
{
    return after(header);
}

const char *ow_header_next(const char *header)
{
    return after(after(header));
}

/* A request's names are compared some hundred times, and most differ in their first letter. */
static bool is_same_name(const char *left, const char *right)
{
    return (*left | ' ') == (*right | ' ') && strcasecmp(left, right) == 0;
}

const char *ow_header_find(const char *header, const char *name)
{
    while (*header && !is_same_name(header, name))
        header = ow_header_next(header);
    return *header ? header : NULL;
}

const char *ow_message_header(const struct ow_message *message, const char *name)
{
    const char *header = ow_header_find(message->headers, name);
    return header ? ow_header_value(header) : NULL;
}

char *ow_message_path(const struct ow_message *request)
{
    return ow_must(strndup(request->second, strcspn(request->second, "?")));
}

const char *ow_message_query(const struct ow_message *request)
{
    const char *mark = strchr(request->second, '?');
    return mark ? mark + 1 : "";
}

void ow_text_add_header_lines(struct ow_text *text, const char *headers)
{
    for (const char *header = headers; *header; header = ow_header_next(header))
        ow_text_printf(text, "%s: %s\r\n", header, ow_header_value(header));
}

bool ow_header_name_is_valid(const char *name, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (!isalnum((unsigned char)name[i]) && (!name[i] || !strchr("!#$%&'*+-.^_`|~", name[i])))
            return false;
    return length > 0;
}

static bool is_among(const char *const *names, const char *name)
{
    while (*names && !is_same_name(*names, name))
        names++;
    return *names != NULL;
}

/* The lower-case names that Connection lists, as a new object's keys; NULL if it lists none. */
static json_t *names_for_this_hop(const struct ow_message *message)
{
    json_t *names = NULL;
    for (const char *header = message->headers; (header = ow_header_find(header, "Connection"));
         header = ow_header_next(header)) {
        if (is_among(hop_by_hop, ow_header_value(header)))
            continue;
        names = names ? names : json_object();
        char *list = ow_lower_copy(ow_header_value(header));
        for (char *rest = list, *name; (name = strsep(&rest, ", \t"));)
            json_object_set_new_nocheck(names, name, json_true());
        free(list);
    }
    return names;
}

static bool is_listed(const json_t *names, const char *name)
{
    char *key = ow_lower_copy(name);
    bool listed = json_object_get(names, key) != NULL;
    free(key);
    return listed;
}

void ow_message_add_end_to_end(struct ow_text *bytes, const struct ow_message *message,
                               const char *const *unwanted)
{
    json_t *listed = names_for_this_hop(message);
    for (const char *header = message->headers; *header; header = ow_header_next(header))
        if (!is_among(hop_by_hop, header) && !is_among(unwanted, header) &&
            !(listed && is_listed(listed, header)))
            ow_message_add(bytes, header, ow_header_value(header));
    json_decref(listed);
}
