/* RFC 5322, with RFC 2047 for headers and quoted-printable for the text, so that any server carries
 * any language. libcurl's MIME writer is not used: it would hide the moment of the final dot. */
#include "routes/transports/mail/message.h"

#include <string.h>
#include <time.h>

#include "base/base64.h"
#include "base/clock.h"
#include "base/json.h"
#include "base/mailbox.h"
#include "routes/transport.h"

enum {
    ENCODED_LINE_MAX = 76,
    WORD_BYTES_MAX = 39, /* Encoded, and after "Subject: ", it fits a line. */
    PLAIN_BYTES_MAX = 700,
};

/* Whether a reader would take it for exactly what it is. */
static bool is_plain(const char *text)
{
    for (const char *at = text; *at; at++)
        if ((unsigned char)*at < ' ' || (unsigned char)*at > '~')
            return false;
    return strlen(text) <= PLAIN_BYTES_MAX && !strstr(text, "=?") && *text != ' ' &&
           !ow_ends_with(text, " ");
}

static void add_encoded_words(struct ow_text *data, const char *text)
{
    for (const char *at = text; *at;) {
        size_t length = ow_utf8_prefix(at, strnlen(at, WORD_BYTES_MAX));
        ow_text_printf(data, "%s=?UTF-8?B?", at > text ? "\r\n " : "");
        ow_text_add_base64(data, at, length);
        ow_text_add(data, "?=");
        at += length;
    }
}

static void add_mailboxes(struct ow_text *data, const char *header, const json_t *mailboxes)
{
    ow_text_printf(data, "%s: ", header);
    for (size_t i = 0; i < json_array_size(mailboxes); i++) {
        const char *name = ow_json_text(json_array_get(mailboxes, i), "name");
        ow_text_add(data, i > 0 ? ",\r\n " : "");
        if (*name && is_plain(name) && !strpbrk(name, "\"\\"))
            ow_text_printf(data, "\"%s\"", name);
        else
            add_encoded_words(data, name);
        ow_text_printf(data, *name ? " <%s>" : "%s",
                       ow_json_text(json_array_get(mailboxes, i), "address"));
    }
    ow_text_add(data, "\r\n");
}

static void add_headers(struct ow_text *data, const char *subject, const char *id, int64_t now)
{
    char date[sizeof "Wed, 04 Mar 2026 09:30:00 +0000"];
    time_t seconds = now / OW_SECOND_MS;
    strftime(date, sizeof date, "%a, %d %b %Y %H:%M:%S +0000", gmtime_r(&seconds, &(struct tm){0}));
    ow_text_add(data, "Subject: ");
    if (is_plain(subject))
        ow_text_add(data, subject);
    else
        add_encoded_words(data, subject);
    ow_text_printf(data,
                   "\r\nDate: %s\r\nMessage-ID: <%s>\r\nMIME-Version: 1.0\r\n"
                   "Content-Type: text/plain; charset=utf-8\r\n"
                   "Content-Transfer-Encoding: quoted-printable\r\n\r\n",
                   date, id);
}

static void add_quoted_line(struct ow_text *data, const char *line, size_t length)
{
    size_t column = 0;
    for (size_t i = 0; i < length; i++) {
        if (column + strlen("=XX=") > ENCODED_LINE_MAX) {
            ow_text_add(data, "=\r\n");
            column = 0;
        }
        unsigned char byte = (unsigned char)line[i];
        bool is_escaped = byte < ' ' || byte > '~' || byte == '=' || (byte == '.' && column == 0) ||
                          (byte == ' ' && i + 1 == length);
        if (is_escaped)
            ow_text_printf(data, "=%02X", byte);
        else
            ow_text_add_bytes(data, line + i, 1);
        column += is_escaped ? strlen("=XX") : 1;
    }
    ow_text_add(data, "\r\n");
}

static void add_text(struct ow_text *data, const char *text, size_t length)
{
    for (size_t start = 0; start < length;) {
        const char *newline = memchr(text + start, '\n', length - start);
        size_t end = newline ? (size_t)(newline - text) : length;
        bool has_return = newline && end > start && text[end - 1] == '\r';
        add_quoted_line(data, text + start, end - start - has_return);
        start = end + 1;
    }
}

