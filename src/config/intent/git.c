#include "config/intent/git.h"

#include <string.h>

#include "base/json.h"
#include "base/mailbox.h"
#include "config/setting/read.h"

#define DEFAULT_AUTHOR "onceward <onceward@localhost>"

static const char *read_branch(struct ow_loader *loader, const struct ow_setting *setting)
{
    const char *branch = ow_read_text(loader, setting, "main");
    if (strpbrk(branch, " \t\r\n~^:?*[\\"))
        ow_refuse(loader, setting->origin, "this cannot be the name of a branch");
    return branch;
}

static const char *read_author(struct ow_loader *loader, const struct ow_setting *setting)
{
    const char *author = ow_read_text(loader, setting, DEFAULT_AUTHOR);
    json_t *mailboxes = ow_mailboxes_parse(author);
    const char *name = ow_json_text(json_array_get(mailboxes, 0), "name");
    if (json_array_size(mailboxes) != 1 || !*name || strpbrk(name, "<>"))
        ow_refuse(loader, setting->origin,
                  "expected a name and an address, such as Ann Lee <ann@example.org>");
    json_decref(mailboxes);
    return author;
}

static void read_commit(struct ow_scope *scope, const struct ow_setting *block,
                        struct ow_template *request)
{
    struct ow_loader *loader = scope->loader;
    const char *branch = read_branch(loader, ow_setting_get(block, "branch"));
    const char *author = read_author(loader, ow_setting_get(block, "author"));
    ow_template_add(request, "branch", ow_template_fixed(scope, branch, false));
    ow_template_add(request, "author", ow_template_fixed(scope, author, false));
    ow_read_text_or_removal(scope, block, request);
    ow_add_field(scope, request, ow_require(loader, block, "message"), ow_compile_text,
                 OW_PLACE_WORD);
    ow_add_field(scope, request, ow_setting_get(block, "replaces"), ow_compile_text, OW_PLACE_WORD);
    ow_add_field(scope, request, ow_setting_get(block, "absent"), ow_compile_texts, OW_PLACE_PATH);
    ow_add_field(scope, request, ow_setting_get(block, "unique"), ow_compile_named_texts,
                 OW_PLACE_HEADER);
    ow_add_field(scope, request, ow_setting_get(block, "check"), ow_compile_texts, OW_PLACE_WORD);
    ow_add_field(scope, request, ow_setting_get(block, "files"), ow_compile_json, OW_PLACE_JSON);
    if (ow_setting_get(block, "files"))
        ow_require(loader, block, "bundle");
}

void ow_read_git(struct ow_scope *scope, const struct ow_setting *block,
                 enum ow_call_purpose purpose, struct ow_template *request)
{
    struct ow_loader *loader = scope->loader;
    const struct ow_setting *remote = ow_require(loader, block, "remote");
    ow_read_text(loader, remote, NULL); /* Refuses a placeholder: a remote can name a program. */
    ow_add_field(scope, request, remote, ow_compile_text, OW_PLACE_WORD);
    ow_add_field(scope, request, ow_require(loader, block, "path"), ow_compile_text, OW_PLACE_PATH);
    ow_add_field(scope, request, ow_setting_get(block, "bundle"), ow_compile_text, OW_PLACE_PATH);
    if (purpose == OW_CALL_SENDS) {
        read_commit(scope, block, request);
        return;
    }
    const struct ow_setting *branch = ow_setting_get(block, "branch");
    ow_read_keys(loader, block, OW_WORDS("remote", "path", "bundle", "branch", "ca_file"), NULL);
    if (branch)
        ow_template_add(request, "branch",
                        ow_template_fixed(scope, read_branch(loader, branch), false));
}
