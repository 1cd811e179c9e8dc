#include "base/platform.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

bool ow_pipe_make(int ends[2])
{
    return pipe2(ends, O_CLOEXEC) == 0;
}

int ow_memory_file_make(void)
{
    return memfd_create("onceward", MFD_CLOEXEC);
}

void ow_pipe_ring(int descriptor)
{
    while (write(descriptor, "", 1) < 0 && errno == EINTR) {
    }
}

char *ow_own_path(void)
{
    return realpath("/proc/self/exe", NULL);
}

void ow_spawn_confine(posix_spawn_file_actions_t *actions, int first_closed, const char *folder)
{
    posix_spawn_file_actions_addclosefrom_np(actions, first_closed);
    if (folder)
        posix_spawn_file_actions_addchdir_np(actions, folder);
}

bool ow_byte_lock(int descriptor, int64_t offset, short type)
{
    return fcntl(descriptor, F_OFD_SETLK,
                 &(struct flock){.l_type = type, .l_start = offset, .l_len = 1}) == 0;
}

int ow_bytes_are_locked(int descriptor, int64_t offset, int64_t length)
{
    struct flock range = {.l_type = F_WRLCK, .l_start = offset, .l_len = length};
    return fcntl(descriptor, F_OFD_GETLK, &range) == 0 ? range.l_type != F_UNLCK : -1;
}