static json_t *mailboxes_at(const json_t *fields, const char *key)
{
    const char *text = ow_c_string(json_object_get(fields, key));
    return text ? ow_mailboxes_parse(text) : NULL;
}

static const struct address_field {
    const char *key;
    const char *header; /* NULL keeps the addresses out of the message. */
    bool is_required;
    bool names_recipients;
} address_fields[] = {
    {.key = "from", .header = "From", .is_required = true},
    {.key = "to", .header = "To", .is_required = true, .names_recipients = true},
    {.key = "cc", .header = "Cc", .names_recipients = true},
    {.key = "bcc", .names_recipients = true},
    {.key = "reply_to", .header = "Reply-To"},
};

/* `recipients` is a set, so that an address that is named twice gets one copy. */
static enum ow_code add_addresses(struct ow_mail *message, const struct address_field *field,
                                  const json_t *fields, json_t *recipients, struct ow_error *err)
{
    const char *text = ow_json_text(fields, field->key);
    if (!field->is_required && (!text || ow_names_no_mailbox(text)))
        return OW_OK;
    json_t *mailboxes = mailboxes_at(fields, field->key);
    if (!mailboxes)
        return ow_fail(err, OW_INVALID, "the message's \"%s\" is not an address", field->key);
    if (field->header)
        add_mailboxes(&message->data, field->header, mailboxes);
    for (size_t i = 0; field->names_recipients && i < json_array_size(mailboxes); i++)
        json_object_set_new(recipients, ow_json_text(json_array_get(mailboxes, i), "address"),
                            json_true());
    json_decref(mailboxes);
    return OW_OK;
}

static enum ow_code fill_envelope(struct ow_mail *message, const json_t *fields, json_t *recipients,
                                  struct ow_error *err)
{
    json_t *from = mailboxes_at(fields, "from");
    if (json_array_size(from) == 1)
        message->sender = ow_copy(ow_json_text(json_array_get(from, 0), "address"));
    json_decref(from);
    if (!message->sender)
        return ow_fail(err, OW_INVALID, "a message needs just one address in \"from\"");

    message->needs_utf8 = !ow_is_ascii(message->sender);

    /* Linked here, since libcurl walks the whole list to append to it. */
    struct curl_slist **end = &message->recipients;
    for (void *at = json_object_iter(recipients); at; at = json_object_iter_next(recipients, at)) {
        *end = ow_must(curl_slist_append(NULL, json_object_iter_key(at)));
        message->needs_utf8 |= !ow_is_ascii((*end)->data);
        end = &(*end)->next;
    }
    return OW_OK;
}

enum ow_code ow_mail_write(struct ow_mail *message, const json_t *fields, int64_t now,
                           struct ow_error *err)
{
    const char *subject = ow_c_string(json_object_get(fields, "subject"));
    const char *id = ow_c_string(json_object_get(fields, "message_id"));
    const json_t *text = json_object_get(fields, "text");
    if (!subject || strpbrk(subject, "\r\n"))
        return ow_fail(err, OW_INVALID, "the subject has a line break or a NUL");
    if (!id || !ow_is_bare_address(id))
        return ow_fail(err, OW_INVALID, "the message_id is not of the form NAME@DOMAIN");

    json_t *recipients = json_object();
    enum ow_code code = OW_OK;
    for (size_t i = 0; code == OW_OK && i < OW_COUNT(address_fields); i++)
        code = add_addresses(message, &address_fields[i], fields, recipients, err);
    if (code == OW_OK)
        code = fill_envelope(message, fields, recipients, err);
    json_decref(recipients);
    if (code != OW_OK)
        return code;
    add_headers(&message->data, subject, id, now);
    /* libcurl declares SMTPUTF8 for the sake of the envelope alone. */
    if (!message->needs_utf8 && !ow_is_ascii(message->data.bytes))
        return ow_fail(err, OW_INVALID,
                       "reply_to and message_id must be ASCII, unless the sender or a recipient "
                       "needs SMTPUTF8 too");
    add_text(&message->data, json_string_value(text), json_string_length(text));
    return OW_OK;
}

void ow_mail_free(struct ow_mail *message)
{
    free(message->sender);
    curl_slist_free_all(message->recipients);
    ow_text_free(&message->data);
}
