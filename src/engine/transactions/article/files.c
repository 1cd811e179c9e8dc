#include "engine/transactions/article/files.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "article/files.h"
#include "base/file.h"
#include "base/json.h"
#include "engine/transactions/bindings.h"

enum { PARTS_MAX = OW_STEP_ITEMS_MAX + OW_FILES_BYTES_MAX / OW_PART_BYTES_MAX };

/* A new list of the digests of their parts. */
static json_t *parts_of(const json_t *files)
{
    json_t *parts = json_array();
    for (size_t i = 0; i < json_array_size(files); i++) {
        json_t *digest = json_object_get(json_array_get(files, i), "digest");
        if (json_is_array(digest))
            json_array_extend(parts, digest);
        else
            json_array_append(parts, digest);
    }
    return parts;
}

enum ow_code ow_files_check(struct ow_transaction *tx, const json_t *files,
                            const json_t *inline_parts, bool may_lack, struct ow_error *err)
{
    json_t *parts = parts_of(files);
    json_t *missing = json_array();
    size_t bytes = 0;
    bool are_few =
        json_array_size(files) <= OW_STEP_ITEMS_MAX && json_array_size(parts) <= PARTS_MAX;
    enum ow_code code = OW_OK;
    for (size_t i = 0; are_few && code == OW_OK && i < json_array_size(parts); i++) {
        const char *part = json_string_value(json_array_get(parts, i));
        int64_t size = (int64_t)json_string_length(json_object_get(inline_parts, part));
        if (size == 0)
            code = ow_store_has_part(tx->store, part, &size, err);
        if (size >= 0)
            bytes += (size_t)size;
        else if (!may_lack && !ow_json_lists(missing, part))
            json_array_append_new(missing, json_string(part));
    }
    if (code == OW_OK && (!are_few || bytes > OW_FILES_BYTES_MAX))
        code = ow_fail(err, OW_TOO_LARGE, "an article has at most %d files, of %zu MiB in all",
                       OW_STEP_ITEMS_MAX, OW_FILES_BYTES_MAX >> 20);
    if (code == OW_OK && json_array_size(missing) > 0) {
        tx->document = json_pack("{sO}", "missing_files", missing);
        code = ow_fail(err, OW_INVALID,
                       "nothing was recorded or sent: content.files has digests whose bytes are "
                       "not here, such as %s. "
                       "PUT each of `missing_files` at /v1/files/DIGEST, or give the file as "
                       "{\"base64\": \"...\"}",
                       json_string_value(json_array_get(missing, 0)));
    }
    json_decref(missing);
    json_decref(parts);
    return code;
}

static enum ow_code add_part(struct ow_store *store, const char *digest, const json_t *bytes,
                             struct ow_error *err)
{
    const struct ow_text borrowed = {.bytes = (char *)json_string_value(bytes),
                                     .length = json_string_length(bytes)};
    return ow_store_add_part(store, digest, &borrowed, err);
}

enum ow_code ow_files_keep(struct ow_store *store, const json_t *files, const json_t *inline_parts,
                           struct ow_error *err)
{
    json_t *parts = parts_of(files);
    enum ow_code code = OW_OK;
    for (size_t i = 0; code == OW_OK && i < json_array_size(parts); i++) {
        const char *part = json_string_value(json_array_get(parts, i));
        if (json_object_get(inline_parts, part))
            code = add_part(store, part, json_object_get(inline_parts, part), err);
    }
    json_decref(parts);
    return code;
}

enum ow_code ow_files_use(struct ow_store *store, const struct ow_operation *operation,
                          const json_t *files, struct ow_error *err)
{
    json_t *parts = parts_of(files);
    enum ow_code code = OW_OK;
    for (size_t i = 0; code == OW_OK && i < json_array_size(parts); i++)
        code = ow_store_use_part(store, operation->serial,
                                 json_string_value(json_array_get(parts, i)), err);
    json_decref(parts);
    return code;
}

