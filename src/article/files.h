/* An article's `files`: each path by which it names a file, to that file's digest. The digest is
 * "sha256:HEX", or for a file of several parts a list of those. */
#pragma once

#include "base/digest.h"
#include "base/error.h"
#include "base/text.h"

#define OW_DIGEST_PREFIX "sha256:"

/* Of a file's id, in a name that is made for it. By them the checks know it at any address. */
enum { OW_SHORT_ID_DIGITS = 12 };

/* A new "sha256:HEX". */
json_t *ow_part_digest(const struct ow_text *bytes);

/* A digest's parts. The count is 0 if it is malformed. */
size_t ow_part_count(const json_t *digest);
const char *ow_part_of(const json_t *digest, size_t index);

/* One word for the whole file. */
struct ow_hex ow_file_id(const json_t *digest);

/* Makes the digest of bytes that come piece by piece. Starts as {0}. */
struct ow_digester {
    struct ow_hash *hash;
    size_t size;
    json_t *parts;
};

void ow_digester_add(struct ow_digester *digester, const char *bytes, size_t length);
json_t *ow_digester_end(struct ow_digester *digester); /* A new digest; NULL for no bytes. */

/* A new `files` in which a path can also be found as ow_reference_name() spells it. */
json_t *ow_files_by_name(json_t *files);

/* A name that is safe anywhere, and that no other file gets: chart-1a2b3c4d5e6f.png. */
char *ow_unique_file_name(const char *name, const json_t *digest);

/* Whether a path leads neither out of its folder nor to anything hidden. */
bool ow_name_stays_within(const char *name);

/* The name under which it lies beside its article: its own, if that leads nowhere else. */
char *ow_file_name_beside(const char *name, const json_t *digest);

/* `*content` is replaced by a new one in which each {base64} has become a digest. `parts` gets the
 * bytes, as strings under their digests. Refuses malformed `files`. */
enum ow_code ow_files_take_inline(json_t **content, json_t *parts, struct ow_error *err);
