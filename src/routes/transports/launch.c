#include "routes/transports/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <paths.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/json.h"
#include "base/platform.h"
#include "routes/transport.h"

enum { STREAM_COUNT = 3 };

static enum ow_code list_arguments(struct ow_launch *launch, const json_t *argv,
                                   struct ow_error *err)
{
    launch->argv = ow_alloc(json_array_size(argv) + 1, sizeof *launch->argv);
    size_t index = 0;
    const json_t *word = NULL;
    json_array_foreach (argv, index, word) {
        if (!(launch->argv[index] = (char *)ow_c_string(word)))
            return ow_fail(err, OW_INVALID, "argument %zu of the command has a NUL", index);
    }
    return launch->argv[0] ? OW_OK : ow_fail(err, OW_INVALID, "the command is empty");
}

/* The token would let a child act as our caller, and the key is ours to set. */
static bool is_withheld(const char *variable)
{
    return ow_starts_with(variable, "ONCEWARD_TOKEN=") ||
           ow_starts_with(variable, "ONCEWARD_TOKEN_FILE=") ||
           ow_starts_with(variable, "ONCEWARD_KEY=");
}

static bool is_inherited(const json_t *fields, const char *variable)
{
    const char *pattern = ow_json_text(fields, "inherits");
    return pattern ? fnmatch(pattern, variable, FNM_EXTMATCH) == 0 : !is_withheld(variable);
}

static enum ow_code list_environment(struct ow_launch *launch, const json_t *fields,
                                     const char *key, struct ow_error *err)
{
    const json_t *added = json_object_get(fields, "env");
    size_t inherited = 0;
    while (environ[inherited])
        inherited++;
    char **next = ow_alloc(inherited + json_object_size(added) + 2, sizeof *next);
    launch->environment = next;

    for (char **variable = environ; *variable; variable++) {
        if (is_inherited(fields, *variable) &&
            !json_object_getn(added, *variable, strcspn(*variable, "=")))
            *next++ = ow_copy(*variable);
    }
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach ((json_t *)added, name, value) {
        if (json_is_null(value))
            continue;
        if (!ow_c_string(value))
            return ow_fail(err, OW_INVALID, "the variable %s has a NUL", name);
        char *variable = ow_format("%s=%s", name, json_string_value(value));
        if (is_withheld(variable))
            free(variable);
        else
            *next++ = variable;
    }
    if (key)
        *next = ow_format("ONCEWARD_KEY=%s", key);
    return OW_OK;
}

/* Takes `path`, as the child would see it from its folder. Returns why it cannot run, or 0. */
static int try_program(struct ow_launch *launch, char *path)
{
    char *ours = ow_path_from(launch->folder ? launch->folder : ".", path);
    struct stat about;
    int error = access(ours, X_OK) == 0 && stat(ours, &about) == 0
                    ? (S_ISREG(about.st_mode) ? 0 : EACCES)
                    : errno;
    free(ours);
    if (error == 0)
        launch->program = path;
    else
        free(path);
    return error;
}

/* posix_spawnp() would search our PATH and not the child's, and cannot look without running. */
static enum ow_code find_program(struct ow_launch *launch, const char *search_path,
                                 struct ow_error *err)
{
    const char *name = launch->argv[0];
    if (strchr(name, '/')) {
        int error = try_program(launch, ow_copy(name));
        return error ? ow_fail(err, OW_INVALID, "cannot run %s: %s", name, strerror(error)) : OW_OK;
    }
    for (const char *at = search_path; *at; at += *at == ':') {
        int length = (int)strcspn(at, ":");
        if (length > 0 && try_program(launch, ow_format("%.*s/%s", length, at, name)) == 0)
            return OW_OK;
        at += length;
    }
    return ow_fail(err, OW_INVALID, "cannot run %s: there is no such program in PATH", name);
}

enum ow_code ow_launch_prepare(struct ow_launch *launch, const struct ow_request *request,
                               struct ow_error *err)
{
    const json_t *added = json_object_get(request->fields, "env");
    launch->folder = request->call->folder;
    launch->input = json_object_get(request->fields, "stdin");
    if (list_arguments(launch, json_object_get(request->fields, "argv"), err) != OW_OK ||
        list_environment(launch, request->fields, request->key, err) != OW_OK)
        return err->code;
    const char *search_path = ow_json_text(added, "PATH");
    if (!search_path)
        search_path = getenv("PATH");
    return find_program(launch, search_path ? search_path : _PATH_DEFPATH, err);
}

void ow_launch_free(struct ow_launch *launch)
{
    for (char **variable = launch->environment; variable && *variable; variable++)
        free(*variable);
    free(launch->environment);
    free(launch->argv);
    free(launch->program);
}

