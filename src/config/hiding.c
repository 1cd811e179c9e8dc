#include "config/hiding.h"

#include <string.h>
#include <unistd.h>

#include "base/json.h"
#include "base/json_write.h"
#include "base/words.h"
#include "config/credentials.h"

/* Each one that is found is sought in all the rest. */
enum { FOUND_MAX = 256, LABEL_BYTES_MAX = 200, ENVIRONMENT_BYTES_MIN = 8 };

#define WORD_ENDS " \t\r\n\"'`<>"

static void add_found(struct ow_secrets *found, const char *bytes, size_t length)
{
    char *secret = ow_must(strndup(bytes, length));
    if (found->count < FOUND_MAX)
        ow_secrets_add(found, secret);
    free(secret);
}

/* In URLs, and after the scheme of an Authorization header. */
static void find_in_text(const char *text, struct ow_secrets *found)
{
    for (const char *word = text; *(word += strspn(word, WORD_ENDS)) && found->count < FOUND_MAX;) {
        size_t length = strcspn(word, WORD_ENDS);
        const char *next = word + length + (word[length] == ' ');
        size_t next_length = strcspn(next, WORD_ENDS);
        if (memmem(word, length, "://", 3)) {
            char *url = ow_must(strndup(word, length));
            free(ow_without_url_credentials(url, found));
            free(url);
        } else if ((ow_starts_with(word, "Bearer ") || ow_starts_with(word, "Basic ")) &&
                   strcspn(next, "0123456789=_-") < next_length) { /* Or it is prose. */
            add_found(found, next, next_length);
        }
        word += length;
    }
}

void ow_credentials_of_environment(struct ow_secrets *found)
{
    for (char **variable = environ; *variable; variable++) {
        char *name = ow_must(strndup(*variable, strcspn(*variable, "=")));
        const char *value = *variable + strlen(name) + ((*variable)[strlen(name)] == '=');
        bool is_working_folder = ow_same(name, "PWD") && *value == '/';
        if (ow_names_credential(name) && !is_working_folder &&
            strlen(value) >= ENVIRONMENT_BYTES_MIN)
            add_found(found, value, strlen(value));
        if (ow_webhook_path(name, value))
            add_found(found, ow_webhook_path(name, value), SIZE_MAX);
        find_in_text(value, found);
        free(name);
    }
}

static bool is_label_of_credential(const json_t *value, bool (*names)(const char *name))
{
    return json_is_string(value) && json_string_length(value) <= LABEL_BYTES_MAX &&
           names(json_string_value(value));
}

/* As in {name: Authorization, value: ...}, or {element: "Password field", text: ...}. */
static bool describes_credential(const json_t *object)
{
    static const char *const labels[] = {"name",    "key",         "header",   "label",
                                         "element", "field",       "selector", "locator",
                                         "target",  "placeholder", "type",     "id"};
    for (size_t i = 0; i < OW_COUNT(labels); i++)
        if (is_label_of_credential(json_object_get(object, labels[i]), ow_field_names_credential))
            return true;
    return false;
}

/* Among a command's words: --token VALUE, --token=VALUE or TOKEN=VALUE. Each may be NULL. */
static void find_in_option(const char *word, const char *next, struct ow_secrets *found)
{
    size_t length = word ? strcspn(word, "= ") : 0;
    if (length == 0 || length > LABEL_BYTES_MAX || word[length] == ' ')
        return;
    const char *value = word[length] ? word + length + 1 : *word == '-' ? next : NULL;
    char *name = ow_must(strndup(word, length));
    if (value && *value != '-' && ow_result_names_credential(name))
        add_found(found, value, SIZE_MAX);
    free(name);
}

/* Returns a new value to stand in its place, or NULL. The limit on the content's depth bounds the
 * recursion. */
static json_t *hide(json_t *value, bool is_secret, struct ow_secrets *found)
{
    static const char *const inputs[] = {"value", "values", "text", "input", "keys", NULL};
    if (json_is_string(value))
        find_in_text(json_string_value(value), found);
    if (is_secret && (json_is_string(value) || ow_json_is_number(value))) {
        struct ow_text spelled = {0};
        ow_text_add_spelled(&spelled, value);
        add_found(found, ow_text_string(&spelled), spelled.length);
        ow_text_free(&spelled);
        return json_string(OW_HIDDEN);
    }
    bool is_pair = json_array_size(value) == 2 &&
                   is_label_of_credential(json_array_get(value, 0), ow_result_names_credential);
    for (size_t i = 0; i < json_array_size(value); i++)
        find_in_option(json_string_value(json_array_get(value, i)),
                       json_string_value(json_array_get(value, i + 1)), found);
    for (size_t i = 0; i < json_array_size(value); i++)
        json_array_set_new(value, i,
                           hide(json_array_get(value, i), is_secret || (is_pair && i == 1), found));
    bool is_field = describes_credential(value);
    for (void *each = json_object_iter(value); each; each = json_object_iter_next(value, each)) {
        const char *name = json_object_iter_key(each);
        bool holds_secret = is_secret || ow_field_names_credential(name) ||
                            (is_field && ow_word_index(inputs, name) >= 0);
        json_object_iter_set_new(value, each,
                                 hide(json_object_iter_value(each), holds_secret, found));
    }
    return NULL;
}

void ow_credentials_hide_in_arguments(json_t *arguments, struct ow_secrets *found)
{
    hide(arguments, false, found);
    ow_secrets_hide_in(found, arguments);
}

void ow_credentials_take_from_result(json_t *result, const json_t *needed, json_t *taken)
{
    for (void *each = json_object_iter(result); each; each = json_object_iter_next(result, each)) {
        const char *name = json_object_iter_key(each);
        if (!ow_result_names_credential(name) || json_object_get(needed, name))
            continue;
        if (!json_object_get(taken, name))
            json_object_set(taken, name, json_object_iter_value(each));
        json_object_iter_set_new(result, each, json_string(OW_HIDDEN));
    }
}

void ow_credentials_hide_in_result(const struct ow_config *config, const json_t *needed,
                                   json_t *result)
{
    ow_secrets_hide_in(&config->secrets, result);
    const char *name = NULL;
    json_t *field = NULL;
    json_object_foreach (result, name, field)
        if (!json_object_get(needed, name))
            ow_secrets_hide_in(&config->environment, field);
}
