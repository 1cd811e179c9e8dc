#include "doors/mcp/wrap/echoes.h"

#include "base/json_write.h"
#include "base/words.h"

/* A client would refuse a replay with the protocol's own words changed, or with broken base64. */
static bool hide_in_block(const struct ow_secrets *secrets, json_t *block)
{
    static const char *const kept[] = {"type", "mimeType", "annotations", "data", "blob", NULL};
    bool is_changed = false;
    const char *name = NULL;
    json_t *member = NULL;
    json_object_foreach (block, name, member) {
        if (ow_same(name, "resource"))
            is_changed |= hide_in_block(secrets, member);
        else if (ow_word_index(kept, name) < 0)
            is_changed |= ow_secrets_hide_in(secrets, member);
    }
    return is_changed;
}

static bool hide_in_message(const struct ow_secrets *secrets, json_t *message)
{
    bool is_changed = ow_secrets_hide_in(secrets, json_object_get(message, "error"));
    const char *name = NULL;
    json_t *member = NULL;
    json_object_foreach (json_object_get(message, "result"), name, member) {
        if (ow_same(name, "content") && json_is_array(member)) {
            for (size_t i = 0; i < json_array_size(member); i++)
                is_changed |= hide_in_block(secrets, json_array_get(member, i));
        } else if (!ow_same(name, "resultType")) {
            is_changed |= ow_secrets_hide_in(secrets, member);
        }
    }
    return is_changed;
}

struct ow_text ow_echoes_hide_in_response(const struct ow_secrets *secrets, struct ow_span response)
{
    struct ow_text kept = {0};
    ow_text_add_bytes(&kept, response.bytes, response.length);
    for (; secrets; secrets = secrets->also) {
        if (!ow_secrets_may_be_in(secrets, &kept))
            continue;
        json_t *message = ow_span_parse(ow_span_of_text(&kept));
        if (!message) {
            ow_secrets_hide(secrets, &kept);
        } else if (hide_in_message(secrets, message)) {
            ow_text_free(&kept);
            ow_text_add_json(&kept, message);
        }
        json_decref(message);
    }
    return kept;
}
