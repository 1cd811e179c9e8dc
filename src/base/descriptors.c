#include "base/descriptors.h"

#include <sys/resource.h>
#include <unistd.h>

size_t ow_raise_descriptor_limit(void)
{
    const rlim_t wanted = OW_DESCRIPTORS_WANTED;
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur >= wanted)
        return wanted;
    struct rlimit raised = {limit.rlim_max < wanted ? limit.rlim_max : wanted, limit.rlim_max};
    return setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur;
}

bool ow_has_descriptors_needed(void)
{
    int spares[OW_DESCRIPTORS_NEEDED];
    size_t count = 0;
    while (count < OW_DESCRIPTORS_NEEDED && (spares[count] = dup(STDIN_FILENO)) >= 0)
        count++;
    for (size_t i = 0; i < count; i++)
        close(spares[i]);
    return count == OW_DESCRIPTORS_NEEDED;
}