static bool may_send_files(const struct ow_config *config, const char *caller)
{
    for (size_t d = 0; d < config->destination_count; d++) {
        for (size_t i = 0; i < config->destinations[d].intent_count; i++) {
            const struct ow_intent *intent = &config->destinations[d].intents[i];
            if (intent->article && intent->article->files != OW_FILES_NOT_SENT &&
                ow_caller_may(config, caller, intent->destination, intent->name))
                return true;
        }
    }
    return false;
}

enum ow_code ow_part_check(const struct ow_config *config, const char *caller, const char *digest,
                           const struct ow_text *bytes, struct ow_error *err)
{
    if (!may_send_files(config, caller))
        return ow_fail(err, OW_FORBIDDEN, "this caller may use no destination that takes files");
    if (bytes->length > OW_PART_BYTES_MAX)
        return ow_fail(err, OW_TOO_LARGE, "a file of over %zu bytes is put in parts of that size",
                       OW_PART_BYTES_MAX);
    json_t *actual = ow_part_digest(bytes);
    enum ow_code code =
        bytes->length > 0 && ow_same(digest, json_string_value(actual))
            ? OW_OK
            : ow_fail(err, OW_INVALID, "these %zu bytes have the digest %s, not %.80s",
                      bytes->length, json_string_value(actual), digest);
    json_decref(actual);
    return code;
}

static enum ow_code spool_file(struct ow_spool *spool, struct ow_store *store, const json_t *file,
                               struct ow_error *err)
{
    const json_t *digest = json_object_get(file, "digest");
    char *path = ow_path_from(spool->folder, ow_json_text(file, "file"));
    FILE *stream = fopen(path, "we");
    bool is_written = stream != NULL;
    enum ow_code code = OW_OK;
    struct ow_digester digester = {0};
    for (size_t i = 0; is_written && code == OW_OK && i < ow_part_count(digest); i++) {
        struct ow_text bytes = {0};
        code = ow_store_part(store, ow_part_of(digest, i), &bytes, err);
        is_written = fwrite(ow_text_string(&bytes), 1, bytes.length, stream) == bytes.length;
        ow_digester_add(&digester, bytes.bytes, bytes.length);
        ow_text_free(&bytes);
    }
    json_t *actual = ow_digester_end(&digester);
    if ((stream && fclose(stream) != 0) || !is_written)
        ow_fail(&spool->fault, OW_UNAVAILABLE, "cannot write a file in %s: %s", spool->folder,
                strerror(errno));
    else if (!json_equal(actual, digest))
        ow_fail(&spool->fault, OW_UNAVAILABLE, "the ledger's bytes of %s do not have their digest",
                ow_json_text(file, "name"));
    json_decref(actual);
    free(path);
    return code;
}

/* A new list. */
static json_t *files_to_send(const struct ow_turn *turn)
{
    enum ow_transport transport = turn->decision.route->call.transport;
    bool takes_all =
        turn->intent->article->files == OW_FILES_BESIDE && transport != OW_TRANSPORT_EXEC;
    struct ow_bindings bindings = {0};
    if (takes_all || turn->decision.step->item)
        (void)ow_bindings_make(turn->intent, turn->operation, turn->content, NULL, &bindings,
                               &(struct ow_error){0});
    json_t *files =
        takes_all
            ? json_incref(json_object_get(bindings.article, "files"))
            : json_pack("[O*]",
                        ow_bindings_values(&bindings, turn->operation, turn->decision.step).item);
    ow_bindings_free(&bindings);
    return files;
}

enum ow_code ow_spool_make(struct ow_turn *turn, struct ow_store *store, struct ow_error *err)
{
    json_t *files = files_to_send(turn);
    enum ow_code code = OW_OK;
    if (json_array_size(files) > 0) {
        struct ow_spool *spool = turn->spool = ow_alloc(1, sizeof *spool);
        (void)ow_folder_make_temporary(&spool->folder, &spool->fault);
        for (size_t i = 0;
             code == OW_OK && spool->fault.code == OW_OK && i < json_array_size(files); i++)
            code = spool_file(spool, store, json_array_get(files, i), err);
    }
    json_decref(files);
    return code;
}

void ow_spool_free(struct ow_spool *spool)
{
    if (!spool)
        return;
    if (spool->folder)
        ow_folder_remove(spool->folder);
    free(spool->folder);
    free(spool);
}
