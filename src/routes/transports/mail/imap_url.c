#include "routes/transports/mail/imap_url.h"

#include <curl/curl.h>
#include <iconv.h>
#include <string.h>

#include "base/text.h"

enum { GROWTH_MAX = 5 }; /* One byte can become "&AH8-". */

/* NULL if `text` is malformed, or glibc is older than 2.36 and lacks the encoding. */
static char *convert(char *text, const char *from, const char *to)
{
    iconv_t converter = iconv_open(to, from);
    if ((intptr_t)converter == -1)
        return NULL;
    size_t left = strlen(text);
    size_t room = left * GROWTH_MAX;
    char *converted = ow_alloc(room + 1, 1);
    char *end = converted;
    bool is_whole = iconv(converter, &text, &left, &end, &room) == 0 &&
                    iconv(converter, NULL, NULL, &end, &room) == 0;
    iconv_close(converter);
    if (is_whole)
        return converted;
    free(converted);
    return NULL;
}

/* There and back, since the decoder lets a name such as "Q&A" pass. */
static bool is_encoded(char *name)
{
    char *decoded = convert(name, "UTF-7-IMAP", "UTF-8");
    char *encoded = decoded ? convert(decoded, "UTF-8", "UTF-7-IMAP") : NULL;
    bool is_same = ow_same(encoded, name);
    free(encoded);
    free(decoded);
    return is_same;
}

char *ow_imap_url(const char *url)
{
    CURLU *parsed = ow_must(curl_url());
    char *name = NULL;
    char *respelled = NULL;
    curl_url_set(parsed, CURLUPART_URL, url, 0);
    curl_url_get(parsed, CURLUPART_PATH, &name, CURLU_URLDECODE);
    char *encoded = name && !is_encoded(name) ? convert(name, "UTF-8", "UTF-7-IMAP") : NULL;
    if (encoded && curl_url_set(parsed, CURLUPART_PATH, encoded, CURLU_URLENCODE) == CURLUE_OK)
        curl_url_get(parsed, CURLUPART_URL, &respelled, 0);
    char *copy = ow_copy(respelled ? respelled : url);
    curl_free(respelled);
    free(encoded);
    curl_free(name);
    curl_url_cleanup(parsed);
    return copy;
}
