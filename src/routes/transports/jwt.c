#include "routes/transports/jwt.h"

#include <openssl/crypto.h>
#include <openssl/hmac.h>
#include <string.h>

#include "base/base64.h"
#include "base/clock.h"
#include "base/json.h"
#include "base/json_write.h"

/* Takes `value`. */
static void add_segment(struct ow_text *token, json_t *value)
{
    char *written = ow_json_write(value);
    ow_text_add_base64url(token, written, strlen(written));
    free(written);
    json_decref(value);
}

static void add_signature(struct ow_text *token, const void *key, size_t key_length)
{
    unsigned char signature[EVP_MAX_MD_SIZE];
    unsigned length = 0;
    ow_must(HMAC(EVP_sha256(), key, (int)key_length, (const unsigned char *)token->bytes,
                 token->length, signature, &length));
    ow_text_add(token, ".");
    ow_text_add_base64url(token, signature, length);
}

char *ow_jwt_sign(const json_t *terms, int64_t now)
{
    int64_t expires_at = now + json_integer_value(json_object_get(terms, "lifetime_ms"));
    json_t *claims = json_deep_copy(json_object_get(terms, "claims"));
    json_object_set_new(claims, "iat", json_integer(now / OW_SECOND_MS));
    json_object_set_new(claims, "exp", json_integer(expires_at / OW_SECOND_MS));

    struct ow_text token = {0};
    add_segment(&token, json_pack("{s:s, s:s, s:s*}", "alg", "HS256", "typ", "JWT", "kid",
                                  ow_json_text(terms, "key_id")));
    ow_text_add(&token, ".");
    add_segment(&token, claims);

    const char *secret = ow_json_text(terms, "secret");
    if (secret) {
        add_signature(&token, secret, strlen(secret));
    } else {
        long length = 0;
        unsigned char *key =
            ow_must(OPENSSL_hexstr2buf(ow_json_text(terms, "hex_secret"), &length));
        add_signature(&token, key, (size_t)length);
        OPENSSL_clear_free(key, (size_t)length);
    }
    return ow_text_take(&token);
}
