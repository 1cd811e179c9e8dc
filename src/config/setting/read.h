/* Settings as typed values. Each function refuses a setting of the wrong type, and then returns
 * its `fallback`, as it does for a NULL setting: a key that was left out. */
#pragma once

#include <stdint.h>

#include "config/setting/setting.h"

/* A list of words, for ow_read_keys(). */
#define OW_WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

bool ow_read_kind(struct ow_loader *loader, const struct ow_setting *setting,
                  enum ow_node_kind kind);

/* The first child of a list or map of this kind, or NULL. */
const struct ow_setting *ow_read_first(struct ow_loader *loader, const struct ow_setting *setting,
                                       enum ow_node_kind kind);

/* For one value, or a list of them: the first of a chain, or NULL. */
const struct ow_setting *ow_read_each(struct ow_loader *loader, const struct ow_setting *setting);

/* Whether it is a map with no keys but those in the two lists; `more` may be NULL. */
bool ow_read_keys(struct ow_loader *loader, const struct ow_setting *setting,
                  const char *const *keys, const char *const *more);

/* As ow_setting_get(), for a key that must be there. */
const struct ow_setting *ow_require(struct ow_loader *loader, const struct ow_setting *map,
                                    const char *key);

/* The child of `map` that has one of `keys`, or NULL. Two are refused. */
const struct ow_setting *ow_read_one_of(struct ow_loader *loader, const struct ow_setting *map,
                                        const char *const *keys);

/* Text without placeholders; the second also refuses empty text. */
const char *ow_read_any_text(struct ow_loader *loader, const struct ow_setting *setting,
                             const char *fallback);
const char *ow_read_text(struct ow_loader *loader, const struct ow_setting *setting,
                         const char *fallback);

/* The index in `words`. */
int ow_read_word(struct ow_loader *loader, const struct ow_setting *setting,
                 const char *const *words, int fallback);
bool ow_read_flag(struct ow_loader *loader, const struct ow_setting *setting, bool fallback);
bool ow_read_is_off(struct ow_loader *loader, const struct ow_setting *setting);
size_t ow_read_count(struct ow_loader *loader, const struct ow_setting *setting, size_t most,
                     size_t fallback);
size_t ow_read_size(struct ow_loader *loader, const struct ow_setting *setting, size_t fallback);

/* The second also refuses zero. */
int64_t ow_read_any_duration(struct ow_loader *loader, const struct ow_setting *setting,
                             int64_t fallback_ms);
int64_t ow_read_duration(struct ow_loader *loader, const struct ow_setting *setting,
                         int64_t fallback_ms);

/* These fall back to NULL. A path is made absolute. */
const char *ow_read_path(struct ow_loader *loader, const struct ow_setting *setting);
const char *ow_read_address(struct ow_loader *loader, const struct ow_setting *setting);
const char *ow_read_pointer(struct ow_loader *loader, const struct ow_setting *setting);

/* Refuses what RFC 6901 does not allow. */
void ow_check_pointer(struct ow_loader *loader, const struct ow_node *at, const char *pointer);

/* Refuses a name that is not made of letters, digits, - and _. */
void ow_check_name(struct ow_loader *loader, const struct ow_node *at, const char *name);
