/* The `smtp` transport.
 *
 * A server can accept a message only after its final dot, which libcurl writes once on_read() has
 * returned 0. That moment alone, never an error code, says whether the message may have gone. */
#include <ctype.h>
#include <string.h>

#include "base/clock.h"
#include "routes/transports/mail/message.h"
#include "routes/transports/mail/session.h"

enum { CODE_LENGTH = 3, GOODBYE = 221, OK = 250, FIRST_REFUSAL = 400 };
enum { TOO_MANY_RECIPIENTS = 452, NO_ROOM = 552 };

struct submission {
    struct ow_blocking *blocking;
    struct ow_mail message;
    size_t bytes_read;
    bool has_dot;
    bool takes_utf8; /* By the server's reply to the latest EHLO. */
    size_t reply_bytes;
    int status; /* Of the reply to the dot, or of a refusal before it; else 0. */
    struct ow_text reply;
    char *envelope;       /* The last command, if it named an address. */
    struct ow_text lines; /* Of the reply that is coming in. */
};

static size_t on_read(char *buffer, size_t size, size_t count, void *context)
{
    struct submission *submission = context;
    const struct ow_text *data = &submission->message.data;
    size_t left = data->length - submission->bytes_read;
    size_t length = left < size * count ? left : size * count;
    memcpy(buffer, data->bytes + submission->bytes_read, length);
    submission->bytes_read += length;
    if (left > 0 || submission->has_dot)
        return length;
    submission->has_dot = ow_blocking_commit(submission->blocking);
    return submission->has_dot ? 0 : CURL_READFUNC_ABORT;
}

/* RFC 821 gave this the code 552, which RFC 5321 asks clients to read as 452. An enhanced code,
 * where there is one, tells it from a full mailbox. */
static bool means_too_many_recipients(const struct submission *submission, int status)
{
    const char *words = ow_text_string(&submission->lines);
    return status == NO_ROOM && submission->envelope &&
           ow_starts_with(submission->envelope, "RCPT") &&
           (!ow_starts_with(words, "5.") || ow_starts_with(words, "5.5.3 "));
}

