#include "config/template/filter.h"

#include <string.h>
#include <strings.h>
#include <utf8proc.h>

#include "base/compare.h"
#include "base/date.h"
#include "base/digest.h"
#include "base/json.h"
#include "base/json_write.h"
#include "base/mailbox.h"
#include "base/words.h"
#include "config/template/lists.h"

#define BLANKS " \t\r\n"

/* Text as it is, and anything else as JSON. */
static struct ow_text spell(const json_t *value)
{
    struct ow_text text = {0};
    ow_text_add_spelled(&text, value);
    return text;
}

/* Frees both texts. */
static enum ow_code give(struct ow_text *before, struct ow_text *after, json_t **out)
{
    *out = json_stringn_nocheck(ow_text_string(after), after->length);
    ow_text_free(before);
    ow_text_free(after);
    return OW_OK;
}

static enum ow_code percent(const struct ow_filter_input *input, json_t **out, struct ow_error *err)
{
    (void)err;
    struct ow_text text = spell(input->value);
    struct ow_text encoded = {0};
    ow_text_add_percent_encoded(&encoded, ow_text_string(&text), text.length);
    return give(&text, &encoded, out);
}

static enum ow_code json(const struct ow_filter_input *input, json_t **out, struct ow_error *err)
{
    (void)err;
    struct ow_text written = {0};
    ow_text_add_json(&written, input->value);
    return give(&(struct ow_text){0}, &written, out);
}

static enum ow_code as_text(const struct ow_filter_input *input, json_t **out, struct ow_error *err)
{
    (void)err;
    struct ow_text text = spell(input->value);
    return give(&(struct ow_text){0}, &text, out);
}

static enum ow_code trim(const struct ow_filter_input *input, json_t **out, struct ow_error *err)
{
    (void)err;
    struct ow_text text = spell(input->value);
    struct ow_text trimmed = {0};
    const char *bytes = ow_text_string(&text);
    size_t start = strspn(bytes, BLANKS);
    size_t end = text.length;
    while (end > start && bytes[end - 1] && strchr(BLANKS, bytes[end - 1]))
        end--;
    ow_text_add_bytes(&trimmed, bytes + start, end - start);
    return give(&text, &trimmed, out);
}

/* For a service that cuts a long text short, where it should refuse it. */
static enum ow_code at_most(const struct ow_filter_input *input, json_t **out, struct ow_error *err)
{
    struct ow_text limit = spell(input->arguments[0] ? input->arguments[0] : json_null());
    size_t allowed = strtoul(ow_text_string(&limit), NULL, 10);
    ow_text_free(&limit);

    struct ow_text text = spell(input->value);
    size_t count = 0;
    for (size_t i = 0; i < text.length; i++)
        count += ((unsigned char)text.bytes[i] & 0xC0) != 0x80;
    ow_text_free(&text);
    if (count > allowed)
        return ow_fail(err, OW_INVALID, "has %zu characters; the destination keeps at most %zu",
                       count, allowed);
    *out = json_incref(input->value);
    return OW_OK;
}

/* For the filters that read C strings, which would cut the text short in silence. */
static enum ow_code spell_without_nul(const json_t *value, struct ow_text *out,
                                      struct ow_error *err)
{
    *out = spell(value);
    if (strlen(ow_text_string(out)) == out->length)
        return OW_OK;
    ow_text_free(out);
    return ow_fail(err, OW_INVALID, "holds a NUL character");
}

static enum ow_code lower(const struct ow_filter_input *input, json_t **out, struct ow_error *err)
{
    (void)err;
    struct ow_text text = spell(input->value);
    struct ow_text lowered = {0};
    for (size_t at = 0; at < text.length;) {
        utf8proc_int32_t character = 0;
        utf8proc_uint8_t bytes[4];
        utf8proc_ssize_t width =
            utf8proc_iterate((utf8proc_uint8_t *)text.bytes + at, -1, &character);
        at += width > 0 ? (size_t)width : 1;
        width = utf8proc_encode_char(utf8proc_tolower(character), bytes);
        ow_text_add_bytes(&lowered, (const char *)bytes, (size_t)width);
    }
    return give(&text, &lowered, out);
}

static enum ow_code html(const struct ow_filter_input *input, json_t **out, struct ow_error *err)
{
    struct ow_text text;
    struct ow_text escaped = {0};
    if (spell_without_nul(input->value, &text, err) != OW_OK)
        return err->code;
    ow_text_add_html(&escaped, ow_text_string(&text));
    return give(&text, &escaped, out);
}

static enum ow_code shell(const struct ow_filter_input *input, json_t **out, struct ow_error *err)
{
    struct ow_text text;
    struct ow_text word = {0};
    if (spell_without_nul(input->value, &text, err) != OW_OK)
        return err->code;
    ow_text_add_shell_word(&word, ow_text_string(&text));
    return give(&text, &word, out);
}

