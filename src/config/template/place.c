#include "config/template/place.h"

#include <limits.h>
#include <string.h>
#include <strings.h>

#include "base/base64.h"
#include "base/mailbox.h"

const char *const ow_condition_tests[] = {"contains", "mentions", "one_of",  "present",
                                          "not",      "at_least", "at_most", NULL};

static bool has_control(const char *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (((unsigned char)bytes[i] < ' ' && bytes[i] != '\t') || bytes[i] == '\x7F')
            return true;
    return false;
}

static bool takes_mailboxes(enum ow_place place)
{
    return place == OW_PLACE_MAILBOXES || place == OW_PLACE_MAILBOXES_OR_NONE;
}

bool ow_place_keeps_type(enum ow_place place)
{
    return place == OW_PLACE_JSON || place == OW_PLACE_CONDITION || place == OW_PLACE_TRUTH;
}

const char *ow_place_forbids_text(enum ow_place place, const char *bytes, size_t length)
{
    if (ow_place_keeps_type(place) || place == OW_PLACE_BODY)
        return NULL;
    if (memchr(bytes, '\0', length))
        return "holds a NUL character, which only a request's body can carry";
    if ((place == OW_PLACE_HEADER || takes_mailboxes(place)) && has_control(bytes, length))
        return "holds a line break or a control character, which cannot go into a header";
    if ((place == OW_PLACE_PATH || place == OW_PLACE_PAGE_URL) && has_control(bytes, length))
        return "holds a line break or a control character, which cannot go into a path";
    return NULL;
}

const char *ow_place_forbids_value(enum ow_place place, const char *bytes, size_t length)
{
    if (place == OW_PLACE_PATH && length == 0)
        return "is empty, but names a file";
    if (place == OW_PLACE_PATH && (memchr(bytes, '/', length) || memchr(bytes, '\\', length) ||
                                   ow_same(bytes, ".") || ow_same(bytes, "..")))
        return "names a file, so it must be one path segment: no slash, and not \".\" or \"..\"";
    return ow_place_forbids_text(place, bytes, length);
}

/* In a URL, %2E is a dot too. */
static bool is_dot_segment(const char *segment, size_t length)
{
    size_t dots = 0;
    for (size_t at = 0; at < length; dots++) {
        if (segment[at] == '.')
            at++;
        else if (strncasecmp(segment + at, "%2e", 3) == 0)
            at += 3;
        else
            return false;
    }
    return dots == 1 || dots == 2;
}

const char *ow_place_forbids_segment(enum ow_place place, const char *text, size_t start)
{
    bool is_in_url_path = place == OW_PLACE_URL && start <= strcspn(text, "?#");
    if (!is_in_url_path && place != OW_PLACE_PATH)
        return NULL;
    const char *slash = memrchr(text, '/', start);
    const char *segment = slash ? slash + 1 : text;
    size_t length = strcspn(segment, is_in_url_path ? "/?#" : "/");
    if (is_dot_segment(segment, length))
        return "would make the path segment \".\" or \"..\", which leads somewhere else";
    if (place == OW_PLACE_PATH && length > NAME_MAX)
        return "is too long for the name of a file";
    return NULL;
}

const char *ow_place_forbids_whole(enum ow_place place, const char *text)
{
    if (place == OW_PLACE_BASE64) {
        struct ow_text bytes = {0};
        bool is_read = ow_text_add_from_base64(&bytes, text, strlen(text));
        ow_text_free(&bytes);
        return is_read ? NULL : "is not in base64";
    }
    if (!takes_mailboxes(place) ||
        (place == OW_PLACE_MAILBOXES_OR_NONE && ow_names_no_mailbox(text)))
        return NULL;
    json_t *mailboxes = ow_mailboxes_parse(text);
    if (!mailboxes)
        return "must be an address such as ann@example.org or Ann Lee <ann@example.org>, or "
               "several with commas between them, and hold no line break";
    json_decref(mailboxes);
    return NULL;
}

void ow_place_add_value(enum ow_place place, struct ow_text *text, const char *bytes, size_t length)
{
    if (place == OW_PLACE_URL)
        ow_text_add_percent_encoded(text, bytes, length);
    else
        ow_text_add_bytes(text, bytes, length);
}
