/* A batch's two passes. Each keeps a window of requests out to every destination. */
#include "base/json.h"
#include "doors/cli/client/line.h"
#include "doors/cli/publishing/batch.h"
#include "doors/cli/show/batch.h"
#include "doors/cli/show/record.h"
#include "doors/problem.h"

enum { WINDOW = 16 };

static void settle(struct ow_item *item, enum ow_fate outcome, enum ow_exit status)
{
    item->outcome = outcome;
    item->status = status;
}

static void pass_over(struct ow_item *item, const char *excuse)
{
    item->excuse = excuse;
    settle(item, OW_FATE_UNFINISHED, OW_EXIT_OPEN);
}

static void come_back(struct ow_item *item)
{
    item->is_out = false;
    item->lane->out--;
    item->lane->batch->done++;
}

/* A fault of an article names its file, so one that comes twice is the destination's. */
static void take_problem(struct ow_item *item, json_t *problem)
{
    struct ow_lane *lane = item->lane;
    json_t *detail = json_object_get(problem, "detail");
    lane->strikes = json_equal(detail, lane->last_fault) ? lane->strikes + 1 : 0;
    lane->last_fault = detail;
    ow_item_refuse(item, problem);
}

/* Whether the destination was out of reach, or let nobody in. An old doubt says nothing of now. */
static bool is_strike(const json_t *record)
{
    const json_t *attempts = json_object_get(record, "attempts");
    const char *verdict =
        ow_json_text(json_array_get(attempts, json_array_size(attempts) - 1), "verdict");
    enum ow_exit status = ow_exit_of_record(record);
    bool is_old_doubt = status == OW_EXIT_UNKNOWN &&
                        json_is_true(json_object_get(record, "replayed")) &&
                        json_is_true(json_object_get(record, "needs_operator"));
    return verdict && !ow_same(verdict, "applied") && status != OW_EXIT_OK &&
           status != OW_EXIT_ENDED && !is_old_doubt;
}

static enum ow_fate outcome_if_done(const struct ow_item *item)
{
    bool replaces = ow_same(ow_json_text(item->dry_run, "change"), "replace") ||
                    ow_same(ow_json_text(item->dry_run, "change"), "none") ||
                    json_object_get(item->dry_run, "previous");
    return replaces ? OW_FATE_REPLACED : OW_FATE_CREATED;
}

static void on_outcome(void *context, struct ow_response answer)
{
    struct ow_item *item = context;
    come_back(item);
    if (!answer.ok) {
        take_problem(item, answer.body);
        return;
    }
    item->record = answer.body;
    item->lane->strikes = is_strike(item->record) ? item->lane->strikes + 1 : 0;
    enum ow_exit status = ow_exit_of_record(item->record);
    settle(item,
           status == OW_EXIT_OK                                  ? outcome_if_done(item)
           : status == OW_EXIT_DENIED || status == OW_EXIT_ENDED ? OW_FATE_FAILED
                                                                 : OW_FATE_UNFINISHED,
           status);
}

static void on_dry_run(void *context, struct ow_response answer);

static void ask(struct ow_item *item)
{
    const json_t *repeated = json_object_get(item->dry_run, "operation");
    const struct ow_ask request = {.kind = item->dry_run ? OW_ASK_SUBMIT : OW_ASK_DRY_RUN,
                                   .reference.id =
                                       repeated ? ow_json_text(repeated, "id") : item->id,
                                   .body = item->request,
                                   .parts = item->article->parts};
    ow_line_ask(item->lane->batch->line, &request, item->dry_run ? on_outcome : on_dry_run, item);
}

static const char *canonical_in(const json_t *request)
{
    return json_string_value(ow_json_pointer(request, "/content/meta/canonical"));
}

/* Its file may well stay in the folder, and a routine run must not undo a retraction. */
static void leave_unpublished(struct ow_item *item)
{
    struct ow_error why;
    ow_fail(&why, OW_INVALID, "%.300s: it was unpublished. To bring it back, publish it by itself",
            item->path);
    json_t *problem = ow_problem_from_error(&why);
    json_object_set_new(problem, "held_back", json_true());
    ow_item_refuse(item, problem);
}

static void on_dry_run(void *context, struct ow_response answer)
{
    struct ow_item *item = context;
    if (!answer.ok) {
        come_back(item);
        take_problem(item, answer.body);
        return;
    }
    if (json_is_true(json_object_get(answer.body, "is_unpublished"))) {
        json_decref(answer.body);
        come_back(item);
        leave_unpublished(item);
        return;
    }
    const char *change = ow_json_text(answer.body, "change");
    bool is_current = json_is_true(json_object_get(answer.body, "is_current"));
    bool is_overtaken = json_is_true(json_object_get(answer.body, "is_overtaken"));
    if (is_overtaken && !is_current && !item->id) {
        /* Another caller has published since, so a mere repeat would leave readers with theirs. */
        item->id = ow_id_new("op");
        json_decref(answer.body);
        ask(item);
        return;
    }
    item->dry_run = answer.body;
    if (!item->lane->batch->is_sending)
        item->lane->strikes = 0;
    /* Until its original is out, a cross-post's address for it may yet change. */
    bool is_whole = !item->original ||
                    (canonical_in(item->request) &&
                     (item->original->outcome != OW_FATE_PENDING || item->lane->batch->is_dry));
    if (is_whole && (is_current || ow_same(change, "none")))
        settle(item, OW_FATE_UNCHANGED, OW_EXIT_OK);
    if (item->lane->batch->is_sending && item->outcome == OW_FATE_PENDING)
        ask(item);
    else
        come_back(item);
}

