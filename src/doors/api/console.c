#include "doors/api/console.h"

#include "base/asset.h"

extern const struct ow_asset ow_doors_assets[];

static const struct {
    const char *ending;
    const char *type;
} types[] = {
    {".html", "text/html; charset=utf-8"},
    {".css", "text/css; charset=utf-8"},
    {".js", "text/javascript; charset=utf-8"},
    {".svg", "image/svg+xml"},
};

static void answer_with_file(struct ow_exchange *exchange, const char *name)
{
    char *path = ow_format("console/%s", name);
    const struct ow_asset *file = ow_asset_find(ow_doors_assets, path);
    free(path);
    for (size_t i = 0; file && i < OW_COUNT(types); i++) {
        if (ow_ends_with(name, types[i].ending)) {
            ow_exchange_answer(exchange, OW_HTTP_OK, types[i].type, file->text, file->length);
            return;
        }
    }
    struct ow_error err;
    ow_fail(&err, OW_NOT_FOUND, "the console has no such file; it starts at /");
    ow_exchange_refuse(exchange, &err);
}

void ow_api_console_page(const struct ow_api_request *request)
{
    answer_with_file(request->exchange, "index.html");
}

void ow_api_console_file(const struct ow_api_request *request)
{
    answer_with_file(request->exchange, request->input.id);
}

/* With no Trusted Types policy allowed, no script can turn text into markup. */
void ow_confine_browser(struct ow_exchange *exchange)
{
    ow_exchange_add_header(exchange, "Content-Security-Policy",
                           "default-src 'none'; script-src 'self'; style-src 'self'; "
                           "img-src 'self'; connect-src 'self'; base-uri 'none'; "
                           "form-action 'none'; frame-ancestors 'none'; "
                           "require-trusted-types-for 'script'; trusted-types 'none'");
    ow_exchange_add_header(exchange, "X-Frame-Options", "DENY");
    ow_exchange_add_header(exchange, "Cross-Origin-Resource-Policy", "same-origin");
    ow_exchange_add_header(exchange, "Referrer-Policy", "same-origin");
}
