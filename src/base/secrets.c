#include "base/secrets.h"

#include <string.h>

#include "base/json_write.h"

enum { SECRET_BYTES_MIN = 4 };

/* Takes `value`. Longer ones go first, since one secret may hold another. */
static void insert(struct ow_secrets *secrets, char *value)
{
    for (size_t i = 0; i < secrets->count; i++) {
        if (ow_same(secrets->values[i], value)) {
            free(value);
            return;
        }
    }
    secrets->values = ow_grow(secrets->values, secrets->count, sizeof *secrets->values);
    size_t at = secrets->count++;
    for (; at > 0 && strlen(secrets->values[at - 1]) < strlen(value); at--)
        secrets->values[at] = secrets->values[at - 1];
    secrets->values[at] = value;
}

static char *json_escaped(const char *value)
{
    json_t *string = json_string_nocheck(value);
    char *quoted = ow_json_write(string);
    char *escaped = ow_format("%.*s", (int)strlen(quoted) - 2, quoted + 1);
    free(quoted);
    json_decref(string);
    return escaped;
}

/* As PHP writes JSON. */
static char *with_slashes_escaped(const char *escaped)
{
    struct ow_text text = {0};
    for (; *escaped; escaped++)
        ow_text_printf(&text, "%s%c", *escaped == '/' ? "\\" : "", *escaped);
    return ow_text_take(&text);
}

void ow_secrets_add(struct ow_secrets *secrets, const char *value)
{
    if (strlen(value) < SECRET_BYTES_MIN)
        return;
    struct ow_text encoded = {0};
    ow_text_add_percent_encoded(&encoded, value, strlen(value));
    insert(secrets, ow_copy(value));
    char *escaped = json_escaped(value);
    insert(secrets, with_slashes_escaped(escaped));
    insert(secrets, escaped);
    insert(secrets, ow_text_take(&encoded));
}

void ow_secrets_free(struct ow_secrets *secrets)
{
    for (size_t i = 0; i < secrets->count; i++)
        free(secrets->values[i]);
    free(secrets->values);
    *secrets = (struct ow_secrets){0};
}

static void hide_one(struct ow_text *text, const char *secret)
{
    struct ow_text hidden = {0};
    const char *rest = text->bytes;
    const char *end = text->bytes + text->length;
    const char *found = NULL;
    while ((found = memmem(rest, (size_t)(end - rest), secret, strlen(secret)))) {
        ow_text_add_bytes(&hidden, rest, (size_t)(found - rest));
        ow_text_add(&hidden, OW_HIDDEN);
        rest = found + strlen(secret);
    }
    if (!hidden.bytes)
        return;
    ow_text_add_bytes(&hidden, rest, (size_t)(end - rest));
    ow_text_free(text);
    *text = hidden;
}

static bool has(const struct ow_text *text, const char *part)
{
    return text->length > 0 && memmem(text->bytes, text->length, part, strlen(part));
}

bool ow_secrets_may_be_in(const struct ow_secrets *secrets, const struct ow_text *json)
{
    for (size_t i = 0; i < secrets->count; i++)
        if (has(json, secrets->values[i]))
            return true;
    return secrets->count > 0 && (has(json, "\\u") || has(json, "\\\\"));
}

void ow_secrets_hide(const struct ow_secrets *secrets, struct ow_text *text)
{
    for (size_t i = 0; text->length > 0 && i < secrets->count; i++)
        hide_one(text, secrets->values[i]);
}

static struct ow_text hidden_copy(const struct ow_secrets *secrets, const char *bytes,
                                  size_t length)
{
    struct ow_text text = {0};
    ow_text_add_bytes(&text, bytes, length);
    ow_secrets_hide(secrets, &text);
    return text;
}

char *ow_secrets_excerpt(const struct ow_secrets *secrets, const char *bytes, size_t length,
                         size_t bytes_max)
{
    struct ow_text text = hidden_copy(secrets, bytes, length);
    for (const struct ow_secrets *more = secrets->also; more; more = more->also)
        ow_secrets_hide(more, &text);
    char *excerpt = ow_excerpt(text.bytes, text.length, bytes_max);
    ow_text_free(&text);
    return excerpt;
}

bool ow_secrets_hide_in(const struct ow_secrets *secrets, json_t *value)
{
    if (secrets->count == 0)
        return false;
    bool is_changed = false;
    if (json_is_string(value)) {
        const char *bytes = json_string_value(value);
        size_t length = json_string_length(value);
        struct ow_text text = hidden_copy(secrets, bytes, length);
        is_changed = text.length != length || memcmp(text.bytes, bytes, length) != 0;
        json_string_setn(value, text.bytes, text.length);
        ow_text_free(&text);
    }
    size_t index = 0;
    const char *key = NULL;
    json_t *child = NULL;
    json_array_foreach (value, index, child)
        is_changed |= ow_secrets_hide_in(secrets, child);
    json_object_foreach (value, key, child)
        is_changed |= ow_secrets_hide_in(secrets, child);
    return is_changed;
}
