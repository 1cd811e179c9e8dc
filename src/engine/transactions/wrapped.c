/* What a wrapped call is, as an operation. */
#include <string.h>

#include "base/json_write.h"
#include "config/hiding.h"
#include "config/wrapped.h"
#include "core/calls/likeness.h"
#include "engine/transactions/input.h"
#include "engine/transactions/requests.h"

/* The caller frees it. */
static char *subject_of(const json_t *names, const json_t *arguments)
{
    struct ow_text subject = {0};
    for (size_t i = 0; i < json_array_size(names); i++) {
        const json_t *value =
            json_object_get(arguments, json_string_value(json_array_get(names, i)));
        ow_text_add(&subject, i > 0 ? " " : "");
        if (json_is_string(value))
            ow_text_add(&subject, json_string_value(value));
        else if (value)
            ow_text_add_canonical_json(&subject, value);
    }
    if (subject.length <= OW_SUBJECT_BYTES_MAX)
        return ow_text_take(&subject);
    char *digest = ow_format("sha256:%s", ow_sha256(subject.bytes, subject.length).text);
    ow_text_free(&subject);
    return digest;
}

json_t *ow_content_to_keep(const struct ow_config *config, const json_t *arguments)
{
    struct ow_secrets found = {0};
    json_t *copy = json_deep_copy(arguments);
    ow_credentials_hide_in_arguments(copy, &found);
    ow_secrets_hide_in(&config->secrets, copy);
    ow_secrets_hide_in(&config->environment, copy);
    ow_secrets_free(&found);
    return copy;
}

/* A new object: the arguments with their credentials hidden, but for those that a lookup needs. */
static json_t *content_of(const struct ow_config *config, const struct ow_wrapped_tool *tool,
                          json_t *arguments)
{
    bool has_lookup = tool && (tool->intent.steps[0].lookup || tool->intent.check.kind);
    if (has_lookup && !tool->intent.used_fields)
        return json_deep_copy(arguments);
    json_t *content = ow_content_to_keep(config, arguments);
    json_t *needed = has_lookup ? json_copy((json_t *)tool->intent.used_fields) : NULL;
    json_object_update_existing(needed, arguments);
    json_object_update_existing(content, needed);
    json_decref(needed);
    return content;
}

enum ow_code ow_wrapped_call_read(const struct ow_config *config, json_t *arguments,
                                  struct ow_wrapped_call *call, json_t **strings, json_t **content,
                                  struct ow_error *err)
{
    struct ow_identity *identity = &call->identity;
    const struct ow_wrapped_tool *tool =
        ow_wrapped_tool(config, identity->destination, identity->intent);
    if (ow_input_check_distinct_from(call->distinct_from, err) != OW_OK ||
        ow_input_check_size(arguments, &config->limits, err) != OW_OK)
        return err->code;
    json_t *literal = json_copy(arguments);
    ow_wrapped_tool_drop_ignored(tool, literal);
    const struct ow_tool_call made = {identity->intent, literal};
    json_t *counted = ow_arguments_that_count(&config->words, &made);
    char *subject = subject_of(tool ? tool->subject : NULL, literal);
    char *id = ow_id_new("call");
    *strings =
        ow_must(json_pack("[ssss*]", id, subject, ow_version_of(counted).text,
                          json_equal(literal, counted) ? NULL : ow_version_of(literal).text));
    json_unpack(*strings, "[sss]", &identity->id, &identity->subject, &identity->version);
    call->literal_version = json_string_value(json_array_get(*strings, 3));
    if (call->rules.repeat_window_ms < 0)
        call->rules.repeat_window_ms =
            ow_tool_makes(&config->words, identity->intent) ? OW_RERUN_WINDOW_MS : 0;
    free(id);
    free(subject);
    *content = content_of(config, tool, arguments);
    /* A `client_token` is no credential, and a retry must carry it. */
    json_object_update_new(*content, ow_made_up_keys(&config->words, literal, NULL));
    json_decref(counted);
    json_decref(literal);
    return OW_OK;
}

json_t *ow_wrapped_call_about(const struct ow_config *config, const struct ow_wrapped_call *call,
                              const json_t *content)
{
    enum { VALUE_BYTES_MAX = 48, TITLE_BYTES_MIN = 60 };
    /* A tool's lookup may have kept a credential in the content. */
    json_t *shown = config->wrapped_tools ? ow_content_to_keep(config, content)
                                          : json_incref((json_t *)content);
    json_t *counted = ow_arguments_that_count(&config->words,
                                              &(struct ow_tool_call){call->identity.intent, shown});
    json_decref(shown);
    struct ow_text title = {0};
    for (void *each = json_object_iter(counted); each && title.length < TITLE_BYTES_MIN;
         each = json_object_iter_next(counted, each)) {
        struct ow_text value = {0};
        ow_text_add_spelled(&value, json_object_iter_value(each));
        char *start = ow_excerpt(ow_text_string(&value), value.length, VALUE_BYTES_MAX);
        if (*start && !json_is_boolean(json_object_iter_value(each)))
            ow_text_printf(&title, "%s%s", title.length > 0 ? ", " : "", start);
        free(start);
        ow_text_free(&value);
    }
    json_t *about = json_pack("{ss* ss*}", "server", call->server, "title", title.bytes);
    ow_text_free(&title);
    json_decref(counted);
    return about;
}

bool ow_lookup_needs_hidden(const struct ow_intent *intent, const struct ow_identity *identity,
                            json_t *content)
{
    if (!intent->is_relayed || ow_same(ow_version_of(content).text, identity->version))
        return false;
    json_t *used = json_copy(intent->used_fields ? (json_t *)intent->used_fields : content);
    json_object_update_existing(used, content);
    char *text = ow_json_write(used);
    bool needs = strstr(text, OW_HIDDEN) != NULL;
    free(text);
    json_decref(used);
    return needs;
}
