/* Runs the git program in a scratch repository whose `origin` is the request's remote. The user's
 * own git settings apply, such as credential helpers and SSH keys, but nothing may prompt. */
#pragma once

#include "routes/transports/blocking.h"

/* A list of arguments, which ends at the first that is NULL. */
#define OW_GIT(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Starts with `blocking` and `repository`, and the rest {0}. */
struct ow_git {
    struct ow_blocking *blocking;
    char *repository;     /* Its work tree, which stays empty unless a `check` needs it. */
    struct ow_text input; /* For the next run, which takes it. */

    /* Of the last run. */
    int status; /* -1 if it did not exit by itself. */
    struct ow_text output;
    struct ow_text errors;
};

/* Whether it exited with 0. It is ended as soon as the exchange is stopped. */
bool ow_git_run(struct ow_git *git, const char *const *arguments);

/* The same for any program, in the work tree. `argv` and `env` are as for `exec`, and are taken. */
bool ow_git_run_in_tree(struct ow_git *git, json_t *argv, json_t *env);

/* Removes the repository too. */
void ow_git_free(struct ow_git *git);
