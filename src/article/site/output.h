/* The public folder during a build. A hidden file in it records what builds have made there, so
 * that unchanged work is skipped and nobody else's file is lost. Paths are relative. */
#pragma once

#include <jansson.h>

#include "base/error.h"
#include "base/text.h"

struct ow_output;

/* Makes the folder, and waits until no other build has it. `folder` is borrowed. */
enum ow_code ow_output_open(const char *folder, struct ow_output **out, struct ow_error *err);
void ow_output_close(struct ow_output *output); /* Accepts NULL. */

/* Builds that wait for one another share their work. This says whether a whole one, with the same
 * `settings`, began after this one was asked for, and left `path` in place. */
bool ow_output_is_made_meanwhile(const struct ow_output *output, const char *settings,
                                 const char *path);

/* Tells the builds that wait of this one. `settings` is NULL if it left anything out. */
void ow_output_note_turn(struct ow_output *output, const char *settings);

/* Claims `path` for this build. Gives an object, borrowed, whose members last until a build no
 * longer claims it. The name "digest" is taken. */
json_t *ow_output_notes(struct ow_output *output, const char *path);

/* Whether the file is there, just as a build wrote it. */
bool ow_output_is_intact(const struct ow_output *output, const char *path);

/* Claims `path` and replaces the file atomically, unless it has these bytes already. `page` has
 * OW_SITE_MARK near its start. A file with no such mark is someone's own: OW_INVALID. */
enum ow_code ow_output_write(struct ow_output *output, const char *path, const struct ow_text *page,
                             struct ow_error *err);

/* Claims `path` and makes it a copy of the file at `source`, unless it is one. A file with other
 * bytes that no build has made is someone's own: OW_INVALID. */
enum ow_code ow_output_copy(struct ow_output *output, const char *path, const char *source,
                            struct ow_error *err);

/* Removes the intact files that earlier builds made and this one has not claimed. */
void ow_output_sweep(struct ow_output *output);

enum ow_code ow_output_save_notes(const struct ow_output *output, struct ow_error *err);
