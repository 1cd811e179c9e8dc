/* `onceward protect` shows what it would change, and asks. */
#include "doors/protect/protect.h"

#include "base/json.h"
#include "doors/cli/commands/commands.h"
#include "doors/cli/show/problem.h"

static void show_server(const struct ow_terminal *out, const json_t *server)
{
    ow_print(out, OW_PLAIN, "  %s", ow_shown(server, "server"));
    if (ow_json_text(server, "project"))
        ow_print(out, OW_FAINT, " in %s", ow_shown(server, "project"));
    if (ow_json_text(server, "reason")) {
        ow_print_line(out, OW_FAINT, " is left alone: %s.", ow_shown(server, "reason"));
        return;
    }
    ow_print_break(out);
    ow_print_line(out, OW_BAD, "    - %s", ow_shown(server, "from"));
    ow_print_line(out, OW_GOOD, "    + %s", ow_shown(server, "to"));
    if (ow_json_text(server, "note"))
        ow_print_line(out, OW_FAINT, "    %s", ow_shown(server, "note"));
}

static void show_plan(const struct ow_terminal *out, const json_t *files)
{
    for (size_t i = 0; i < json_array_size(files); i++) {
        const json_t *file = json_array_get(files, i);
        const json_t *servers = json_object_get(file, "servers");
        if (ow_json_text(file, "error"))
            continue;
        ow_print(out, OW_STRONG, "%s", ow_shown(file, "path"));
        if (ow_json_text(file, "client"))
            ow_print(out, OW_FAINT, " (%s)", ow_shown(file, "client"));
        ow_print_line(out, OW_PLAIN, "%s", json_array_size(servers) > 0 ? "" : " has no servers.");
        for (size_t k = 0; k < json_array_size(servers); k++)
            show_server(out, json_array_get(servers, k));
        if (ow_json_text(file, "note"))
            ow_print_marked(out, OW_WARNING, ow_shown(file, "note"));
        ow_print_break(out);
    }
}

static void show_outcome(const struct ow_cli *cli, const json_t *files)
{
    bool has_written = false;
    for (size_t i = 0; i < json_array_size(files); i++) {
        const json_t *file = json_array_get(files, i);
        if (ow_json_text(file, "error")) {
            fflush(cli->out.file);
            ow_print(&cli->notes, OW_BAD, "error: ");
            ow_print_line(&cli->notes, OW_PLAIN, "%s", ow_shown(file, "error"));
        } else if (ow_json_text(file, "copy")) {
            has_written = true;
            ow_print_mark(&cli->out, OW_GOOD);
            ow_print_line(&cli->out, OW_PLAIN, "Changed %s", ow_shown(file, "path"));
            ow_print_line(&cli->out, OW_FAINT, "  The old one is %s", ow_shown(file, "copy"));
        }
    }
    if (has_written)
        ow_print_marked(&cli->out, OW_COMMAND,
                        cli->options[OW_OPTION_UNDO]
                            ? "Restart the clients."
                            : "Restart the clients. To go back, run this again with --undo.");
    else if (json_array_size(files) == 0)
        ow_print_line(&cli->out, OW_PLAIN,
                      "Found no MCP servers of Claude Desktop, Claude Code, Cursor or VS Code. "
                      "To name a file: onceward protect FILE");
    else
        ow_print_line(&cli->out, OW_PLAIN, "Nothing was changed.");
}

static bool is_agreed(const struct ow_cli *cli, size_t count)
{
    ow_print(&cli->out, OW_STRONG, "%s %zu server%s?",
             cli->options[OW_OPTION_UNDO] ? "Unwrap" : "Wrap", count, count == 1 ? "" : "s");
    return ow_terminal_agrees(&cli->out);
}

enum ow_exit ow_run_protect(struct ow_cli *cli)
{
    struct ow_protection *protection =
        ow_protection_plan(cli->operands, cli->program, cli->options[OW_OPTION_UNDO] != NULL);
    size_t count = ow_protection_count(protection);
    enum ow_code code = OW_OK;
    if (!cli->wants_json) {
        json_t *plan = ow_protection_report(protection, &code);
        show_plan(&cli->out, plan);
        json_decref(plan);
    }
    bool is_told = cli->options[OW_OPTION_YES] != NULL;
    bool can_ask = !cli->wants_json && ow_terminal_can_ask(&cli->out);
    if (count > 0 && (is_told || (can_ask && is_agreed(cli, count))))
        ow_protection_apply(protection);

    json_t *report = json_pack("{s:o}", "files", ow_protection_report(protection, &code));
    if (cli->wants_json) {
        ow_print_json(&cli->out, report);
    } else {
        show_outcome(cli, json_object_get(report, "files"));
        if (count > 0 && !is_told && !can_ask)
            ow_print_marked(&cli->out, OW_COMMAND, "To make these changes, add --yes.");
    }
    json_decref(report);
    ow_protection_free(protection);
    return code == OW_OK ? OW_EXIT_OK : ow_exit_of_code(code);
}
