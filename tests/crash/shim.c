/* Loaded with LD_PRELOAD, it asks the test (machine.py) before each call that the world can see.
 *
 * A question is "KIND DESCRIPTOR OFFSET LENGTH", on a new connection to the abstract socket
 * $CRASH_MACHINE. The answer is one byte: 0 to go on, or the errno to fail with. With no answer the
 * machine is down, and the process dies. */
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <unistd.h>

#define REAL(function) (__extension__(__typeof__(&(function))) dlsym(RTLD_NEXT, #function))

static bool may(const char *kind, int descriptor, off64_t offset, size_t length)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    const char *name = getenv("CRASH_MACHINE");
    int name_length =
        snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "%s", name ? name : "");
    size_t size = offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)name_length;
    char question[96];
    int question_length = snprintf(question, sizeof question, "%s %d %lld %zu", kind, descriptor,
                                   (long long)offset, length);

    int machine = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    unsigned char failure = 0;
    if (connect(machine, (struct sockaddr *)&address, (socklen_t)size) != 0 ||
        write(machine, question, (size_t)question_length) < 0 ||
        TEMP_FAILURE_RETRY(read(machine, &failure, 1)) != 1)
        raise(SIGKILL);
    close(machine);
    if (failure)
        errno = failure;
    return !failure;
}

__attribute__((constructor)) static void start(void)
{
    may("start", -1, 0, 0);
}

/* The parameters have the names that glibc gives them. */

ssize_t pwrite64(int fd, const void *buf, size_t n, off64_t offset)
{
    return may("write", fd, offset, n) ? REAL(pwrite64)(fd, buf, n, offset) : -1;
}

int ftruncate64(int fd, off64_t length)
{
    return may("write", fd, length, 0) ? REAL(ftruncate64)(fd, length) : -1;
}

/* The test's model of the disk does the syncing, so the real disk is not waited for. */
int fsync(int fd)
{
    return may("sync", fd, 0, 0) ? 0 : -1;
}

int fdatasync(int fildes)
{
    return fsync(fildes);
}

int unlink(const char *name)
{
    return may("name", -1, 0, 0) ? REAL(unlink)(name) : -1;
}

int rename(const char *old, const char *new)
{
    return may("name", -1, 0, 0) ? REAL(rename)(old, new) : -1;
}

/* libcurl's requests, and the parts of a streamed answer. */
ssize_t send(int fd, const void *buf, size_t n, int flags)
{
    return may("send", fd, 0, n) ? REAL(send)(fd, buf, n, flags) : -1;
}

/* libmicrohttpd's answers, when it has the head and the body together. */
ssize_t sendmsg(int fd, const struct msghdr *message, int flags)
{
    return may("answer", fd, 0, 0) ? REAL(sendmsg)(fd, message, flags) : -1;
}

/* libevent's messages over pipes. */
ssize_t writev(int fd, const struct iovec *iovec, int count)
{
    return may("send", fd, 0, 0) ? REAL(writev)(fd, iovec, count) : -1;
}

int posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *file_actions,
                const posix_spawnattr_t *attrp, char *const argv[], char *const envp[])
{
    return may("send", -1, 0, 0) ? REAL(posix_spawn)(pid, path, file_actions, attrp, argv, envp)
                                 : errno;
}