/* Of the comment, script or style that `html` starts with, in which a reference is not decoded. */
static size_t raw_text_length(const char *html)
{
    static const char *const brackets[][2] = {
        {"<!--", "-->"}, {"<script", "</script"}, {"<style", "</style"}};
    for (size_t i = 0; *html == '<' && i < OW_COUNT(brackets); i++) {
        if (strncasecmp(html, brackets[i][0], strlen(brackets[i][0])) != 0)
            continue;
        const char *end = strcasestr(html, brackets[i][1]);
        return end ? (size_t)(end - html) : strlen(html);
    }
    return 0;
}

static enum ow_code entities(const struct ow_filter_input *input, json_t **out,
                             struct ow_error *err)
{
    struct ow_text text;
    struct ow_text escaped = {0};
    if (spell_without_nul(input->value, &text, err) != OW_OK)
        return err->code;
    const char *chosen = json_string_value(input->arguments[0]);
    for (const char *at = ow_text_string(&text); *at;) {
        size_t raw = raw_text_length(at);
        if (!raw && chosen && (unsigned char)*at < 0x80 && strchr(chosen, *at))
            ow_text_printf(&escaped, "&#%03d;", *at);
        else
            ow_text_add_bytes(&escaped, at, raw ? raw : 1);
        at += raw ? raw : 1;
    }
    return give(&text, &escaped, out);
}

static enum ow_code replace(const struct ow_filter_input *input, json_t **out, struct ow_error *err)
{
    struct ow_text text;
    struct ow_text replaced = {0};
    if (spell_without_nul(input->value, &text, err) != OW_OK)
        return err->code;
    const char *old = json_string_value(input->arguments[0]);
    const char *rest = ow_text_string(&text);
    for (const char *at; old && *old && (at = strstr(rest, old)); rest = at + strlen(old)) {
        ow_text_add_bytes(&replaced, rest, (size_t)(at - rest));
        if (input->arguments[1])
            ow_text_add_spelled(&replaced, input->arguments[1]);
    }
    ow_text_add(&replaced, rest);
    return give(&text, &replaced, out);
}

static void add_word(json_t *words, const char *bytes, size_t length)
{
    for (; length > 0 && strchr(BLANKS, *bytes); length--)
        bytes++;
    while (length > 0 && strchr(BLANKS, bytes[length - 1]))
        length--;
    if (length > 0)
        json_array_append_new(words, json_stringn_nocheck(bytes, length));
}

static enum ow_code list(const struct ow_filter_input *input, json_t **out, struct ow_error *err)
{
    bool is_list = json_is_array(input->value);
    size_t count = is_list ? json_array_size(input->value) : input->value != NULL;
    json_t *words = json_array();
    for (size_t i = 0; i < count; i++) {
        const json_t *item = is_list ? json_array_get(input->value, i) : input->value;
        if (ow_json_depth(item) > 0) {
            json_decref(words);
            return ow_fail(err, OW_INVALID, "must be a list of words, such as [one, two]");
        }
        struct ow_text text = json_is_null(item) ? (struct ow_text){0} : spell(item);
        for (size_t at = 0; at < text.length;) {
            size_t length = is_list ? text.length : strcspn(text.bytes + at, ",");
            add_word(words, text.bytes + at, length);
            at += length + 1;
        }
        ow_text_free(&text);
    }
    *out = words;
    return OW_OK;
}

static enum ow_code domain(const struct ow_filter_input *input, json_t **out, struct ow_error *err)
{
    struct ow_text text = spell(input->value);
    json_t *mailboxes = ow_mailboxes_parse(ow_text_string(&text));
    ow_text_free(&text);
    if (!mailboxes)
        return ow_fail(err, OW_INVALID,
                       "must be an address such as ann@example.org or Ann Lee <ann@example.org>");
    *out = json_string(strchr(ow_json_text(json_array_get(mailboxes, 0), "address"), '@') + 1);
    json_decref(mailboxes);
    return OW_OK;
}

static enum ow_code read_date(const json_t *value, struct ow_date *date, struct ow_error *err)
{
    struct ow_text text = spell(value);
    enum ow_code code = ow_date_read(ow_text_string(&text), date, err);
    ow_text_free(&text);
    return code == OW_OK ? OW_OK : ow_fail(err, code, "is no clear date: %s", err->message);
}

static enum ow_code as_time(const struct ow_filter_input *input, json_t **out, struct ow_error *err)
{
    struct ow_date date;
    if (read_date(input->value, &date, err) != OW_OK)
        return err->code;
    *out = json_sprintf("%s%s", date.normal.text, strchr(date.normal.text, 'T') ? "" : "T00:00:00");
    return OW_OK;
}

static enum ow_code utc(const struct ow_filter_input *input, json_t **out, struct ow_error *err)
{
    struct ow_date date;
    if (read_date(input->value, &date, err) != OW_OK)
        return err->code;
    *out = json_string(ow_time_format(date.at).text);
    return OW_OK;
}

