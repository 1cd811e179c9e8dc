#include "doors/cli/command.h"

#include "article/task.h"
#include "base/words.h"
#include "doors/cli/commands/commands.h"
#include "drill/worker.h"

#define WITH(name) OW_OPTION_BIT(OW_OPTION_##name)
#define ON_THE_LEDGER (WITH(CONFIG) | WITH(LEDGER) | WITH(JSON))
#define ASKS (ON_THE_LEDGER | WITH(SERVER) | WITH(CA_FILE))
#define DRIVES (ASKS | WITH(CALLER) | WITH(WAIT))
#define SUBMITS (DRIVES | WITH(VERSION) | WITH(DISTINCT_FROM))
#define ABOUT(name) [OW_OPTION_##name]
#define SUBMITS_AS ABOUT(CALLER) = "the caller to submit as (default: local)"
#define FILTERS \
    ABOUT(SUBJECT) = "only those with this subject, such as a slug", \
    ABOUT(CALLER) = "only those of this caller"
#define OPERANDS(text, least, most) \
    .operands = (text), .operands_min = (least), .operands_max = (most)

const struct ow_command ow_commands[] = {
    {
        .group = "Act",
        .name = "publish",
        OPERANDS("FILE...", 1, SIZE_MAX),
        .summary = "Publish Markdown articles, and check that readers get all of them",
        .description = "Running it again is safe. With the same text it returns the outcome, or "
                       "goes on where it stopped. With changed text and no --id, it publishes a "
                       "new version. With no configuration, it publishes to a local site. "
                       "A folder stands for the articles in it.",
        .examples = {"publish post.md --to blog --slug timeouts", "publish posts/ --dry-run",
                     "publish posts/ --to blog --to devto --canonical"},
        .takes = SUBMITS | WITH(TO) | WITH(ID) | WITH(SLUG) | WITH(TITLE) | WITH(CANONICAL) |
                 WITH(DRY_RUN) | WITH(PREVIEW),
        .option_help = {SUBMITS_AS},
        .run = ow_run_publish,
    },
    {
        .name = "unpublish",
        OPERANDS("SLUG", 1, 1),
        .summary = "Take an article down, and check that readers no longer get it",
        .description = "It also takes back a scheduled one. To bring it back, publish it again.",
        .examples = {"unpublish ferry", "unpublish ferry --to blog"},
        .takes = DRIVES | WITH(TO) | WITH(ID) | WITH(DISTINCT_FROM),
        .option_help = {SUBMITS_AS, ABOUT(TO) = "where it is, if there are several places"},
        .run = ow_run_revision,
    },
    {
        .name = "rename",
        OPERANDS("OLD NEW", 2, 2),
        .summary = "Give an article a new slug, and check that readers get it there",
        .description = "It stays the same post, with the text that was last published.",
        .examples = {"rename ferry night-ferry"},
        .takes = DRIVES | WITH(TO) | WITH(ID) | WITH(DISTINCT_FROM),
        .option_help = {SUBMITS_AS, ABOUT(TO) = "where it is, if there are several places"},
        .run = ow_run_revision,
    },
    {
        .name = "send",
        OPERANDS("DESTINATION[.INTENT]", 1, 1),
        .summary = "Carry out any configured action under an id",
        .description =
            "Running it again with the same id is safe; that id with other content is refused.",
        .examples = {"send tracker --id disk-full --content '{\"title\": \"Disk is full\"}'",
                     "send cloud.run_instance --id web-3 --subject web-3 --content @web.json"},
        .needs = WITH(ID) | WITH(CONTENT),
        .takes = SUBMITS | WITH(SUBJECT),
        .option_help = {SUBMITS_AS},
        .run = ow_run_send,
    },
    {
        .name = "run",
        OPERANDS("-- COMMAND...", 1, SIZE_MAX),
        .summary = "Run a command under an id, and never again on a guess",
        .description = "Its output and exit status pass through, and a repeat replays them. After "
                       "a kill or a time-out, a repeat is refused until the outcome is known.",
        .examples =
            {"run --id nightly-2026-03-04 -- ./send-invoices",
             "run --id tag-v7 --check 'git ls-remote --exit-code origin v7' -- git push origin v7"},
        .needs = WITH(ID),
        .takes = WITH(CONFIG) | WITH(LEDGER) | WITH(TIMEOUT) | WITH(CHECK) |
                 WITH(ABSENCE_IS_PROOF_AFTER) | WITH(NOT_APPLIED) | WITH(DISTINCT_FROM),
        .option_help = {ABOUT(TIMEOUT) =
                            "when to end it, with its outcome unknown (default: never)",
                        ABOUT(NOT_APPLIED) = "an exit status that proves that nothing was done"},
        .run = ow_run_run,
    },
    {
        .group = "Find out",
        .name = "status",
        OPERANDS("ID", 1, 1),
        .summary = "Show what is known of an operation",
        .description = "It reads the ledger and contacts no destination. The exit status follows "
                       "the state.",
        .examples = {"status release-7", "status release-7 --evidence"},
        .takes = ASKS | WITH(CALLER) | WITH(EVIDENCE),
        .run = ow_run_status,
    },
    {
        .name = "list",
        .summary = "List operations, newest first",
        .description = "Those that wait for a person are marked with \"!\".",
        .examples = {"list", "list --state unknown", "list --destination blog --limit 5 --json"},
        .takes = ASKS | WITH(CALLER) | WITH(STATE) | WITH(DESTINATION) | WITH(SUBJECT) |
                 WITH(LIMIT) | WITH(AFTER) | WITH(CHANGED_AFTER),
        .option_help = {FILTERS},
        .run = ow_run_list,
    },
    {
        .name = "export",
        .summary = "Print the evidence of operations, as JSON lines",
        .description =
            "Each line is one entry, with its operation's identity. The newest operation "
            "comes first, and its entries are in order. Content is left out.",
        .examples = {"export --since 7d", "export --destination blog --state denied"},
        .takes =
            ASKS | WITH(CALLER) | WITH(STATE) | WITH(DESTINATION) | WITH(SUBJECT) | WITH(SINCE),
        .option_help = {FILTERS, ABOUT(JSON) = "report an error as JSON too"},
        .run = ow_run_export,
    },
    {
        .name = "recheck",
        OPERANDS("ID", 1, 1),
        .summary = "Run the checks of a complete operation again",
        .description = "Nothing is sent, and the state stays. It exits with 6 if a check fails.",
        .examples = {"recheck release-7"},
        .takes = DRIVES,
        .run = ow_run_action,
    },
    {
        .name = "audit",
        .summary = "Check every article again, and list what readers no longer get",
        .description = "Nothing is sent. An unpublished article must still be gone. It exits with "
                       "6 if anything is lost.",
        .examples = {"audit", "audit --to blog"},
        .takes = ASKS | WITH(TO),
        .option_help = {ABOUT(TO) = "only the articles of this destination"},
        .run = ow_run_audit,
    },
    {
        .name = "verify",
        OPERANDS("FILE", 1, 1),
        .summary = "Check that any public page shows the whole of an article",
        .description = "It looks once, as an anonymous reader, and needs no configuration. The "
                       "checks are status, body, title, canonical and listing. It exits with 6 "
                       "unless all pass.",
        .examples = {"verify post.md --url https://blog.example/timeouts/",
                     "verify post.md --url https://blog.example/t/ --ignore ad --skip canonical"},
        .needs = WITH(URL),
        .takes = WITH(TITLE) | WITH(LISTING) | WITH(PREVIOUS) | WITH(IGNORE) | WITH(SKIP) |
                 WITH(CA_FILE) | WITH(JSON),
        .run = ow_run_verify,
    },
    {
        .group = "Approve",
        .name = "review",
        OPERANDS("ID", 1, 1),
        .summary = "Show what would be sent, its version, and what has changed",
        .description = "It shows the whole content, each route's request, and the difference from "
                       "the last published version. It changes nothing.",
        .examples = {"review post-7 --caller assistant", "review post-7 --json"},
        .takes = ASKS | WITH(CALLER),
        .run = ow_run_review,
    },
    {
        .name = "approve",
        OPERANDS("ID", 1, 1),
        .summary = "Allow the version that you reviewed to be sent",
        .description = "The approval holds for this id, destination, subject, version and plan, "
                       "until it expires. The operation then goes on.",
        .examples = {"approve post-7 --caller assistant --version sha256:..."},
        .needs = WITH(VERSION),
        .takes = DRIVES | WITH(NOTE) | WITH(REVISION),
        .option_help = {ABOUT(NOTE) = "a remark, for the evidence"},
        .run = ow_run_action,
    },
    {
        .name = "reject",
        OPERANDS("ID", 1, 1),
        .summary = "Refuse an operation that needs approval",
        .description = "It ends as denied, so the exit status is 4. Its caller sees the note.",
        .examples = {"reject post-7 --caller assistant --note 'the price is wrong'"},
        .takes = DRIVES | WITH(NOTE),
        .option_help = {ABOUT(NOTE) = "the reason"},
        .run = ow_run_action,
    },
    {
        .group = "Go on, or stop",
        .name = "resume",
        OPERANDS("ID", 1, 1),
        .summary = "Go on with an open operation",
        .description = "It looks first where there is doubt, and sends only what is safe to send.",
        .examples = {"resume release-7", "resume release-7 --wait 10m"},
        .takes = DRIVES,
        .run = ow_run_action,
    },
    {
        .name = "cancel",
        OPERANDS("ID", 1, 1),
        .summary = "End an open operation, without undoing anything",
        .description = "One that is in_flight or unknown cannot be cancelled. The exit status is "
                       "5, as for any ended operation.",
        .examples = {"cancel release-7"},
        .takes = DRIVES,
        .run = ow_run_action,
    },
    {
        .name = "retry",
        OPERANDS("[ID]", 0, 1),
        .summary = "Reopen a failed or denied operation, or accept a changed plan",
        .description = "Use it once the cause is mended. It never lifts doubt or a hold. --denied "
                       "leaves out what an approver rejected, and what was asked for again since.",
        .examples = {"retry release-7", "retry --denied tracker"},
        .takes = DRIVES | WITH(DENIED),
        .run = ow_run_retry,
    },
    {
        .name = "resolve",
        OPERANDS("ID applied|not_applied|abandon", 2, 2),
        .summary = "Settle an unknown outcome with what you saw at the destination",
        .description = "After applied it goes on with the next step. After not_applied the step "
                       "is sent again, so be sure. After abandon it ends, still unknown.",
        .examples = {"resolve t-1 applied --attempt 1 --note 'ticket 42' --result '{\"id\": 42}'",
                     "resolve t-1 not_applied --attempt 1 --note 'not in the access log'"},
        .needs = WITH(ATTEMPT) | WITH(NOTE),
        .takes = DRIVES | WITH(RESULT) | WITH(UNCHECKED),
        .run = ow_run_resolve,
    },
    {
        .name = "correct",
        OPERANDS("ID", 1, 1),
        .summary = "Mend a result that was mistyped in resolve",
        .description =
            "Its subject's later operations use the new one. The step is not sent again.",
        .examples = {"correct t-1 --result '{\"id\": 24}'"},
        .needs = WITH(RESULT),
        .takes = DRIVES | WITH(NOTE) | WITH(UNCHECKED),
        .run = ow_run_correct,
    },
    {
        .name = "acknowledge",
        OPERANDS("ID", 1, 1),
        .summary = "Record that an operation's duplicates are dealt with",
        .description = "They stay in its record, but no longer need an operator. Nothing is "
                       "deleted at the destination.",
        .examples = {"acknowledge t-1 --note 'closed ticket 43'"},
        .takes = DRIVES | WITH(NOTE),
        .run = ow_run_action,
    },
    {
        .name = "adopt",
        OPERANDS("DESTINATION[.INTENT] [SUBJECT]", 1, 2),
        .summary = "Record a subject, or a whole blog, that was made without onceward",
        .description = "The result is that of the step which would have created it. Later "
                       "operations skip that step, and so update the subject. With --from, it "
                       "finds each article's post, shows what differs, and asks.",
        .examples = {"adopt blog --from posts/", "adopt blog timeouts --result '{\"id\": 12}'"},
        .takes = ASKS | WITH(RESULT) | WITH(FROM) | WITH(YES),
        .run = ow_run_takeover,
    },
    {
        .name = "release",
        OPERANDS("DESTINATION[.INTENT] SUBJECT", 2, 2),
        .summary = "Record that a subject is gone",
        .description = "It ends the holds of operations that are no longer open, so that the "
                       "subject can be made anew. Nothing is deleted at the destination.",
        .examples = {"release cloud.run_instance web-3"},
        .takes = ASKS,
        .run = ow_run_release,
    },
    {
        .group = "Keep the ledger",
        .name = "backup",
        OPERANDS("FILE", 1, 1),
        .summary = "Copy the ledger to a new file, also while it is in use",
        .description = "The file is the same for SQLite and PostgreSQL, and only you can read it.",
        .examples = {"backup backups/monday.db"},
        .takes = ON_THE_LEDGER,
        .run = ow_run_backup,
    },
    {
        .name = "restore",
        OPERANDS("[FILE]", 0, 1),
        .summary = "Fill an empty ledger from a backup",
        .description =
            "What was open in the backup may have been sent since, so it becomes unknown "
            "until it is looked up or resolved. What came after the backup is not known "
            "at all, so nothing new is sent until you have looked at the destinations and said "
            "--confirm.",
        .examples = {"restore backups/monday.db", "restore --confirm", "restore --in-place"},
        .takes = ON_THE_LEDGER | WITH(IN_PLACE) | WITH(CONFIRM) | WITH(EMPTY),
        .run = ow_run_restore,
    },
    {
        .name = "move",
        OPERANDS("FILE", 1, 1),
        .summary = "Move a ledger from its file to PostgreSQL",
        .description = "Stop whatever uses FILE, and set `ledger` to an empty database. Afterwards "
                       "the file refuses to be used, so that no two ledgers share their ids.",
        .examples = {"move onceward.db --ledger postgresql://db.example/onceward"},
        .takes = ON_THE_LEDGER,
        .run = ow_run_move,
    },
    {
        .name = "prune",
        .summary = "Drop the content and evidence of finished operations",
        .description = "Their ids, outcomes and holds are kept, so none is ever new again.",
        .examples = {"prune", "prune --older-than 7d"},
        .takes = ON_THE_LEDGER | WITH(OLDER_THAN),
        .run = ow_run_prune,
    },
    {
        .group = "Set up",
        .name = "demo",
        OPERANDS("[FILE]", 0, 1),
        .summary = "Watch a lost answer make two posts, and then only one",
        .description = "It runs on loopback in a temporary folder, with your article or its own.",
        .examples = {"demo", "demo post.md", "demo --console"},
        .takes = WITH(CONSOLE) | WITH(LISTEN) | WITH(JSON),
        .option_help = {ABOUT(LISTEN) = "the HOST:PORT of that console (default: any free port)"},
        .run = ow_run_demo,
    },
    {
        .name = "init",
        .summary = "Write a short, working onceward.yaml",
        .description = "It never overwrites a file.",
        .examples = {"init", "init --config staging/onceward.yaml"},
        .takes = WITH(CONFIG) | WITH(JSON),
        .option_help = {ABOUT(CONFIG) = "where to write it (default: ./onceward.yaml)"},
        .run = ow_run_init,
    },
    {
        .name = "login",
        OPERANDS("[DESTINATION]", 0, 1),
        .summary = "Log in to a destination that uses OAuth 2, with a browser",
        .description = "It prints a URL, and opens it if there is a browser. The tokens are kept "
                       "beside the ledger, so run it as the user that sends.",
        .examples = {"login tracker", "login tracker --wait 15m",
                     "login --url https://mcp.example/mcp"},
        .takes = ON_THE_LEDGER | WITH(WAIT) | WITH(URL) | WITH(CA_FILE),
        .option_help = {ABOUT(URL) = "an MCP server, for `wrap --url`",
                        ABOUT(WAIT) = "how long to wait for the browser (default: 5m)"},
        .run = ow_run_login,
    },
    {
        .name = "doctor",
        .summary = "Check the configuration, the ledger and every route",
        .description = "It connects to each route and lookup, tries the credentials where a recipe "
                       "has a read for that, and makes no effect. For each step it says what "
                       "happens after a lost answer.",
        .examples = {"doctor", "doctor --config staging/onceward.yaml --json"},
        .takes = ON_THE_LEDGER,
        .run = ow_run_doctor,
    },
    {
        .name = "drill",
        OPERANDS("DESTINATION[.INTENT]", 1, 1),
        .summary = "Break the way to a test service, and count the effects there",
        .description = "It makes real effects, so the destination needs `sandbox: true`. It loses "
                       "requests and answers, kills onceward, and tests each declared contract.",
        .examples = {"drill staging", "drill tickets.comment --content '{\"issue\": 12}'",
                     "drill staging --junit drill.xml --json"},
        .takes =
            WITH(CONFIG) | WITH(CONTENT) | WITH(SUBJECT) | WITH(WAIT) | WITH(JUNIT) | WITH(JSON),
        .option_help = {ABOUT(SUBJECT) = "one subject for all cases, instead of a new one for each",
                        ABOUT(CONTENT) = "the fields that must be real, as JSON, @FILE or @-",
                        ABOUT(WAIT) = "how long an effect may take to show (default: 60s)"},
        .run = ow_run_drill,
    },
    {
        .name = "serve",
        .summary = "Offer the API and the console, drive open operations and serve local sites",
        .description = "On SIGTERM or Ctrl-C it records the answers that are still out, and exits.",
        .examples = {"serve", "serve --listen 127.0.0.1:8080"},
        .takes = WITH(CONFIG) | WITH(LEDGER) | WITH(LISTEN) | WITH(ATTACHED),
        .option_help = {ABOUT(LISTEN) = "instead of the configuration's listen, or 127.0.0.1:7411"},
        .run = ow_run_serve,
    },
    {
        .name = "protect",
        OPERANDS("[FILE...]", 0, SIZE_MAX),
        .summary = "Wrap every MCP server of Claude, Cursor and VS Code",
        .description = "It finds your settings and those of this folder, shows what it would "
                       "change, and asks. It keeps a copy of each file, and its comments.",
        .examples = {"protect", "protect .mcp.json --yes", "protect --undo"},
        .takes = WITH(UNDO) | WITH(YES) | WITH(JSON),
        .run = ow_run_protect,
    },
    {
        .name = "mcp",
        .summary = "Offer the configured actions to an assistant, as MCP tools",
        .description = "It speaks MCP on standard input and output, so a client starts it.",
        .examples = {"mcp --config /home/me/onceward.yaml", "mcp --caller assistant"},
        .takes = WITH(CONFIG) | WITH(LEDGER) | WITH(CALLER) | WITH(ANSWER_WITHIN),
        .option_help = {SUBMITS_AS},
        .run = ow_run_mcp,
    },
    {
        .name = "wrap",
        OPERANDS("-- COMMAND...", 0, SIZE_MAX),
        .summary = "Make the tool calls of any MCP server safe to retry",
        .description =
            "Put it before the server's command in your client's settings, or give --url "
            "instead. A retry gets the first call's result, or is held.",
        .examples = {"wrap -- npx -y @modelcontextprotocol/server-filesystem notes",
                     "wrap --name tracker --pass 'get_*' --strict -- ./tracker-server",
                     "wrap --url https://mcp.example/mcp --header 'X-Api-Key: ${KEY}'"},
        .takes = WITH(CONFIG) | WITH(LEDGER) | WITH(NAME) | WITH(TIMEOUT) | WITH(ANSWER_WITHIN) |
                 WITH(HOLD_WINDOW) | WITH(REPEAT_WINDOW) | WITH(PASS) | WITH(GUARD) | WITH(STRICT) |
                 WITH(URL) | WITH(HEADER) | WITH(CA_FILE) | WITH(CALLER),
        .option_help = {ABOUT(NAME) =
                            "its name in the ledger (default: from COMMAND), or in `servers`",
                        ABOUT(URL) = "a Streamable HTTP server, in place of COMMAND",
                        ABOUT(CALLER) = "act as this one of `callers` (default: local)",
                        ABOUT(TIMEOUT) = "when an unanswered call becomes unknown (default: 10m)"},
        .run = ow_run_wrap,
    },
    {
        .name = "proxy",
        .summary = "Give any HTTP service an enforced Idempotency-Key",
        .description = "A write with a key is recorded and sent once, and its repeats get the same "
                       "answer. Everything else passes through.",
        .examples = {"proxy --upstream http://127.0.0.1:3000 --listen 127.0.0.1:8080",
                     "proxy --upstream https://api.example --listen '[::1]:8080' --require-key"},
        .needs = WITH(UPSTREAM) | WITH(LISTEN),
        .takes = WITH(CONFIG) | WITH(LEDGER) | WITH(NAME) | WITH(TIMEOUT) | WITH(REQUIRE_KEY) |
                 WITH(KEY_HEADER) | WITH(KEY_FIELD) | WITH(BY_CONTENT) | WITH(REPEAT_WINDOW) |
                 WITH(METRICS) | WITH(NOT_APPLIED) | WITH(CREDENTIAL_HEADER) |
                 WITH(CREDENTIAL_COOKIE) | WITH(SCOPE_HEADER) | WITH(CA_FILE),
        .option_help = {ABOUT(CA_FILE) = "the authorities to trust for the upstream, in PEM",
                        ABOUT(REPEAT_WINDOW) = "how long it is known so (default: 10m)"},
        .run = ow_run_proxy,
    },
    {
        .name = "render",
        .summary = "Build a small blog from a folder of articles",
        .description =
            "The site recipe runs this as its build step. It fails if a file is left out.",
        .examples = {"render --content content --public public --url https://blog.example"},
        .needs = WITH(CONTENT) | WITH(PUBLIC) | WITH(URL),
        .takes = WITH(SLUG) | WITH(JSON),
        .option_help = {ABOUT(SLUG) = "fail only if this article is left out",
                        ABOUT(URL) = "where readers find the pages",
                        ABOUT(CONTENT) = "the folder of Markdown files"},
        .run = ow_run_render,
    },
    {
        .name = "help",
        OPERANDS("[COMMAND]", 0, 1),
        .summary = "Show a command's options and examples",
        .description = "With no command, it lists them all.",
        .examples = {"help", "help publish"},
        .run = ow_run_help,
    },
    {
        .name = "version",
        .description = "Prints the version of onceward.",
        .examples = {"--version"},
        .run = ow_run_version,
    },
    {
        .name = OW_TASK_COMMAND,
        .description = "Onceward runs this itself, to parse articles and pages in a child process.",
        .run = ow_run_task,
    },
    {
        .name = OW_DRILL_WORKER_COMMAND,
        .description = "A drill runs this itself, as the onceward that it tests and kills.",
        .run = ow_run_drill_worker,
    },
    {.name = NULL},
};

