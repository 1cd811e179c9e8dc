/* JSON that stays as its bytes. What passes through must come out as it went in, and real peers
 * write what Jansson refuses: half a surrogate pair, a key twice, an integer past 64 bits. */
#pragma once

#include <jansson.h>

#include "base/text.h"

/* Borrows its bytes. {0} stands for a value that is absent, and every function accepts it. */
struct ow_span {
    const char *bytes;
    size_t length;
};

struct ow_span ow_span_of(const char *string);
struct ow_span ow_span_of_text(const struct ow_text *text);

/* Whether it is one JSON value, with no space around it. The rest of this file assumes so. */
bool ow_span_is_json(struct ow_span span);

bool ow_span_is(struct ow_span span, const char *literal);
bool ow_span_is_object(struct ow_span span);
bool ow_span_is_list(struct ow_span span);

/* The last member with this name, as JavaScript and Python read it. */
struct ow_span ow_span_member(struct ow_span object, const char *name);

/* Moves `*item`, which starts as {0}, to the next element. False after the last. */
bool ow_span_next(struct ow_span list, struct ow_span *item);

/* The same for the members of an object. `*value` starts as {0}. */
bool ow_span_next_member(struct ow_span object, struct ow_span *key, struct ow_span *value);

/* The caller owns each result, which is NULL if Jansson cannot read the value. The second is also
 * NULL for anything but a string with no NUL. */
json_t *ow_span_parse(struct ow_span span);
char *ow_span_string(struct ow_span span);

/* Adds `object` with `value` at `path`, a list of names that ends with NULL. Objects are made along
 * the path where there are none. An absent value removes the member. */
void ow_text_add_edited(struct ow_text *text, struct ow_span object, const char *const *path,
                        struct ow_span value);

#define OW_PATH(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The same, in place, for an object that `text` holds. */
void ow_text_edit(struct ow_text *text, const char *const *path, struct ow_span value);
