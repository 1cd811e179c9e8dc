#include "base/trace.h"

#include <string.h>

#include "base/text.h"

struct ow_trace ow_trace_read(const char *text)
{
    static const size_t digits[] = {2, 32, 16, 2}; /* The version, two ids and the flags. */
    struct ow_trace trace = {""};
    const char *field = text;
    for (size_t i = 0; field && i < OW_COUNT(digits); i++) {
        bool is_last = i == OW_COUNT(digits) - 1;
        size_t length = strspn(field, "0123456789abcdef");
        /* A later version may have more fields. */
        bool may_go_on = !is_last || !ow_starts_with(text, "00");
        bool ends_well = field[length] == '-' ? may_go_on : is_last && !field[length];
        bool is_zero_id = length > 2 && strspn(field, "0") == length;
        field = length == digits[i] && ends_well && !is_zero_id ? field + length + 1 : NULL;
    }
    if (field && !ow_starts_with(text, "ff"))
        memcpy(trace.text, text, sizeof trace.text - 1);
    return trace;
}
