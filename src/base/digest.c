/* OpenSSL's older calls, since the newer ones take milliseconds to load its providers. */
#define OPENSSL_API_COMPAT 10101

#include "base/digest.h"

#include <assert.h>
#include <openssl/crypto.h>
#include <openssl/sha.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/json_write.h"

static struct ow_hex to_hex(const unsigned char bytes[SHA256_DIGEST_LENGTH])
{
    static const char digits[] = "0123456789abcdef";
    struct ow_hex hex = {{0}};
    for (size_t i = 0; i < SHA256_DIGEST_LENGTH; i++) {
        hex.text[2 * i] = digits[bytes[i] >> 4];
        hex.text[2 * i + 1] = digits[bytes[i] & 15];
    }
    return hex;
}

struct ow_hash {
    SHA256_CTX state;
};

struct ow_hex ow_sha256(const void *bytes, size_t length)
{
    SHA256_CTX state;
    unsigned char digest[SHA256_DIGEST_LENGTH];
    SHA256_Init(&state);
    SHA256_Update(&state, bytes, length);
    SHA256_Final(digest, &state);
    return to_hex(digest);
}

struct ow_hash *ow_hash_new(void)
{
    struct ow_hash *hash = ow_alloc(1, sizeof *hash);
    SHA256_Init(&hash->state);
    return hash;
}

void ow_hash_add(struct ow_hash *hash, const void *bytes, size_t length)
{
    SHA256_Update(&hash->state, bytes, length);
}

struct ow_hex ow_hash_end(struct ow_hash *hash)
{
    unsigned char digest[SHA256_DIGEST_LENGTH];
    SHA256_Final(digest, &hash->state);
    free(hash);
    return to_hex(digest);
}

struct ow_hex ow_sha256_of_json(const json_t *value)
{
    struct ow_text canonical = {0};
    ow_text_add_canonical_json(&canonical, value);
    struct ow_hex digest = ow_sha256(canonical.bytes, canonical.length);
    ow_text_free(&canonical);
    return digest;
}

struct ow_hex ow_random_hex(size_t digits)
{
    unsigned char bytes[SHA256_DIGEST_LENGTH];
    assert(digits <= 2 * sizeof bytes);
    if (getentropy(bytes, sizeof bytes) != 0)
        abort();
    struct ow_hex hex = to_hex(bytes);
    hex.text[digits] = '\0';
    return hex;
}

bool ow_same_secret(const char *left, const char *right)
{
    struct ow_hex one = ow_sha256(left, strlen(left));
    struct ow_hex other = ow_sha256(right, strlen(right));
    return CRYPTO_memcmp(one.text, other.text, sizeof one.text) == 0;
}
