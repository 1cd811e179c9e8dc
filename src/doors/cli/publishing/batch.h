/* Many articles, or many destinations. Each pair is an operation like any other. All are first run
 * dry, which finds the unchanged, the drafts and the clashes before anything is sent. */
#pragma once

#include "article/source/article.h"
#include "article/source/folder.h"
#include "doors/cli/cli.h"

enum ow_fate {
    OW_FATE_CREATED,
    OW_FATE_REPLACED,
    OW_FATE_UNCHANGED,
    OW_FATE_HELD_BACK,
    OW_FATE_FAILED,
    OW_FATE_UNFINISHED, /* Still open, or not started. */
    OW_FATE_PENDING,    /* So far; and the number of the others. */
};

/* One article for one destination. Each JSON value is its own, and may be NULL. */
struct ow_item {
    struct ow_lane *lane;
    const char *path;
    const struct ow_article *article;
    const struct ow_item *original; /* Whose address it names as canonical; may be NULL. */
    char *id;                       /* If it must not be taken for a repeat; else NULL. */
    json_t *request;
    json_t *dry_run; /* Of the request as it is now. */
    json_t *record;
    json_t *problem;
    bool is_out;
    enum ow_fate outcome;
    enum ow_exit status;
    const char *excuse; /* Why it was not started; else NULL. */
};

/* One destination's share of the batch. It has an item for each file. */
struct ow_lane {
    struct ow_batch *batch;
    const char *destination;
    struct ow_item *items;
    size_t started; /* In this pass. */
    size_t out;
    size_t strikes;     /* Answers in a row which say that the destination is of no use now. */
    json_t *last_fault; /* The last problem's detail, borrowed. */
};

struct ow_batch {
    struct ow_cli *cli;
    bool is_dry;
    struct ow_article_paths paths;
    struct ow_article *articles;
    size_t file_count;
    json_t *destinations;
    struct ow_lane *lanes;
    size_t lane_count;

    struct ow_line *line;
    bool is_sending; /* The second pass. */
    size_t to_do;    /* In this pass. */
    size_t done;
};

/* Reads the files that the operands name. Free `batch` either way. */
enum ow_code ow_batch_read(struct ow_cli *cli, json_t *destinations, struct ow_batch *batch,
                           struct ow_error *err);
void ow_batch_free(struct ow_batch *batch);

/* Where its article is, or would be; NULL if that is not known. */
const char *ow_item_url(const struct ow_item *item);

/* Takes `problem`, and with it settles the item as held back or failed. */
void ow_item_refuse(struct ow_item *item, json_t *problem);

/* Refuses the articles that would take each other's place. They have been run dry. */
void ow_lane_refuse_clashes(struct ow_lane *lane);

/* Gives each item its outcome. If a second signal cut it short, `line` is left open, and the
 * process must end without freeing anything. */
enum ow_code ow_batch_run(struct ow_batch *batch, struct ow_error *err);
