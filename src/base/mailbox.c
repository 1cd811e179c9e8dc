#include "base/mailbox.h"

#include <idn2.h>
#include <string.h>

#include "base/json.h"
#include "base/text.h"

enum { ADDRESS_BYTES_MAX = 254 }; /* RFC 5321. */

static bool has_control(const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if ((unsigned char)text[i] < ' ' || text[i] == '\x7F')
            return true;
    return false;
}

bool ow_names_no_mailbox(const char *text)
{
    return !text[strspn(text, " ")] || ow_same(text, "[]");
}

bool ow_is_bare_address(const char *text)
{
    size_t length = strlen(text);
    const char *at = strchr(text, '@');
    return at && at > text && at[1] && !strchr(at + 1, '@') && length <= ADDRESS_BYTES_MAX &&
           !strpbrk(text, " \"(),:;<>[\\]") && !has_control(text, length);
}

/* Takes the text up to the next `<` or comma outside quotes, less the quotes and outer spaces.
 * NULL if a quote is left open. */
static char *take_phrase(const char **rest)
{
    struct ow_text phrase = {0};
    bool is_quoted = false;
    const char *at = *rest + strspn(*rest, " ");
    for (; *at && (is_quoted || !strchr("<,", *at)); at++) {
        if (*at == '"') {
            is_quoted = !is_quoted;
            continue;
        }
        at += is_quoted && *at == '\\' && at[1];
        ow_text_add_bytes(&phrase, at, 1);
    }
    *rest = at;
    while (phrase.length > 0 && phrase.bytes[phrase.length - 1] == ' ')
        phrase.bytes[--phrase.length] = '\0';
    if (is_quoted)
        ow_text_free(&phrase);
    return is_quoted ? NULL : ow_text_take(&phrase);
}

/* NULL if IDNA forbids the domain. libcurl would convert it in some builds and locales only, and
 * never in a header. */
static char *with_ascii_domain(const char *address)
{
    const char *domain = strchr(address, '@') + 1;
    if (ow_is_ascii(domain))
        return ow_copy(address);
    char *labels = NULL;
    if (idn2_to_ascii_8z(domain, &labels, IDN2_NFC_INPUT | IDN2_NONTRANSITIONAL) != IDN2_OK)
        return NULL;
    char *converted = ow_format("%.*s%s", (int)(domain - address), address, labels);
    idn2_free(labels);
    return converted;
}

static json_t *mailbox_of(const char *name, const char *typed)
{
    char *address = ow_is_bare_address(typed) ? with_ascii_domain(typed) : NULL;
    /* Again, since IDNA maps a wide bracket or comma to the plain one. */
    json_t *mailbox = address && ow_is_bare_address(address)
                          ? json_pack("{ssssss}", "name", name, "address", address, "typed", typed)
                          : NULL;
    free(address);
    return mailbox;
}

static json_t *take_mailbox(const char **rest)
{
    char *phrase = take_phrase(rest);
    const char *close = **rest == '<' ? strchr(*rest, '>') : NULL;
    json_t *mailbox = NULL;
    if (phrase && close) {
        char *address = ow_format("%.*s", (int)(close - *rest - 1), *rest + 1);
        mailbox = mailbox_of(phrase, address);
        free(address);
        *rest = close + 1 + strspn(close + 1, " ");
    } else if (phrase) {
        mailbox = mailbox_of("", phrase);
    }
    free(phrase);
    return mailbox;
}

static bool add_mailboxes(json_t *mailboxes, const char *rest, size_t length)
{
    if (!rest || has_control(rest, length))
        return false;
    while (*(rest += strspn(rest, " ,"))) {
        if (json_array_append_new(mailboxes, take_mailbox(&rest)) != 0 || (*rest && *rest != ','))
            return false;
    }
    return true;
}

json_t *ow_mailboxes_parse(const char *text)
{
    json_t *mailboxes = json_array();
    json_t *list = NULL;
    struct ow_error ignored;
    bool is_sound = true;
    if (*text != '[' || ow_json_parse(text, strlen(text), &list, &ignored) != OW_OK)
        is_sound = add_mailboxes(mailboxes, text, strlen(text));
    for (size_t i = 0; is_sound && i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        is_sound = add_mailboxes(mailboxes, json_string_value(item), json_string_length(item));
    }
    json_decref(list);
    if (is_sound && json_array_size(mailboxes) > 0)
        return mailboxes;
    json_decref(mailboxes);
    return NULL;
}
