#include "base/base64.h"

#include <openssl/evp.h>
#include <string.h>

void ow_text_add_base64(struct ow_text *text, const void *bytes, size_t length)
{
    char *digits = ow_alloc(length / 3 + 2, 4);
    EVP_EncodeBlock((unsigned char *)digits, bytes, (int)length);
    ow_text_add(text, digits);
    free(digits);
}

void ow_text_add_base64url(struct ow_text *text, const void *bytes, size_t length)
{
    struct ow_text digits = {0};
    ow_text_add_base64(&digits, bytes, length);
    for (char *at = digits.bytes; (at = strpbrk(at, "+/"));)
        *at = *at == '+' ? '-' : '_';
    ow_text_add_bytes(text, digits.bytes, strcspn(digits.bytes, "="));
    ow_text_free(&digits);
}

bool ow_text_add_from_base64(struct ow_text *text, const char *digits, size_t length)
{
    unsigned char *bytes = ow_alloc(length / 4 + 1, 3);
    EVP_ENCODE_CTX *decoder = ow_must(EVP_ENCODE_CTX_new());
    int count = 0;
    int last = 0;
    EVP_DecodeInit(decoder);
    /* OpenSSL would take a dash for the end. */
    bool is_read =
        length <= INT32_MAX && !memchr(digits, '-', length) &&
        EVP_DecodeUpdate(decoder, bytes, &count, (const unsigned char *)digits, (int)length) >= 0 &&
        EVP_DecodeFinal(decoder, bytes + count, &last) == 1;
    if (is_read)
        ow_text_add_bytes(text, (const char *)bytes, (size_t)count + (size_t)last);
    EVP_ENCODE_CTX_free(decoder);
    free(bytes);
    return is_read;
}
