/* The calls that only Linux has. Each sets errno where it fails. */
#pragma once

#include <spawn.h>
#include <stdbool.h>
#include <stdint.h>

/* No child inherits these, not even one that another thread starts meanwhile. */
bool ow_pipe_make(int ends[2]);
int ow_memory_file_make(void); /* -1 if it fails. */

/* Writes one byte, to wake whoever polls the other end. */
void ow_pipe_ring(int descriptor);

/* The absolute path of this program, which the caller frees; or NULL. */
char *ow_own_path(void);

/* In the archive of `make dist`, makes the C library use the charsets that came with it. It must be
 * called before there is a second thread. */
void ow_use_bundled_charsets(void);

/* Since the machine started, with the time that it slept. */
int64_t ow_uptime_ms(void);

/* 48 random bits that change when the machine starts; 0 if they cannot be read. */
int64_t ow_boot_id(void);

/* Whether the other end of this TCP connection is a socket of this process's own user. */
bool ow_peer_is_own_user(int connection);

/* The child keeps no descriptor from `first_closed` up, and starts in `folder` unless that is NULL.
 */
void ow_spawn_confine(posix_spawn_file_actions_t *actions, int first_closed, const char *folder);

/* Locks on bytes that belong to the open file, and not to the process. `type` is as in fcntl(). */
bool ow_byte_lock(int descriptor, int64_t offset, short type);

/* 1 if another open file locks any of these bytes, else 0; -1 if that cannot be told. A `length` of
 * 0 is to the end. */
int ow_bytes_are_locked(int descriptor, int64_t offset, int64_t length);
