#include "config/intent/call.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/words.h"
#include "config/intent/git.h"
#include "config/intent/http.h"
#include "config/intent/mail.h"
#include "config/intent/mcp.h"
#include "config/intent/verdicts.h"
#include "config/setting/read.h"

void ow_add_field(struct ow_scope *scope, struct ow_template *request,
                  const struct ow_setting *field, ow_compile *compile, enum ow_place place)
{
    if (field)
        ow_template_add(request, field->key, compile(scope, field, place));
}

static void read_exec(struct ow_scope *scope, const struct ow_setting *block,
                      enum ow_call_purpose purpose, struct ow_template *request)
{
    struct ow_loader *loader = scope->loader;
    const struct ow_setting *argv = ow_require(loader, block, "argv");
    const struct ow_setting *env = ow_setting_get(block, "env");
    (void)purpose;
    if (argv && argv->count == 0)
        ow_refuse(loader, argv->origin,
                  "expected a list of the program and its arguments, such as [make, deploy]");
    for (const struct ow_setting *entry = ow_read_first(loader, env, OW_NODE_MAP); entry;
         entry = entry->next)
        if (!*entry->key || strchr(entry->key, '='))
            ow_refuse(loader, entry->origin, "this cannot be the name of an environment variable");
    ow_add_field(scope, request, argv, ow_compile_texts, OW_PLACE_WORD);
    ow_add_field(scope, request, env, ow_compile_named_texts, OW_PLACE_WORD);
    ow_add_field(scope, request, ow_setting_get(block, "stdin"), ow_compile_text, OW_PLACE_BODY);
}

static void read_mcp(struct ow_scope *scope, const struct ow_setting *block,
                     enum ow_call_purpose purpose, struct ow_template *request)
{
    if (ow_setting_get(block, "argv"))
        read_exec(scope, block, purpose, request);
    ow_read_mcp(scope, block, request);
}

void ow_read_text_or_removal(struct ow_scope *scope, const struct ow_setting *block,
                             struct ow_template *request)
{
    struct ow_loader *loader = scope->loader;
    if (ow_read_flag(loader, ow_setting_get(block, "removes"), false)) {
        ow_read_one_of(loader, block, OW_WORDS("removes", "text", "files", "former"));
        ow_template_add(request, "removes", ow_template_fixed(scope, "yes", false));
        return;
    }
    ow_add_field(scope, request, ow_require(loader, block, "text"), ow_compile_text, OW_PLACE_BODY);
    ow_add_field(scope, request, ow_setting_get(block, "former"), ow_compile_text, OW_PLACE_PATH);
}

static void read_file(struct ow_scope *scope, const struct ow_setting *block,
                      enum ow_call_purpose purpose, struct ow_template *request)
{
    struct ow_loader *loader = scope->loader;
    if (purpose == OW_CALL_ASKS)
        ow_refuse(loader, block->origin, "\"file\" only writes; look with \"http\" or \"exec\"");
    ow_add_field(scope, request, ow_require(loader, block, "path"), ow_compile_text, OW_PLACE_PATH);
    ow_read_text_or_removal(scope, block, request);
    if (ow_setting_get(block, "files"))
        ow_require(loader, block, "folder");
    else if (!ow_setting_get(block, "removes"))
        return;
    ow_add_field(scope, request, ow_setting_get(block, "files"), ow_compile_json, OW_PLACE_JSON);
    ow_add_field(scope, request, ow_setting_get(block, "folder"), ow_compile_text, OW_PLACE_PATH);
}

