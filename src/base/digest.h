/* Hashes and random bytes, as lower-case hex. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stddef.h>

struct ow_hex {
    char text[65];
};

struct ow_hex ow_sha256(const void *bytes, size_t length);
/* Of its canonical form. */
struct ow_hex ow_sha256_of_json(const json_t *value);

/* Of bytes that come piece by piece. The end frees it. */
struct ow_hash;
struct ow_hash *ow_hash_new(void);
void ow_hash_add(struct ow_hash *hash, const void *bytes, size_t length);
struct ow_hex ow_hash_end(struct ow_hash *hash);

/* `digits` is at most 64. Fit for tokens. */
struct ow_hex ow_random_hex(size_t digits);

/* Takes the same time wherever the two differ. */
bool ow_same_secret(const char *left, const char *right);
