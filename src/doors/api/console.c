#include "doors/api/console.h"

#include <openssl/sha.h>
#include <string.h>

#include "article/preview/page.h"
#include "base/asset.h"
#include "base/base64.h"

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

/* With no Trusted Types policy allowed, no script can turn text into markup. An article's frame
 * inherits the policy, which therefore allows its style sheet and the pictures inside it. */
void ow_confine_browser(struct ow_exchange *exchange)
{
    unsigned char digest[SHA256_DIGEST_LENGTH];
    char *style = ow_preview_style();
    SHA256((const unsigned char *)style, strlen(style), digest);
    free(style);
    struct ow_text policy = {0};
    ow_text_add(&policy, "default-src 'none'; script-src 'self'; style-src 'self' 'sha256-");
    ow_text_add_base64(&policy, digest, sizeof digest);
    ow_text_add(&policy, "'; img-src 'self' data:; connect-src 'self'; frame-src blob:; "
                         "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
                         "require-trusted-types-for 'script'; trusted-types 'none'");
    ow_exchange_add_header(exchange, "Content-Security-Policy", policy.bytes);
    ow_text_free(&policy);
    ow_exchange_add_header(exchange, "X-Frame-Options", "DENY");
    ow_exchange_add_header(exchange, "Cross-Origin-Resource-Policy", "same-origin");
    ow_exchange_add_header(exchange, "Referrer-Policy", "same-origin");
}
