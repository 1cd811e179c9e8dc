/* The `imap` transport, which only looks: it searches one mailbox by headers, and answers with
 * {"found": BOOL, "messages": [{"uid": N}]}. */
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/json.h"
#include "routes/transports/mail/imap_url.h"
#include "routes/transports/mail/session.h"

enum status { SEARCHED, LOGIN_REFUSED };

enum { MATCHES_MAX = 100000 }; /* A range names billions in a few bytes. */

struct search {
    struct ow_blocking *blocking;
    struct ow_text replies;
    struct ow_text refusal; /* What followed the last tagged NO. */
};

static void add_quoted(struct ow_text *command, const char *text)
{
    ow_text_add(command, " \"");
    for (; *text; text++)
        ow_text_printf(command, "%s%c", *text == '"' || *text == '\\' ? "\\" : "", *text);
    ow_text_add(command, "\"");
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
                ow_is_ascii(ow_text_string(&keys)) ? "UID SEARCH" : "UID SEARCH CHARSET UTF-8");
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

/* NOLINTNEXTLINE(readability-non-const-parameter): libcurl's signature. */
static size_t on_line(char *bytes, size_t size, size_t count, void *context)
{
    struct search *search = context;
    char *line = ow_format("%.*s", (int)(size * count), bytes);
    const char *words = strchrnul(line, ' ');
    if (isalnum((unsigned char)*line) && strncasecmp(words, " NO ", strlen(" NO ")) == 0) {
        words += strlen(" NO ");
        ow_text_free(&search->refusal);
        ow_text_add_bytes(&search->refusal, words, strcspn(words, "\r\n"));
    }
    free(line);
    return size * count;
}

/* Reads " 1 2 3 5" or " 1:3,5", and says whether there was room for them. */
static bool add_uids(json_t *messages, char *rest)
{
    while ((*rest == ' ' || *rest == ',') && isdigit((unsigned char)rest[1])) {
        json_int_t one = strtoll(rest + 1, &rest, 10);
        json_int_t other = *rest == ':' ? strtoll(rest + 1, &rest, 10) : one;
        json_int_t first = one < other ? one : other;
        json_int_t last = one < other ? other : one;
        if (first < 0 || last - first >= MATCHES_MAX - (json_int_t)json_array_size(messages))
            return false;
        for (json_int_t i = 0; i <= last - first; i++)
            json_array_append_new(messages, json_pack("{sI}", "uid", first + i));
    }
    return true;
}

/* Where the matches start, or NULL. IMAP4rev2 has ESEARCH, which leaves out an empty ALL. */
static char *find_uids(const char *replies)
{
    char *list = strcasestr(replies, "* SEARCH");
    if (list)
        return list + strlen("* SEARCH");
    list = strcasestr(replies, "* ESEARCH");
    if (!list)
        return NULL;
    char *end = strchrnul(list, '\n');
    char *all = strcasestr(list, " ALL ");
    return all && all < end ? all + strlen(" ALL") : end;
}

static void read_matches(struct search *search)
{
    char *uids = find_uids(ow_text_string(&search->replies));
    json_t *messages = json_array();
    if (!uids)
        ow_blocking_fail(search->blocking, "the server's answer has no list of matches");
    else if (!add_uids(messages, uids))
        ow_blocking_fail(search->blocking, "more than %d messages match", MATCHES_MAX);
    else
        ow_blocking_answer(
            search->blocking, SEARCHED,
            json_pack("{sbsO}", "found", json_array_size(messages) > 0, "messages", messages));
    json_decref(messages);
}

/* Those of RFC 5530's codes that say nothing of the account or the mailbox's name. */
static bool is_servers_trouble(const char *refusal)
{
    static const char *const codes[] = {"[UNAVAILABLE]", "[INUSE]", "[LIMIT]", "[SERVERBUG]",
                                        "[CORRUPTION]"};
    for (size_t i = 0; i < OW_COUNT(codes); i++)
        if (strncasecmp(refusal, codes[i], strlen(codes[i])) == 0)
            return true;
    return false;
}

static void read_failure(const struct search *search, struct ow_mail_session *session,
                         CURLcode code)
{
    struct ow_blocking *blocking = search->blocking;
    const char *refusal = ow_text_string(&search->refusal);
    ow_text_add(&blocking->answer.remark, refusal);
    if (is_servers_trouble(refusal)) {
        ow_blocking_fail(blocking, "the IMAP server cannot answer now");
    } else if (ow_same(session->error, "Select failed")) { /* With the code of a refused login. */
        ow_blocking_fail(blocking, "the account can open no mailbox of the name that ends the URL");
    } else if (code == CURLE_LOGIN_DENIED) {
        ow_blocking_fail(blocking, "the IMAP server refused the user or the password");
        if (blocking->purpose != OW_TO_PROBE)
            ow_blocking_answer(blocking, LOGIN_REFUSED, NULL);
    } else if (code == CURLE_QUOTE_ERROR) {
        ow_blocking_fail(blocking, "the server refused the search");
    } else {
        ow_mail_session_fail(session, code);
    }
}

static void look(struct ow_blocking *blocking)
{
    struct search search = {.blocking = blocking};
    struct ow_mail_session session;
    char *command = write_command(json_object_get(blocking->fields, "search"));
    char *url = ow_imap_url(ow_json_text(blocking->fields, "url"));
    ow_mail_session_open(&session, blocking, "imap,imaps");
    curl_easy_setopt(session.handle, CURLOPT_URL, url);
    curl_easy_setopt(session.handle, CURLOPT_HEADERFUNCTION, on_line);
    curl_easy_setopt(session.handle, CURLOPT_HEADERDATA, &search);
    curl_easy_setopt(session.handle, CURLOPT_CUSTOMREQUEST, command);
    curl_easy_setopt(session.handle, CURLOPT_WRITEFUNCTION, on_reply);
    curl_easy_setopt(session.handle, CURLOPT_WRITEDATA, &search);

    CURLcode code = curl_easy_perform(session.handle);
    if (code == CURLE_OK)
        read_matches(&search);
    else
        read_failure(&search, &session, code);
    ow_mail_session_close(&session);
    ow_text_free(&search.replies);
    ow_text_free(&search.refusal);
    free(url);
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
