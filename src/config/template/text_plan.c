#include "config/template/text_plan.h"

#include <string.h>

#include "base/url.h"
#include "config/credentials.h"
#include "config/template/placeholder_plan.h"

static bool is_secret(const struct ow_piece *piece, bool is_credential)
{
    return piece->kind == OW_PIECE_SECRET ||
           (is_credential && (piece->kind == OW_PIECE_GIVEN || piece->kind == OW_PIECE_NAME));
}

/* Returns the text with a mark for each placeholder, and without credentials. */
static const char *take_credentials(struct ow_loader *loader, const struct ow_setting *setting,
                                    bool is_credential, bool is_for_plan)
{
    struct ow_text whole = {0};
    struct ow_text open = {0};
    for (const struct ow_piece *piece = setting->pieces; piece; piece = piece->next) {
        const char *text = piece->kind == OW_PIECE_PLACEHOLDER ? OW_VALUE_MARK : piece->text;
        ow_text_add(&whole, text);
        if (piece->kind == OW_PIECE_PROGRAM)
            ow_text_add(&open, "{{onceward.program}}");
        else if (is_secret(piece, is_credential))
            ow_secrets_add(loader->secrets, text);
        else if (!is_for_plan || piece->kind != OW_PIECE_NAME)
            ow_text_add(&open, text);
    }
    free(ow_public_url(ow_text_string(&whole), loader->secrets));
    char *rest = is_for_plan ? ow_without_url_credentials(ow_text_string(&open), NULL)
                             : ow_public_url(ow_text_string(&open), NULL);
    ow_text_free(&open);
    ow_text_free(&whole);
    return ow_keep(loader->memory, rest);
}

const char *ow_public_text(struct ow_loader *loader, const struct ow_setting *setting)
{
    return take_credentials(loader, setting, false, false);
}

const char *ow_planned_text(struct ow_loader *loader, const struct ow_setting *setting)
{
    return take_credentials(loader, setting, false, true);
}

/* A whole URL may be a secret, but another host is another plan. */
static void add_secret_origins(json_t *plan, const struct ow_setting *setting)
{
    for (const struct ow_piece *piece = setting->pieces; piece; piece = piece->next) {
        if (piece->kind != OW_PIECE_SECRET || !ow_is_web_address(piece->text))
            continue;
        char *url = ow_url_origin(piece->text);
        json_array_append_new(plan, json_string_nocheck(url));
        free(url);
    }
}

const json_t *ow_text_plan(struct ow_loader *loader, const struct ow_setting *setting,
                           const struct ow_template *compiled, bool is_credential)
{
    const char *rest = take_credentials(loader, setting, is_credential, true);
    if (is_credential && !ow_setting_has(setting, OW_PIECE_PLACEHOLDER)) {
        const char *text = ow_setting_text(loader, setting);
        const char *space = strchr(text, ' ');
        ow_secrets_add(loader->secrets, text);
        if (space && compiled->place == OW_PLACE_HEADER) /* As in "Bearer TOKEN". */
            ow_secrets_add(loader->secrets, space + strspn(space, " "));
        return NULL;
    }
    json_t *plan = ow_keep_json(loader->memory, json_array());
    json_array_append_new(plan, json_string_nocheck(rest));
    add_secret_origins(plan, setting);
    for (size_t i = 0; i < compiled->part_count; i++) {
        const struct ow_placeholder *placeholder = &compiled->parts[i].placeholder;
        if (placeholder->value.name)
            json_array_append_new(
                plan, ow_placeholder_plan(placeholder, compiled->place == OW_PLACE_TRUTH));
    }
    return plan;
}
