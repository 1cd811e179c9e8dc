#include "routes/transports/git/program.h"

#include <curl/curl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/json.h"
#include "routes/transports/launch.h"

enum { CHUNK_BYTES = 16 << 10, TIDYING_MS = 1000 };
enum watch { OUTPUT, ERRORS, STOP, WATCH_COUNT };

/* Git shows a remote's URL in the process list, so its password goes through a helper instead. */
static void set_remote(json_t *argv, json_t *env, const char *remote)
{
    static const char HELPER[] = ".helper=!printf 'password=%s\\n' \"$ONCEWARD_PASSWORD\" #";
    CURLU *url = curl_url();
    char *password = NULL;
    char *rest = NULL;
    if (ow_starts_with(remote, "http") &&
        curl_url_set(url, CURLUPART_URL, remote, 0) == CURLUE_OK &&
        curl_url_get(url, CURLUPART_PASSWORD, &password, CURLU_URLDECODE) == CURLUE_OK &&
        curl_url_set(url, CURLUPART_PASSWORD, NULL, 0) == CURLUE_OK &&
        curl_url_get(url, CURLUPART_URL, &rest, 0) == CURLUE_OK) {
        json_object_set_new(env, "ONCEWARD_PASSWORD", json_string_nocheck(password));
        /* The empty one keeps the user's own helpers from storing it. */
        json_t *helpers =
            json_pack("[sss s++]", "-c", "credential.helper=", "-c", "credential.", rest, HELPER);
        json_array_extend(argv, helpers);
        json_decref(helpers);
    }
    json_object_set_new(env, "ONCEWARD_REMOTE", json_string_nocheck(rest ? rest : remote));
    curl_free(password);
    curl_free(rest);
    curl_url_cleanup(url);
}

static json_t *exec_fields(const struct ow_git *git, const char *const *arguments)
{
    /* By way of the environment, the remote's password is never written to the disk. */
    json_t *argv = json_pack("[ssssssss]", "git", "--config-env=remote.origin.url=ONCEWARD_REMOTE",
                             "-c", "maintenance.auto=false", "-c", "color.ui=never", "-c",
                             "core.bigFileThreshold=1m");
    json_t *env = json_pack("{ss ss ss ss}", "LC_ALL", "C", "GIT_TERMINAL_PROMPT", "0",
                            "SSH_ASKPASS_REQUIRE", "force", "SSH_ASKPASS", "false");
    set_remote(argv, env, ow_json_text(git->blocking->fields, "remote"));
    for (; *arguments; arguments++)
        json_array_append_new(argv, json_string_nocheck(*arguments));
    json_object_set_new(env, "GIT_DIR", json_pack("s+", git->repository, "/.git"));
    json_object_set_new(env, "GIT_WORK_TREE", json_string_nocheck(git->repository));
    if (git->blocking->call.ca_file)
        json_object_set_new(env, "GIT_SSL_CAINFO",
                            json_string_nocheck(git->blocking->call.ca_file));
    return json_pack("{so so so}", "argv", argv, "env", env, "stdin",
                     json_stringn_nocheck(ow_text_string(&git->input), git->input.length));
}

/* Returns whether it took anything. At the stream's end, it stops watching it. */
static bool read_chunk(struct pollfd *stream, struct ow_text *text)
{
    char chunk[CHUNK_BYTES];
    ssize_t count = read(stream->fd, chunk, sizeof chunk);
    if (count == 0)
        stream->fd = -1;
    if (count > 0)
        ow_text_add_bytes(text, chunk, (size_t)count);
    return count > 0;
}

static bool is_within_limit(const struct ow_git *git)
{
    return git->output.length + git->errors.length <= git->blocking->answer_bytes_max;
}

/* Returns whether git closed its output, which it does last. The end of its errors is not awaited,
 * since a shared SSH connection keeps them open. */
static bool listen_to(struct ow_git *git, const int outputs[2])
{
    struct pollfd watches[WATCH_COUNT] = {
        [OUTPUT] = {.fd = outputs[OUTPUT], .events = POLLIN},
        [ERRORS] = {.fd = outputs[ERRORS], .events = POLLIN},
        [STOP] = {.fd = git->blocking->stop_descriptor, .events = POLLIN},
    };
    while (watches[OUTPUT].fd >= 0 && !watches[STOP].revents && is_within_limit(git)) {
        poll(watches, WATCH_COUNT, -1);
        read_chunk(&watches[OUTPUT], &git->output);
        while (is_within_limit(git) && read_chunk(&watches[ERRORS], &git->errors))
            continue;
    }
    return watches[OUTPUT].fd < 0;
}