static void name_canonical(struct ow_item *item, const char *url)
{
    if (!url)
        return;
    json_t *content = json_copy(item->article->content);
    json_t *meta = json_object();
    json_object_update(meta, json_object_get(content, "meta"));
    ow_json_set_text(meta, "canonical", url);
    json_object_set_new(content, "meta", meta);
    json_object_set_new(item->request, "content", content);
    json_decref(item->dry_run);
    item->dry_run = NULL;
}

/* Gives a cross-post its original's address, or in the second pass settles it for lack of one. */
static void follow_original(struct ow_item *item)
{
    const struct ow_item *original = item->original;
    const char *url = ow_item_url(original);
    if (original->outcome == OW_FATE_HELD_BACK)
        ow_item_refuse(item, json_incref(original->problem));
    else if (original->status != OW_EXIT_OK)
        pass_over(item, "the first destination does not show the article yet");
    else if (!url && item->lane->batch->is_sending)
        pass_over(item, "the first destination gave no `url` to name as canonical");
    else
        name_canonical(item, url);
}

/* Strikes narrow the window, so a destination that is down gets one window's worth and no more. */
static void fill_window(struct ow_lane *lane)
{
    struct ow_batch *batch = lane->batch;
    for (; lane->started < batch->file_count && lane->out + lane->strikes < WINDOW;
         lane->started++) {
        struct ow_item *item = &lane->items[lane->started];
        const struct ow_item *original = item->original;
        if (item->outcome != OW_FATE_PENDING)
            continue;
        if (original && (original->is_out || (original->lane->started <= lane->started &&
                                              original->outcome == OW_FATE_PENDING)))
            return;
        if (original)
            follow_original(item);
        item->is_out = item->outcome == OW_FATE_PENDING;
        lane->out += item->is_out;
        batch->done += !item->is_out;
        if (item->is_out)
            ask(item);
    }
}

static void pass_over_rest(struct ow_lane *lane, const char *excuse)
{
    for (size_t i = 0; i < lane->batch->file_count; i++) {
        struct ow_item *item = &lane->items[i];
        if (item->outcome != OW_FATE_PENDING)
            continue;
        pass_over(item, item->is_out ? NULL : excuse);
        if (item->is_out && lane->batch->is_sending)
            item->status = OW_EXIT_UNKNOWN;
        lane->batch->done++;
    }
}

static void run_pass(struct ow_batch *batch, struct ow_progress *progress)
{
    batch->to_do = batch->done = 0;
    for (struct ow_lane *lane = batch->lanes; lane < batch->lanes + batch->lane_count; lane++) {
        lane->started = lane->strikes = 0;
        for (size_t i = 0; i < batch->file_count; i++)
            batch->to_do += lane->items[i].outcome == OW_FATE_PENDING;
    }
    while (ow_line_signals(batch->line) < 2) {
        size_t out = 0;
        for (struct ow_lane *lane = batch->lanes; lane < batch->lanes + batch->lane_count; lane++) {
            if (ow_line_signals(batch->line) == 0)
                fill_window(lane);
            if (lane->strikes >= WINDOW && lane->out == 0)
                pass_over_rest(lane, "the destination failed those before them");
            out += lane->out;
        }
        if (out == 0)
            break;
        ow_show_batch_progress(batch, progress);
        ow_line_turn(batch->line);
    }
}

enum ow_code ow_batch_run(struct ow_batch *batch, struct ow_error *err)
{
    struct ow_progress progress = {.terminal = &batch->cli->notes};
    if (ow_line_open(batch->cli, batch->destinations,
                     batch->is_dry ? OW_ASK_DRY_RUN : OW_ASK_SUBMIT, &progress, &batch->line,
                     err) != OW_OK)
        return err->code;
    run_pass(batch, &progress);
    for (size_t i = 0; i < batch->lane_count; i++)
        ow_lane_refuse_clashes(&batch->lanes[i]);
    batch->is_sending = !batch->is_dry && ow_line_signals(batch->line) == 0;
    if (batch->is_sending)
        run_pass(batch, &progress);

    bool was_sent = false;
    for (struct ow_lane *lane = batch->lanes; lane < batch->lanes + batch->lane_count; lane++) {
        if (ow_line_signals(batch->line) > 0)
            pass_over_rest(lane, "onceward was interrupted");
        for (struct ow_item *item = lane->items; item < lane->items + batch->file_count; item++) {
            if (item->outcome == OW_FATE_PENDING && item->original &&
                item->original->status != OW_EXIT_OK)
                follow_original(item);
            if (item->outcome == OW_FATE_PENDING)
                settle(item, outcome_if_done(item), OW_EXIT_OK);
            was_sent |= ow_json_text(item->record, "reached") != NULL;
        }
    }
    if (ow_line_signals(batch->line) > 1) {
        ow_progress_end(&progress);
        return OW_OK;
    }
    ow_line_close(batch->line, was_sent);
    batch->line = NULL;
    return OW_OK;
}
