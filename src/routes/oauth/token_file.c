#include "routes/oauth/token_file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/json.h"
#include "base/json_write.h"

enum { FILE_BYTES_MAX = 1 << 20, LOCK_AGAIN_MS = 10 };

/* All who start from one refresh token must share its successors, whatever else differs. Two
 * destinations that log in may be two accounts. */
static char *path_of(const struct ow_grant *grant, const char *ending)
{
    json_t *identity = grant->refresh_token
                           ? json_pack("[ss]", grant->client_id, grant->refresh_token)
                           : json_pack("[sss?o?s?s?]", grant->client_id, grant->token_url,
                                       grant->scope, json_deep_copy(grant->parameters),
                                       grant->authorize_url ? grant->name : NULL,
                                       grant->authorize_url ? NULL : grant->client_secret);
    char *path = ow_format("%s/%.32s.%s", grant->folder, ow_sha256_of_json(identity).text, ending);
    json_decref(identity);
    return path;
}

enum ow_code ow_token_file_read(const struct ow_grant *grant, struct ow_kept_tokens *out,
                                struct ow_error *err)
{
    char *path = path_of(grant, "json");
    struct ow_text text = {0};
    json_t *file = NULL;
    enum ow_code code = OW_OK;
    if (access(path, F_OK) != 0 && errno == ENOENT) {
        out->refresh_token = ow_copy(grant->refresh_token);
    } else if (ow_file_read_text(path, FILE_BYTES_MAX, &text, err) != OW_OK) {
        code = err->code = OW_UNAVAILABLE;
    } else if (ow_json_parse(text.bytes, text.length, &file, err) != OW_OK) {
        code = ow_fail(err, OW_UNAVAILABLE, "%s is damaged; remove it", path);
    } else {
        out->access_token = ow_copy(ow_json_text(file, "access_token"));
        out->refresh_token = ow_copy(ow_json_text(file, "refresh_token"));
        out->renew_at = json_integer_value(json_object_get(file, "renew_at"));
        out->is_unanswered = json_is_true(json_object_get(file, "is_unanswered"));
    }
    json_decref(file);
    ow_text_free(&text);
    free(path);
    return code;
}

enum ow_code ow_token_file_write(const struct ow_grant *grant, const struct ow_kept_tokens *kept,
                                 struct ow_error *err)
{
    json_t *file = json_pack("{ss* ss* sI sb}", "access_token", kept->access_token, "refresh_token",
                             kept->refresh_token, "renew_at", (json_int_t)kept->renew_at,
                             "is_unanswered", kept->is_unanswered);
    char *text = ow_json_write(file);
    char *path = path_of(grant, "json");
    enum ow_code code = ow_file_write(path, text, strlen(text), S_IRUSR | S_IWUSR, err);
    free(path);
    free(text);
    json_decref(file);
    return code;
}

/* It may well lie in a repository, beside the configuration. */
static enum ow_code make_folder(const char *folder, struct ow_error *err)
{
    char *parent = ow_path_folder(folder);
    char *ignore = ow_path_from(folder, ".gitignore");
    enum ow_code code = ow_folder_make(parent, err);
    if (code == OW_OK && ((mkdir(folder, S_IRWXU) != 0 && errno != EEXIST) ||
                          chmod(folder, S_IRWXU) != 0 || !ow_folder_sync(parent)))
        code =
            ow_fail(err, OW_UNAVAILABLE, "cannot keep tokens in %s: %s", folder, strerror(errno));
    if (code == OW_OK && access(ignore, F_OK) != 0)
        code = ow_file_write(ignore, "*\n", strlen("*\n"), S_IRUSR | S_IWUSR, err);
    free(ignore);
    free(parent);
    return code;
}

enum ow_code ow_token_file_lock(const struct ow_grant *grant, const atomic_bool *is_called_off,
                                int *lock, struct ow_error *err)
{
    if (make_folder(grant->folder, err) != OW_OK)
        return err->code;
    char *path = path_of(grant, "lock");
    enum ow_code code = OW_OK;
    *lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    while (code == OW_OK && (*lock < 0 || flock(*lock, LOCK_EX | LOCK_NB) != 0)) {
        if (errno != EWOULDBLOCK || *is_called_off)
            code = ow_fail(err, OW_UNAVAILABLE, "cannot lock %s: %s", path, strerror(errno));
        else
            poll(NULL, 0, LOCK_AGAIN_MS);
    }
    if (code != OW_OK && *lock >= 0)
        close(*lock);
    free(path);
    return code;
}

void ow_kept_tokens_free(struct ow_kept_tokens *kept)
{
    free(kept->access_token);
    free(kept->refresh_token);
    *kept = (struct ow_kept_tokens){0};
}
