/* No history has an article, or a destination with a target. */
#include <stdlib.h>

#define UNREACHED(name) \
    void name(void); \
    void name(void) \
    { \
        abort(); \
    }

UNREACHED(ow_store_has_part)
UNREACHED(ow_store_part)
UNREACHED(ow_store_add_part)
UNREACHED(ow_store_use_part)
UNREACHED(ow_store_has_subjects)
UNREACHED(ow_store_target)
UNREACHED(ow_store_set_target)
UNREACHED(ow_serials_add)