const struct ow_command *ow_command_named(const char *name)
{
    for (const struct ow_command *command = ow_commands; command->name; command++)
        if (ow_same(command->name, name))
            return command;
    return NULL;
}

enum ow_code ow_command_find(const char *name, const struct ow_command **out, struct ow_error *err)
{
    *out = ow_command_named(name);
    if (*out)
        return OW_OK;
    const char *names[OW_COUNT(ow_commands)] = {0};
    size_t count = 0;
    for (const struct ow_command *command = ow_commands; command->name; command++)
        if (command->summary)
            names[count++] = command->name;
    struct ow_text suggestion = {0};
    ow_text_add_suggestion(&suggestion, names, name);
    ow_fail(err, OW_INVALID, "\"%.60s\" is no command; %s", name, suggestion.bytes);
    ow_text_free(&suggestion);
    return OW_INVALID;
}

bool ow_command_uses(const struct ow_command *command, enum ow_option option)
{
    return (command->needs | command->takes) & OW_OPTION_BIT(option);
}

bool ow_command_runs_program(const struct ow_command *command)
{
    return command->operands && ow_starts_with(command->operands, "-- ");
}

const char *ow_command_option_help(const struct ow_command *command, enum ow_option option)
{
    return command->option_help[option] ? command->option_help[option] : ow_options[option].help;
}

void ow_text_add_usage(struct ow_text *text, const struct ow_command *command)
{
    ow_text_printf(text, "onceward %s", command->name);
    if (command->operands && !ow_command_runs_program(command))
        ow_text_printf(text, " %s", command->operands);
    for (enum ow_option option = 0; option < OW_OPTION_COUNT; option++)
        if (command->needs & OW_OPTION_BIT(option))
            ow_text_printf(text, " %s %s", ow_options[option].name, ow_options[option].value);
    ow_text_add(text, command->takes ? " [OPTIONS]" : "");
    if (ow_command_runs_program(command))
        ow_text_printf(text, " %s", command->operands);
}