static const struct transport {
    const char *const *keys;
    void (*read)(struct ow_scope *scope, const struct ow_setting *block,
                 enum ow_call_purpose purpose, struct ow_template *request);
    struct ow_status_range statuses;
    bool has_body;
} transports[] = {
    [OW_TRANSPORT_HTTP] = {OW_WORDS("method", "url", "headers", "auth", "json", "form", "body",
                                    "file", "multipart", "follow", "signature", "ca_file",
                                    "client_cert", "client_key"),
                           ow_read_http,
                           {100, 599},
                           true},
    [OW_TRANSPORT_EXEC] = {OW_WORDS("argv", "env", "stdin"), read_exec, {0, 255}, true},
    [OW_TRANSPORT_MCP] = {OW_WORDS("argv", "env", "url", "headers", "auth", "ca_file", "tool",
                                   "arguments", "answer"),
                          read_mcp,
                          {0, 599},
                          true},
    [OW_TRANSPORT_FILE] = {OW_WORDS("path", "text", "files", "folder", "removes", "former"),
                           read_file,
                           {0, 0},
                           false},
    [OW_TRANSPORT_GIT] = {OW_WORDS("remote", "branch", "path", "text", "message", "author",
                                   "replaces", "absent", "unique", "bundle", "files", "check",
                                   "removes", "former", "ca_file"),
                          ow_read_git,
                          {0, 0},
                          true},
    [OW_TRANSPORT_SMTP] = {OW_WORDS("url", "user", "password", "from", "to", "cc", "bcc",
                                    "reply_to", "subject", "text", "message_id", "ca_file"),
                           ow_read_smtp,
                           {200, 599},
                           false},
    [OW_TRANSPORT_IMAP] = {OW_WORDS("url", "user", "password", "search", "ca_file"),
                           ow_read_imap,
                           {0, 0},
                           true},
};

struct ow_status_range ow_transport_statuses(enum ow_transport transport)
{
    return transports[transport].statuses;
}

bool ow_transport_has_body(enum ow_transport transport)
{
    return transports[transport].has_body;
}

const char *ow_read_file_name(struct ow_loader *loader, const struct ow_setting *setting,
                              const char *fallback)
{
    const char *path = ow_read_path(loader, setting);
    if (path && access(path, R_OK) != 0)
        ow_refuse(loader, setting->origin, "cannot read %s: %s", path, strerror(errno));
    return path ? path : fallback;
}

void ow_read_tls(const struct ow_scope *scope, const struct ow_setting *block, struct ow_call *call)
{
    struct ow_loader *loader = scope->loader;
    call->ca_file = ow_read_file_name(loader, ow_setting_get(block, "ca_file"), scope->ca_file);
    const struct ow_setting *cert = ow_setting_get(block, "client_cert");
    call->client_cert = ow_read_file_name(loader, cert, scope->client_cert);
    call->client_key = ow_read_file_name(loader, ow_setting_get(block, "client_key"),
                                         cert ? NULL : scope->client_key);
}

static void read_xml(struct ow_loader *loader, const struct ow_setting *setting,
                     struct ow_reading *reading)
{
    reading->is_xml = ow_read_keys(loader, setting, OW_WORDS("item"), NULL);
    reading->xml_item = ow_read_text(loader, ow_setting_get(setting, "item"), NULL);
}

struct ow_call ow_read_call(struct ow_scope *scope, const struct ow_setting *holder,
                            const char *const *keys, enum ow_call_purpose purpose)
{
    struct ow_loader *loader = scope->loader;
    struct ow_call call = {.folder = loader->folder};
    if (!ow_read_keys(loader, holder, keys, ow_transport_names))
        return call;
    const struct ow_setting *block = ow_read_one_of(loader, holder, ow_transport_names);
    if (!block) {
        ow_refuse(loader, holder->origin, "this needs a transport, such as \"http\" or \"exec\"");
        return call;
    }
    call.transport = (enum ow_transport)ow_word_index(ow_transport_names, block->key);
    struct ow_template *request = ow_template_new(scope, OW_TEMPLATE_MAP);
    if (ow_read_keys(loader, block, transports[call.transport].keys, NULL))
        transports[call.transport].read(scope, block, purpose, request);
    call.request = request;
    read_xml(loader, ow_setting_get(holder, "xml"), &call.reading);
    ow_read_verdicts(scope, ow_setting_get(holder, "verdicts"), &call);
    ow_read_tls(scope, block, &call);
    if (call.client_key && !call.client_cert)
        ow_refuse(loader, block->origin, "there is a \"client_key\", but no \"client_cert\"");
    call.timeout_ms =
        ow_read_duration(loader, ow_setting_get(holder, "timeout"), OW_DEFAULT_TIMEOUT_MS);
    return call;
}