/* A file in memory and not a pipe: the child gets all of its input even if we die, and may leave
 * it unread. */
static bool open_input(const json_t *input, int *descriptor)
{
    size_t length = json_string_length(input);
    *descriptor = ow_memory_file_make();
    errno = *descriptor < 0 ? errno : ENOSPC; /* What a short write means. */
    return *descriptor >= 0 && (length == 0 || pwrite(*descriptor, json_string_value(input), length,
                                                      0) == (ssize_t)length);
}

static bool open_output(int *ours, int *theirs)
{
    int ends[2];
    if (!ow_pipe_make(ends))
        return false;
    *ours = ends[0];
    *theirs = ends[1];
    return fcntl(*ours, F_SETFL, O_NONBLOCK) == 0;
}

static void close_all(const int *descriptors, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (descriptors[i] >= 0)
            close(descriptors[i]);
    }
}

/* If whoever started us ignored SIGCHLD, the kernel would discard every exit status. */
static void keep_exit_statuses(void)
{
    struct sigaction action;
    if (sigaction(SIGCHLD, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
        signal(SIGCHLD, SIG_DFL);
}

/* A `group` of 0 is a new one. */
static int spawn(const struct ow_launch *launch, const int streams[STREAM_COUNT], pid_t group,
                 pid_t *pid)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < STREAM_COUNT; i++)
        posix_spawn_file_actions_adddup2(&actions, streams[i], i);
    ow_spawn_confine(&actions, STREAM_COUNT, launch->folder);

    posix_spawnattr_t attributes;
    sigset_t signals;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setpgroup(&attributes, group);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF |
                                              POSIX_SPAWN_SETSIGMASK);

    keep_exit_statuses();
    int error =
        posix_spawn(pid, launch->program, &actions, &attributes, launch->argv, launch->environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

/* A program such as timeout(1) leads a group of its own, so the keeper is told its id too. */
static int start_keeper(struct ow_child *child)
{
    static char script[] =
        "trap '' HUP INT TERM; exec >&- 2>&-; read -r own; read -r _;"
        "kill -s TERM -- ${own:+-$own} 0; sleep 0.2; kill -s KILL -- ${own:+-$own} 0";
    static char *argv[] = {"sh", "-c", script, "onceward-keeper", NULL};
    static char *environment[] = {"PATH=" _PATH_DEFPATH, NULL};
    const struct ow_launch shell = {_PATH_BSHELL, argv, environment, "/", NULL};
    int ends[2];
    if (!ow_pipe_make(ends))
        return errno;
    int error = spawn(&shell, (int[]){ends[0], ends[0], ends[0]}, 0, &child->keeper);
    close_all(ends, error ? 2 : 1);
    child->lifeline = ends[1];
    return error;
}

int ow_launch_start(const struct ow_launch *launch, const int streams[STREAM_COUNT],
                    struct ow_child *child)
{
    *child = (struct ow_child){0};
    int error = start_keeper(child);
    if (error == 0)
        error = spawn(launch, streams, child->keeper, &child->pid);
    if (error == 0)
        dprintf(child->lifeline, "%d\n", (int)child->pid);
    else
        ow_child_release(child);
    return error;
}

void ow_child_signal(const struct ow_child *child, int number)
{
    pid_t group = getpgid(child->pid);
    kill(-child->keeper, number);
    if (group != child->keeper)
        kill(group == child->pid ? -group : child->pid, number);
}

void ow_child_release(struct ow_child *child)
{
    if (child->keeper == 0)
        return;
    kill(child->keeper, SIGKILL);
    waitpid(child->keeper, NULL, 0);
    close(child->lifeline);
    child->keeper = 0;
}

enum ow_code ow_launch_spawn(const struct ow_launch *launch, struct ow_child *child, int outputs[2],
                             struct ow_error *err)
{
    int streams[STREAM_COUNT] = {-1, -1, -1};
    outputs[0] = outputs[1] = -1;
    bool is_open = open_input(launch->input, &streams[STDIN_FILENO]) &&
                   open_output(&outputs[0], &streams[STDOUT_FILENO]) &&
                   open_output(&outputs[1], &streams[STDERR_FILENO]);
    int error = is_open ? ow_launch_start(launch, streams, child) : errno;
    close_all(streams, STREAM_COUNT);
    if (is_open && error == 0)
        return OW_OK;
    close_all(outputs, 2);
    return ow_fail(err, OW_UNAVAILABLE, "cannot run %s: %s", launch->argv[0], strerror(error));
}
