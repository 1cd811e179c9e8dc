#include "article/files.h"

#include <ctype.h>
#include <string.h>

#include "article/markdown/references.h"
#include "article/media.h"
#include "base/base64.h"
#include "base/json.h"
#include "base/limits.h"

enum { DIGEST_DIGITS = 64, STEM_BYTES_MAX = 60 };

json_t *ow_part_digest(const struct ow_text *bytes)
{
    return json_sprintf(OW_DIGEST_PREFIX "%s", ow_sha256(bytes->bytes, bytes->length).text);
}

const char *ow_part_of(const json_t *digest, size_t index)
{
    return json_string_value(json_is_array(digest) ? json_array_get(digest, index) : digest);
}

size_t ow_part_count(const json_t *digest)
{
    size_t count = json_is_array(digest) ? json_array_size(digest) : 1;
    for (size_t i = 0; i < count; i++) {
        const char *part = ow_part_of(digest, i);
        if (!part || !ow_starts_with(part, OW_DIGEST_PREFIX))
            return 0;
        part += strlen(OW_DIGEST_PREFIX);
        if (strspn(part, "0123456789abcdef") != DIGEST_DIGITS || part[DIGEST_DIGITS])
            return 0;
    }
    return count;
}

struct ow_hex ow_file_id(const json_t *digest)
{
    if (ow_part_count(digest) != 1)
        return ow_sha256_of_json(digest);
    struct ow_hex id = {{0}};
    memcpy(id.text, ow_part_of(digest, 0) + strlen(OW_DIGEST_PREFIX), DIGEST_DIGITS);
    return id;
}

static void end_part(struct ow_digester *digester)
{
    if (!digester->parts)
        digester->parts = json_array();
    json_array_append_new(digester->parts,
                          json_sprintf(OW_DIGEST_PREFIX "%s", ow_hash_end(digester->hash).text));
    digester->hash = NULL;
}

void ow_digester_add(struct ow_digester *digester, const char *bytes, size_t length)
{
    while (length > 0) {
        size_t room = OW_PART_BYTES_MAX - digester->size % OW_PART_BYTES_MAX;
        size_t taken = length < room ? length : room;
        if (!digester->hash)
            digester->hash = ow_hash_new();
        ow_hash_add(digester->hash, bytes, taken);
        digester->size += taken;
        bytes += taken;
        length -= taken;
        if (taken == room)
            end_part(digester);
    }
}

json_t *ow_digester_end(struct ow_digester *digester)
{
    if (digester->hash)
        end_part(digester);
    json_t *parts = digester->parts;
    json_t *digest = json_incref(json_array_size(parts) == 1 ? json_array_get(parts, 0) : parts);
    json_decref(parts);
    digester->parts = NULL;
    return digest;
}

json_t *ow_files_by_name(json_t *files)
{
    json_t *named = json_object();
    const char *path = NULL;
    json_t *digest = NULL;
    json_object_foreach (files, path, digest) {
        char *name = ow_reference_name(path);
        json_object_set(named, name, digest);
        free(name);
    }
    json_object_update(named, files);
    return named;
}

char *ow_unique_file_name(const char *name, const json_t *digest)
{
    const char *slash = strrchr(name, '/');
    const char *stem = slash ? slash + 1 : name;
    const char *ending = strrchr(stem, '.');
    struct ow_hex id = ow_file_id(digest);
    id.text[OW_SHORT_ID_DIGITS] = '\0';
    struct ow_text unique = {0};
    for (const char *at = stem; at <= ending && unique.length < STEM_BYTES_MAX; at++) {
        if (isalnum((unsigned char)*at))
            ow_text_printf(&unique, "%c", tolower((unsigned char)*at));
        else if (unique.length > 0 && !ow_ends_with(unique.bytes, "-"))
            ow_text_add(&unique, "-");
    }
    if (strstr(ow_text_string(&unique), id.text)) /* It was named so before. */
        unique.length -= ow_ends_with(unique.bytes, "-");
    else
        ow_text_add(&unique, id.text);
    for (const char *at = ending; *at; at++)
        ow_text_printf(&unique, "%c", tolower((unsigned char)*at));
    return ow_text_take(&unique);
}

bool ow_name_stays_within(const char *name)
{
    return !strchr("./", *name) && !strstr(name, "/.");
}

char *ow_file_name_beside(const char *name, const json_t *digest)
{
    return ow_name_stays_within(name) && !strchr(name, ':') ? ow_copy(name)
                                                            : ow_unique_file_name(name, digest);
}

/* `*digest` stays NULL after a failure. */
static void take_file(const char *path, const json_t *base64, json_t *parts, json_t **digest,
                      struct ow_error *err)
{
    struct ow_text bytes = {0};
    const char *fault =
        !ow_media_type(path) ? "is no picture, video, sound or PDF"
        : !json_is_string(base64) || !ow_text_add_from_base64(&bytes, json_string_value(base64),
                                                              json_string_length(base64))
            ? "is not in base64"
            : ow_media_fault(path, ow_text_string(&bytes), bytes.length);
    struct ow_digester digester = {0};
    if (fault)
        ow_fail(err, OW_INVALID, "content.files: %.200s %s", path, fault);
    else
        ow_digester_add(&digester, bytes.bytes, bytes.length);
    *digest = ow_digester_end(&digester);
    for (size_t at = 0; *digest && at < bytes.length; at += OW_PART_BYTES_MAX) {
        size_t left = bytes.length - at;
        json_object_set_new(parts, ow_part_of(*digest, at / OW_PART_BYTES_MAX),
                            json_stringn_nocheck(bytes.bytes + at, left < OW_PART_BYTES_MAX
                                                                       ? left
                                                                       : OW_PART_BYTES_MAX));
    }
    ow_text_free(&bytes);
}

enum ow_code ow_files_take_inline(json_t **content, json_t *parts, struct ow_error *err)
{
    json_t *given = json_object_get(*content, "files");
    if (!json_is_object(given))
        return OW_OK;
    json_t *files = json_object();
    const char *path = NULL;
    json_t *value = NULL;
    json_object_foreach (given, path, value) {
        const json_t *base64 = json_object_get(value, "base64");
        json_t *digest = ow_part_count(value) > 0 ? json_incref(value) : NULL;
        if (json_is_string(base64))
            take_file(path, base64, parts, &digest, err);
        else if (!digest)
            ow_fail(err, OW_INVALID,
                    "content.files: give the bytes of %.200s as {\"base64\": \"...\"}, or the "
                    "digest of what was put at /v1/files. The server reads no file for a caller",
                    path);
        if (!digest) {
            json_decref(files);
            return OW_INVALID;
        }
        json_object_set_new(files, path, digest);
    }
    json_t *taken = json_copy(*content);
    json_object_set_new(taken, "files", files);
    json_decref(*content);
    *content = taken;
    return OW_OK;
}