/* By git's own rule, a remote with no colon before its first slash is a path. */
static bool is_on_this_machine(const char *remote)
{
    return remote[strcspn(remote, ":/")] != ':' || ow_starts_with(remote, "file://");
}

/* A remote on this machine runs in git's process group, and is left to finish as a server would: to
 * kill it could leave its refs locked, or its site unbuilt. */
static void end_early(const struct ow_git *git, const struct ow_child *child, int output)
{
    pid_t target = is_on_this_machine(ow_json_text(git->blocking->fields, "remote"))
                       ? child->pid
                       : -child->keeper;
    kill(target, SIGTERM);
    poll(&(struct pollfd){.fd = output}, 1, TIDYING_MS); /* Until it hangs up. */
    kill(target, SIGKILL);
}

static void follow(struct ow_git *git, struct ow_child *child, const int outputs[2])
{
    if (!listen_to(git, outputs))
        end_early(git, child, outputs[OUTPUT]);
    int status = 0;
    if (waitpid(child->pid, &status, 0) == child->pid && WIFEXITED(status))
        git->status = WEXITSTATUS(status);
    ow_child_release(child);
    if (!is_within_limit(git))
        ow_blocking_fail(git->blocking, "git's output is larger than the limit of %zu bytes",
                         git->blocking->answer_bytes_max);
    close(outputs[OUTPUT]);
    close(outputs[ERRORS]);
}

/* A hook that runs onceward has these set for the user's own repository. They are those of `git
 * rev-parse --local-env-vars`, but for GIT_CONFIG_COUNT and GIT_CONFIG_PARAMETERS: these may carry
 * credentials, and git too hands them on to a submodule. */
static void withhold_users_repository(json_t *env)
{
    static const char *const names[] = {"GIT_ALTERNATE_OBJECT_DIRECTORIES",
                                        "GIT_COMMON_DIR",
                                        "GIT_CONFIG",
                                        "GIT_DIR",
                                        "GIT_GRAFT_FILE",
                                        "GIT_IMPLICIT_WORK_TREE",
                                        "GIT_INDEX_FILE",
                                        "GIT_INTERNAL_SUPER_PREFIX",
                                        "GIT_NO_REPLACE_OBJECTS",
                                        "GIT_OBJECT_DIRECTORY",
                                        "GIT_PREFIX",
                                        "GIT_REPLACE_REF_BASE",
                                        "GIT_SHALLOW_FILE",
                                        "GIT_WORK_TREE"};
    for (size_t i = 0; i < OW_COUNT(names); i++)
        if (!json_object_get(env, names[i]))
            json_object_set_new(env, names[i], json_null());
}

/* Takes `fields`. */
static bool run(struct ow_git *git, const struct ow_call *call, json_t *fields)
{
    withhold_users_repository(json_object_get(fields, "env"));
    ow_text_free(&git->input);
    ow_text_free(&git->output);
    ow_text_free(&git->errors);
    git->status = -1;

    const struct ow_request request = {.call = call, .fields = fields};
    struct ow_launch launch = {0};
    struct ow_error err;
    struct ow_child child;
    int outputs[2];
    if (ow_launch_prepare(&launch, &request, &err) == OW_OK &&
        ow_launch_spawn(&launch, &child, outputs, &err) == OW_OK)
        follow(git, &child, outputs);
    else
        ow_text_add(&git->errors, err.message);
    ow_launch_free(&launch);
    json_decref(fields);
    return git->status == 0;
}

bool ow_git_run(struct ow_git *git, const char *const *arguments)
{
    return run(git, &git->blocking->call, exec_fields(git, arguments));
}

bool ow_git_run_in_tree(struct ow_git *git, json_t *argv, json_t *env)
{
    struct ow_call call = git->blocking->call;
    call.folder = git->repository;
    return run(git, &call, json_pack("{so so}", "argv", argv, "env", env));
}

void ow_git_free(struct ow_git *git)
{
    ow_folder_remove(git->repository);
    free(git->repository);
    ow_text_free(&git->input);
    ow_text_free(&git->output);
    ow_text_free(&git->errors);
}
