/* The `imap` transport, which only looks: it searches one mailbox by headers, and answers with
 * {"found": BOOL, "messages": [{"uid": N}]}. */
#include <ctype.h>
#include <string.h>

#include "routes/transports/mail/session.h"

enum status { SEARCHED, LOGIN_REFUSED };

struct search {
    struct ow_blocking *blocking;
    struct ow_text replies;
};

static void add_quoted(struct ow_text *command, const char *text)
{
    ow_text_add(command, " \"");
    for (; *text; text++)
        ow_text_printf(command, "%s%c", *text == '"' || *text == '\\' ? "\\" : "", *text);
    ow_text_add(command, "\"");
}

static bool is_ascii(const char *text)
{
    while (*text && isascii((unsigned char)*text))
        text++;
    return !*text;
}

/* Percent-encoded, since libcurl decodes a command. It also refuses one with a line break. */
static char *write_command(const json_t *headers)
{
    struct ow_text keys = {0};
    const char *name = NULL;
    const json_t *value = NULL;
    json_object_foreach ((json_t *)headers, name, value) {
        ow_text_add(&keys, " HEADER");
        add_quoted(&keys, name);
        add_quoted(&keys, json_string_value(value));
    }
    struct ow_text command = {0};
    ow_text_add(&command,
                is_ascii(ow_text_string(&keys)) ? "UID SEARCH" : "UID SEARCH CHARSET UTF-8");
    ow_text_add_percent_encoded(&command, ow_text_string(&keys), keys.length);
    ow_text_free(&keys);
    return ow_text_take(&command);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libcurl's signature. */
static size_t on_reply(char *bytes, size_t size, size_t count, void *context)
{
    struct search *search = context;
    if (search->replies.length + size * count > search->blocking->answer_bytes_max) {
        ow_blocking_fail(search->blocking, "the answer is larger than the limit of %zu bytes",
                         search->blocking->answer_bytes_max);
        return 0;
    }
    ow_text_add_bytes(&search->replies, bytes, size * count);
    return size * count;
}

static void read_matches(struct search *search)
{
    static const char heading[] = "* SEARCH";
    char *rest = strcasestr(ow_text_string(&search->replies), heading);
    if (!rest) {
        ow_blocking_fail(search->blocking, "the server's answer has no list of matches");
        return;
    }
    json_t *messages = json_array();
    for (rest += strlen(heading); *rest == ' ' && isdigit((unsigned char)rest[1]);)
        json_array_append_new(messages, json_pack("{sI}", "uid", strtoll(rest, &rest, 10)));
    ow_blocking_answer(
        search->blocking, SEARCHED,
        json_pack("{sbso}", "found", json_array_size(messages) > 0, "messages", messages));
}

static void look(struct ow_blocking *blocking)
{
    struct search search = {.blocking = blocking};
    struct ow_mail_session session;
    char *command = write_command(json_object_get(blocking->fields, "search"));
    ow_mail_session_open(&session, blocking, "imap,imaps");
    curl_easy_setopt(session.handle, CURLOPT_CUSTOMREQUEST, command);
    curl_easy_setopt(session.handle, CURLOPT_WRITEFUNCTION, on_reply);
    curl_easy_setopt(session.handle, CURLOPT_WRITEDATA, &search);

    CURLcode code = curl_easy_perform(session.handle);
    if (code == CURLE_OK) {
        read_matches(&search);
    } else if (ow_same(session.error, "Select failed")) { /* With the code of a refused login. */
        ow_blocking_fail(blocking, "the account has no mailbox of the name that ends the URL");
    } else if (code == CURLE_LOGIN_DENIED) {
        ow_blocking_fail(blocking, "the IMAP server refused the user or the password");
        if (blocking->purpose != OW_TO_PROBE)
            ow_blocking_answer(blocking, LOGIN_REFUSED, NULL);
    } else if (code == CURLE_QUOTE_ERROR) {
        ow_blocking_fail(blocking, "the server refused the search");
    } else {
        ow_mail_session_fail(&session, code);
    }
    ow_mail_session_close(&session);
    ow_text_free(&search.replies);
    free(command);
}

static void *start(struct ow_trip *trip, const struct ow_request *request)
{
    return ow_blocking_start(trip, request, look, NULL);
}

static enum ow_verdict verdict(int status)
{
    return status == SEARCHED ? OW_VERDICT_APPLIED : OW_VERDICT_DENIED;
}

const struct ow_transport_table ow_imap_transport = {
    .start = start,
    .stop = ow_blocking_stop,
    .verdict = verdict,
    .free_shared = free,
};
