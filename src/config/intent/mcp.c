#include "config/intent/mcp.h"

#include "config/intent/auth.h"
#include "config/intent/http.h"
#include "config/setting/read.h"

static void refuse_key(struct ow_loader *loader, const struct ow_setting *block, const char *key,
                       const char *partner)
{
    const struct ow_setting *setting = ow_setting_get(block, key);
    if (setting && !ow_setting_get(block, partner))
        ow_refuse(loader, setting->origin, "this goes only with \"%s\"", partner);
}

void ow_read_mcp(struct ow_scope *scope, const struct ow_setting *block,
                 struct ow_template *request)
{
    struct ow_loader *loader = scope->loader;
    if (!ow_read_one_of(loader, block, OW_WORDS("argv", "url")) && !scope->has_own_server)
        ow_refuse(loader, block->origin,
                  "this needs the server: \"argv\" to start it, or its \"url\"");
    refuse_key(loader, block, "env", "argv");
    refuse_key(loader, block, "headers", "url");
    refuse_key(loader, block, "auth", "url");

    const struct ow_setting *url = ow_setting_get(block, "url");
    ow_template_add(request, "url", ow_compile_text(scope, url, OW_PLACE_URL));
    ow_check_url(loader, url);
    ow_template_add(request, "headers", ow_read_headers(scope, ow_setting_get(block, "headers")));
    ow_template_add(request, "auth", ow_read_auth(scope, block));

    const char *tool = ow_read_text(loader, ow_require(loader, block, "tool"), "");
    ow_template_add(request, "tool", ow_template_fixed(scope, tool, false));
    ow_template_add(request, "arguments",
                    ow_compile_json(scope, ow_setting_get(block, "arguments"), OW_PLACE_JSON));
    if (ow_read_word(loader, ow_setting_get(block, "answer"), OW_WORDS("json", "text"), 0) == 1)
        ow_template_add(request, "answer", ow_template_fixed(scope, "text", false));
}