static void end_reply(struct submission *submission, int status)
{
    bool is_settled = submission->has_dot && submission->status != 0;
    if (!is_settled && status != GOODBYE) {
        /* libcurl gets past some refusals, such as that of EHLO. */
        submission->status = submission->has_dot || status >= FIRST_REFUSAL ? status : 0;
        ow_text_free(&submission->reply);
        if (means_too_many_recipients(submission, status)) {
            submission->status = TOO_MANY_RECIPIENTS;
            ow_text_printf(&submission->reply, "given as %d ", status);
        }
        ow_text_add(&submission->reply, ow_text_string(&submission->lines));
        if (submission->envelope)
            ow_text_printf(&submission->reply, "(in reply to %s)", submission->envelope);
    }
    ow_text_free(&submission->lines);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libcurl's signature. */
static size_t on_reply_line(char *line, size_t size, size_t count, void *context)
{
    struct submission *submission = context;
    size_t length = size * count;
    submission->reply_bytes += length;
    if (submission->reply_bytes > submission->blocking->answer_bytes_max) {
        ow_blocking_fail(submission->blocking, "the replies are larger than the limit of %zu bytes",
                         submission->blocking->answer_bytes_max);
        return 0;
    }
    char *text = ow_format("%.*s", (int)length, line);
    if (strspn(text, "0123456789") == CODE_LENGTH && text[CODE_LENGTH]) {
        const char *words = text + CODE_LENGTH + 1;
        submission->takes_utf8 |= ow_starts_with(words, "SMTPUTF8");
        ow_text_printf(&submission->lines, "%.*s ", (int)strcspn(words, "\r\n"), words);
        if (isspace((unsigned char)text[CODE_LENGTH]))
            end_reply(submission, (int)strtol(text, NULL, 10));
    }
    free(text);
    return length;
}

/* A refusal seldom says which address it is about. */
/* NOLINTNEXTLINE(readability-non-const-parameter): libcurl's signature. */
static int on_trace(CURL *handle, curl_infotype type, char *bytes, size_t length, void *context)
{
    (void)handle;
    struct submission *submission = context;
    if (type != CURLINFO_HEADER_OUT)
        return 0;
    char *command = ow_format("%.*s", (int)length, bytes);
    command[strcspn(command, "\r\n")] = '\0';
    if (ow_starts_with(command, "EHLO "))
        submission->takes_utf8 = false;
    bool names_address =
        ow_starts_with(command, "MAIL FROM:") || ow_starts_with(command, "RCPT TO:");
    free(submission->envelope);
    submission->envelope = names_address ? ow_copy(command) : NULL;
    free(command);
    return 0;
}

/* Comes before MAIL FROM. libcurl would send such an address to any server, against RFC 6531. */
/* NOLINTNEXTLINE(readability-non-const-parameter): libcurl's signature. */
static int on_greeted(void *context, char *remote, char *local, int remote_port, int local_port)
{
    (void)remote, (void)local, (void)remote_port, (void)local_port;
    const struct submission *submission = context;
    if (submission->takes_utf8 || !submission->message.needs_utf8)
        return CURL_PREREQFUNC_OK;
    ow_blocking_fail(submission->blocking,
                     "the server does not offer SMTPUTF8, which an address needs unless it is "
                     "ASCII before the @");
    return CURL_PREREQFUNC_ABORT;
}

static void offer_message(CURL *handle, struct submission *submission)
{
    curl_easy_setopt(handle, CURLOPT_PREREQFUNCTION, on_greeted);
    curl_easy_setopt(handle, CURLOPT_PREREQDATA, submission);
    curl_easy_setopt(handle, CURLOPT_MAIL_FROM, submission->message.sender);
    curl_easy_setopt(handle, CURLOPT_MAIL_RCPT, submission->message.recipients);
    curl_easy_setopt(handle, CURLOPT_UPLOAD, 1L); /* With no size, or the dot would go unasked. */
    curl_easy_setopt(handle, CURLOPT_READFUNCTION, on_read);
    curl_easy_setopt(handle, CURLOPT_READDATA, submission);
    curl_easy_setopt(handle, CURLOPT_DEBUGFUNCTION, on_trace);
    curl_easy_setopt(handle, CURLOPT_DEBUGDATA, submission);
    curl_easy_setopt(handle, CURLOPT_VERBOSE, 1L);
}

static void converse(struct submission *submission)
{
    struct ow_blocking *blocking = submission->blocking;
    struct ow_mail_session session;
    ow_mail_session_open(&session, blocking, "smtp,smtps");
    curl_easy_setopt(session.handle, CURLOPT_HEADERFUNCTION, on_reply_line);
    curl_easy_setopt(session.handle, CURLOPT_HEADERDATA, submission);
    if (blocking->purpose == OW_TO_PROBE)
        curl_easy_setopt(session.handle, CURLOPT_CONNECT_ONLY, 1L); /* It still logs in. */
    else
        offer_message(session.handle, submission);

    CURLcode code = curl_easy_perform(session.handle);
    if (blocking->purpose == OW_TO_PROBE && code == CURLE_OK) {
        ow_blocking_answer(blocking, OK, NULL);
    } else if (submission->status == 0 || code == CURLE_USE_SSL_FAILED) {
        ow_mail_session_fail(&session, code);
    } else {
        ow_blocking_answer(blocking, submission->status, NULL);
        ow_text_printf(&blocking->answer.remark, "%s%s",
                       code == CURLE_LOGIN_DENIED ? "the login was refused: " : "",
                       ow_text_string(&submission->reply));
        if (blocking->purpose == OW_TO_PROBE)
            blocking->answer.ending = OW_CUT_SHORT; /* A whole answer would pass the probe. */
    }
    ow_mail_session_close(&session);
}

static void submit(struct ow_blocking *blocking)
{
    struct submission submission = {.blocking = blocking};
    struct ow_error err;
    if (blocking->purpose == OW_TO_PROBE ||
        ow_mail_write(&submission.message, blocking->fields, ow_now(), &err) == OW_OK)
        converse(&submission);
    else
        ow_blocking_fail(blocking, "%s", err.message);
    ow_mail_free(&submission.message);
    ow_text_free(&submission.reply);
    ow_text_free(&submission.lines);
    free(submission.envelope);
}

static void *start(struct ow_trip *trip, const struct ow_request *request)
{
    return ow_blocking_start(trip, request, submit, NULL);
}

static enum ow_verdict verdict(int status)
{
    switch (status) {
    case 530: /* RFC 4954's refusals. */
    case 534:
    case 535:
    case 538: return OW_VERDICT_DENIED;
    default: break;
    }
    switch (status / 100) {
    case 2: return OW_VERDICT_APPLIED;
    case 4: return OW_VERDICT_THROTTLED;
    case 5: return OW_VERDICT_REJECTED;
    default: return OW_VERDICT_UNKNOWN;
    }
}

const struct ow_transport_table ow_smtp_transport = {
    .status_name = "SMTP",
    .start = start,
    .stop = ow_blocking_stop,
    .verdict = verdict,
    .free_shared = free,
};
