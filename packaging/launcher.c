/* bin/onceward in the archive of `make dist`. It is linked statically, and starts the real program
 * with the loader and the libraries in lib/onceward. It sets no variable, so the commands that
 * routes run keep the system's libraries. */
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int count, char **words)
{
    char *self = realpath("/proc/self/exe", NULL);
    char *copy = self ? strdup(self) : NULL;
    char *folder = NULL;
    char *loader = NULL;
    char *program = NULL;
    if (count < 1 || !copy || asprintf(&folder, "%s/lib/onceward", dirname(dirname(copy))) < 0 ||
        asprintf(&loader, "%s/onceward", folder) < 0 ||
        asprintf(&program, "%s/program", folder) < 0) {
        perror("onceward: cannot find its own file in /proc");
        exit(EXIT_FAILURE);
    }
    /* To the loader, $ORIGIN is the program's folder. */
    char *const first[] = {loader, "--library-path", "$ORIGIN", "--argv0", self, program};
    char **all = (char **)calloc(sizeof first / sizeof *first + (size_t)count, sizeof *all);
    if (all) {
        memcpy((void *)all, (const void *)first, sizeof first);
        memcpy((void *)(all + sizeof first / sizeof *first), (void *)(words + 1),
               (size_t)count * sizeof *all);
        execv(loader, all);
    }
    (void)fprintf(stderr,
                  "onceward: cannot start %s. Keep bin and lib together, as in the archive\n",
                  loader);
    exit(EXIT_FAILURE);
}
