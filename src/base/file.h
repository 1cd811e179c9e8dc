/* Whole files. These calls block, so the engine's loop never makes them. */
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "base/text.h"

/* Reads a file that a person saved, or standard input for "-", into the empty `out`: UTF-8, with no
 * byte-order mark and LF line ends. Past `bytes_max` it stops reading, with OW_TOO_LARGE. */
enum ow_code ow_file_read_text(const char *path, size_t bytes_max, struct ow_text *out,
                               struct ow_error *err);

/* The same with the bytes as they are. The caller frees `out` after a failure too. */
enum ow_code ow_file_read_bytes(const char *path, size_t bytes_max, struct ow_text *out,
                                struct ow_error *err);

/* Replaces the file, and makes its folders. A reader sees the old bytes or the new, and after OW_OK
 * the new ones survive a power cut. */
enum ow_code ow_file_write(const char *path, const char *bytes, size_t length, mode_t mode,
                           struct ow_error *err);

/* The same, and says whether readers now see the new bytes, as they may after a failure too. */
enum ow_code ow_file_replace(const char *path, const char *bytes, size_t length, mode_t mode,
                             bool *is_replaced, struct ow_error *err);

/* As ow_file_write(), with the bytes of the file at `source`, in little memory. */
enum ow_code ow_file_copy(const char *source, const char *path, mode_t mode, struct ow_error *err);

/* Makes the names in a folder survive a power cut. False, with errno, if it cannot. */
bool ow_folder_sync(const char *path);

/* As `mkdir -p`. */
enum ow_code ow_folder_make(const char *path, struct ow_error *err);

/* A new folder under $TMPDIR that only this user may enter. On success the caller frees `*out`. */
enum ow_code ow_folder_make_temporary(char **out, struct ow_error *err);

/* The format of the name under which a removed file is kept. Builders pass over it. */
#define OW_REMOVED_NAME ".%s.removed"

/* As `rm -rf`. */
void ow_folder_remove(const char *path);

/* `path` if it is absolute, else `folder`/`path`. The caller frees it. */
char *ow_path_from(const char *folder, const char *path);

/* As dirname(1). The caller frees it. */
char *ow_path_folder(const char *path);

/* `path` with `name` in place of its last part; with `keeps_ending`, of all but that part's ending.
 * The caller frees it. */
char *ow_path_sibling(const char *path, const char *name, bool keeps_ending);
