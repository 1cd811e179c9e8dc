/* The fields of an `exec` request, as a program that is ready to start. */
#pragma once

#include <sys/types.h>

#include "routes/exchange.h"

/* Starts as {0}, and borrows from the request. */
struct ow_launch {
    char *program; /* Its path. */
    char **argv;
    char **environment;
    const char *folder; /* NULL: ours. */
    const json_t *input;
};

/* A null in `env` withholds that variable. Fails if there is no such program to run. Free `launch`
 * either way. */
enum ow_code ow_launch_prepare(struct ow_launch *launch, const struct ow_request *request,
                               struct ow_error *err);
void ow_launch_free(struct ow_launch *launch);

/* A program that was started. Its process group is led by a keeper: a shell that waits on a pipe,
 * and ends the whole group if onceward dies, however that happens. */
struct ow_child {
    pid_t pid;
    pid_t keeper; /* 0 once it is released. */
    int lifeline;
};

/* Starts it with default signals and no descriptor but the standard three. The caller owns
 * `outputs`, from which its standard output and error can be read without blocking. After a failure
 * nothing has run. */
enum ow_code ow_launch_spawn(const struct ow_launch *launch, struct ow_child *child, int outputs[2],
                             struct ow_error *err);

/* The same, with these as its standard three. Returns 0, or an errno. */
int ow_launch_start(const struct ow_launch *launch, const int streams[3], struct ow_child *child);

/* To it and all that it started. It must not have been reaped. */
void ow_child_signal(const struct ow_child *child, int number);

/* Once it is reaped, or is to be left alone. A second call does nothing. */
void ow_child_release(struct ow_child *child);
