/* Several requests at once: to one engine in this process, or with --server to the HTTP API. */
#pragma once

#include "doors/cli/client/client.h"
#include "doors/cli/show/progress.h"

struct ow_line;

/* It takes the answer's body, and is never called before ow_line_ask() returns. */
typedef void ow_line_reply(void *context, struct ow_response answer);

/* It serves the folders of `destinations`, a list of names, and hears the signals to stop. `kind`
 * is OW_ASK_SUBMIT if anything is submitted, OW_ASK_DRY_RUN if all is run dry, and else OW_ASK_ACT.
 * `progress` must outlive it. */
enum ow_code ow_line_open(struct ow_cli *cli, const json_t *destinations, enum ow_ask_kind kind,
                          struct ow_progress *progress, struct ow_line **out, struct ow_error *err);

/* Asks, and puts the files that a submission lacks. What `ask` points to must last until
 * the reply. */
void ow_line_ask(struct ow_line *line, const struct ow_ask *ask, ow_line_reply *reply,
                 void *context);

/* Waits until something happens. */
void ow_line_turn(struct ow_line *line);

/* After one signal, nothing more may be asked. After two, nobody is to wait for replies. */
size_t ow_line_signals(const struct ow_line *line);

/* No reply may be awaited. If something `was_sent`, it tells of pages that go down with it. */
void ow_line_close(struct ow_line *line, bool was_sent);
