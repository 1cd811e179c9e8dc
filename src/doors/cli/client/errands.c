#include "doors/cli/client/errands.h"

#include <unistd.h>

#include "doors/cli/client/line.h"

enum { WINDOW = 4 };

static void take_answer(void *context, struct ow_response answer)
{
    struct ow_errand **place = context;
    (*place)->answer = answer;
    *place = NULL;
}

enum ow_code ow_errands_run(struct ow_cli *cli, const json_t *destinations, const char *activity,
                            struct ow_errand *errands, size_t count, struct ow_error *err)
{
    struct ow_progress progress = {.terminal = &cli->notes};
    struct ow_errand *window[WINDOW] = {0};
    struct ow_line *line = NULL;
    if (ow_line_open(cli, destinations, OW_ASK_ACT, &progress, &line, err) != OW_OK)
        return err->code;
    for (size_t started = 0;;) {
        size_t out = 0;
        for (size_t i = 0; i < WINDOW; i++) {
            for (; !window[i] && started < count; started++) {
                window[i] = errands[started].ask.body ? &errands[started] : NULL;
                if (window[i])
                    ow_line_ask(line, &window[i]->ask, take_answer, &window[i]);
            }
            out += window[i] != NULL;
        }
        if (out == 0)
            break;
        if (ow_line_signals(line) > 1) { /* To the ledger this is a crash, which it is made for. */
            ow_progress_end(&progress);
            _exit(OW_EXIT_UNKNOWN);
        }
        char *words = ow_format("%s: %zu of %zu", activity, started - out, count);
        ow_progress_await(&progress, words);
        free(words);
        ow_line_turn(line);
    }
    ow_line_close(line, false);
    return OW_OK;
}

void ow_errands_free(struct ow_errand *errands, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        json_decref(errands[i].ask.body);
        json_decref(errands[i].answer.body);
    }
    free(errands);
}