static enum ow_code is_future(const struct ow_filter_input *input, json_t **out,
                              struct ow_error *err)
{
    struct ow_date date;
    if (read_date(input->value, &date, err) != OW_OK)
        return err->code;
    *out = json_boolean(date.at > ow_now());
    return OW_OK;
}

static enum ow_code is(const struct ow_filter_input *input, json_t **out, struct ow_error *err)
{
    (void)err;
    *out = json_boolean(ow_json_same(input->value, input->arguments[0]));
    return OW_OK;
}

static enum ow_code matches(const struct ow_filter_input *input, json_t **out, struct ow_error *err)
{
    struct ow_text text;
    if (spell_without_nul(input->value, &text, err) != OW_OK)
        return err->code;
    const char *given = json_string_value(input->arguments[0]);
    const char *pattern = given ? given : "";
    bool fits = ow_matches_whole(pattern, ow_text_string(&text));
    bool is_valid = fits || ow_pattern_is_valid(pattern);
    if (is_valid)
        *out = json_boolean(fits);
    ow_text_free(&text);
    return is_valid ? OW_OK
                    : ow_fail(err, OW_INVALID,
                              "cannot be matched: the pattern is no POSIX extended expression");
}

static enum ow_code sha256(const struct ow_filter_input *input, json_t **out, struct ow_error *err)
{
    (void)err;
    struct ow_text text = spell(input->value);
    *out = json_string(ow_sha256(ow_text_string(&text), text.length).text);
    ow_text_free(&text);
    return OW_OK;
}

/* Drops the first stretch from one text through another. */
static enum ow_code cut(const struct ow_filter_input *input, json_t **out, struct ow_error *err)
{
    struct ow_text text;
    struct ow_text rest = {0};
    if (spell_without_nul(input->value, &text, err) != OW_OK)
        return err->code;
    const char *from = json_string_value(input->arguments[0]);
    const char *through = json_string_value(input->arguments[1]);
    const char *start = from && through ? strstr(ow_text_string(&text), from) : NULL;
    const char *end = start ? strstr(start + strlen(from), through) : NULL;
    if (end)
        ow_text_add_bytes(&rest, ow_text_string(&text), (size_t)(start - ow_text_string(&text)));
    ow_text_add(&rest, end ? end + strlen(through) : ow_text_string(&text));
    return give(&text, &rest, out);
}

static enum ow_code within(const struct ow_filter_input *input, json_t **out, struct ow_error *err)
{
    (void)err;
    *out = json_boolean(ow_json_contains(input->arguments[0], input->value));
    return OW_OK;
}

static enum ow_code without(const struct ow_filter_input *input, json_t **out, struct ow_error *err)
{
    (void)err;
    *out = json_copy((json_t *)input->value);
    const char *names = json_string_value(input->arguments[0]);
    for (size_t length = 0; names && *(names += strspn(names, " ")); names += length)
        json_object_deln(*out, names, length = strcspn(names, " "));
    return OW_OK;
}

static enum ow_code pick(const struct ow_filter_input *input, json_t **out, struct ow_error *err)
{
    (void)err;
    *out = json_incref(input->arguments[input->value && !json_is_false(input->value) ? 0 : 1]);
    return OW_OK;
}

static enum ow_code or_else(const struct ow_filter_input *input, json_t **out, struct ow_error *err)
{
    (void)err;
    *out = json_incref(input->value ? input->value : input->arguments[0]);
    return OW_OK;
}

const struct ow_filter ow_filters[] = {
    {"percent", 0, false, .apply = percent},
    {"json", 0, false, .apply = json},
    {"text", 0, false, .apply = as_text},
    {"trim", 0, false, .apply = trim},
    {"at_most", 1, false, .apply = at_most},
    {"lower", 0, false, .apply = lower},
    {"html", 0, false, .apply = html},
    {"entities", 1, false, .apply = entities},
    {"shell", 0, false, .apply = shell},
    {"replace", 2, false, .apply = replace},
    {"cut", 2, false, .apply = cut},
    {"sha256", 0, false, .apply = sha256},
    {"without", 1, false, .apply = without},
    {"within", 1, false, .apply = within},
    {"list", 0, true, .apply = list},
    {"first", 0, false, .apply = ow_filter_first},
    {"pluck", 1, false, .apply = ow_filter_pluck},
    {"where", 2, false, .apply = ow_filter_where},
    {"lacking", 2, false, .apply = ow_filter_lacking},
    {"domain", 0, false, .apply = domain},
    {"time", 0, false, .apply = as_time},
    {"utc", 0, false, .apply = utc},
    {"is_future", 0, false, .apply = is_future},
    {"is", 1, false, .apply = is},
    {"matches", 1, false, .apply = matches},
    {"pick", 2, true, .apply = pick},
    {"or", 1, true, .apply = or_else},
    {.name = NULL},
};
