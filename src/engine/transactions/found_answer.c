#include "engine/transactions/found_answer.h"

#include "base/json_write.h"
#include "config/template.h"
#include "http/message.h"

enum ow_code ow_found_answer(struct ow_transaction *tx, const struct ow_turn *turn,
                             const json_t *item, struct ow_text *out, struct ow_error *err)
{
    const struct ow_operation *operation = turn->operation;
    const struct ow_intent *intent = turn->intent;
    json_t *content = NULL;
    json_t *body = intent->answer ? NULL : json_incref((json_t *)item);
    if (intent->answer && ow_store_content(tx->store, operation->serial, &content, err) != OW_OK)
        return err->code;
    struct ow_hex key = ow_key_of(&operation->identity, intent->steps->name);
    const struct ow_values values = {.identity = &operation->identity,
                                     .created_at = operation->facts.created_at,
                                     .key = key.text,
                                     .content = content,
                                     .item = item};
    if (intent->answer)
        (void)ow_template_render(intent->answer, &values, &body, &(struct ow_error){0});
    if (body) {
        char *status = ow_format("%d", intent->answer_status);
        ow_message_add(out, status, "");
        ow_message_add(out, "Content-Type", "application/json");
        ow_message_end_head(out);
        ow_text_add_json(out, body);
        free(status);
    }
    json_decref(body);
    json_decref(content);
    return OW_OK;
}
