#include "base/platform.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <libgen.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "base/memory.h"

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

/* The archive's launcher starts a loader of its own, and passes its own path as the first word. */
static bool is_bundled(void)
{
    return getauxval(AT_BASE) == 0;
}

char *ow_own_path(void)
{
    return realpath(is_bundled() ? program_invocation_name : "/proc/self/exe", NULL);
}

/* The variable is read once, and must not reach a child, which has the system's C library. */
void ow_use_bundled_charsets(void)
{
    char *loader = is_bundled() ? realpath("/proc/self/exe", NULL) : NULL;
    if (!loader)
        return;
    char *folder = ow_format("%s/gconv", dirname(loader));
    setenv("GCONV_PATH", folder, true);
    iconv_close(iconv_open("UTF-8", "UTF-8"));
    unsetenv("GCONV_PATH");
    free(folder);
    free(loader);
}

int64_t ow_uptime_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_BOOTTIME, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static int64_t boot_id;

static void read_boot_id(void)
{
    enum { LAST_GROUP = 24 }; /* Of a UUID: twelve digits. */
    char uuid[40] = "";
    FILE *file = fopen("/proc/sys/kernel/random/boot_id", "re");
    if (file && fgets(uuid, sizeof uuid, file))
        boot_id = strtoll(uuid + LAST_GROUP, NULL, 16);
    if (file)
        fclose(file);
}

int64_t ow_boot_id(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_boot_id);
    return boot_id;
}

/* Returns the address family, or 0. */
static sa_family_t read_end(int connection, bool is_theirs, __be16 *port, __be32 address[4])
{
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    } end = {0};
    socklen_t size = sizeof end;
    if ((is_theirs ? getpeername(connection, &end.any, &size)
                   : getsockname(connection, &end.any, &size)) != 0)
        return 0;
    *port = end.any.sa_family == AF_INET ? end.v4.sin_port : end.v6.sin6_port;
    if (end.any.sa_family == AF_INET)
        address[0] = end.v4.sin_addr.s_addr;
    else
        memcpy(address, &end.v6.sin6_addr, sizeof end.v6.sin6_addr);
    return end.any.sa_family;
}

bool ow_peer_is_own_user(int connection)
{
    struct {
        struct nlmsghdr head;
        struct inet_diag_req_v2 body;
    } question = {{sizeof question, SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST, 0, 0},
                  {.sdiag_protocol = IPPROTO_TCP,
                   .idiag_states = ~0U,
                   .id.idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}}};
    struct {
        struct nlmsghdr head;
        struct inet_diag_msg body;
    } answer = {0};
    struct inet_diag_sockid *id = &question.body.id;
    question.body.sdiag_family = (__u8)read_end(connection, true, &id->idiag_sport, id->idiag_src);
    read_end(connection, false, &id->idiag_dport, id->idiag_dst);
    int kernel = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
    bool is_answered = kernel >= 0 && send(kernel, &question, sizeof question, 0) > 0 &&
                       recv(kernel, &answer, sizeof answer, MSG_DONTWAIT) == sizeof answer &&
                       answer.head.nlmsg_type == SOCK_DIAG_BY_FAMILY;
    if (kernel >= 0)
        close(kernel);
    /* A socket that its process has closed has no inode, and may show as root's. For one that is
     * gone, the kernel gives whichever listens on its port. */
    return is_answered && answer.body.idiag_inode != 0 && answer.body.idiag_state != TCP_LISTEN &&
           answer.body.idiag_uid == geteuid();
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
