#include "core/calls/wording.h"

#include <string.h>

#include "base/json.h"
#include "core/calls/vocabulary.h"

/* Texts are compared by their shingles: each run of three words. */
enum {
    SHINGLE_WORDS = 3,
    SENTENCE_WORDS_MIN = 4,
    SENTENCE_BYTES_MIN = 18,
    SHARED_PERCENT_MIN = 60,
    VALUES_MAX = 16,
    VALUES_BYTES_MIN = 12,
};

struct shingles {
    uint64_t *hashes;
    size_t count;
};

struct ow_wording {
    struct ow_text words;     /* Folded. */
    struct shingles shingles; /* Sorted. */
};

/* Adds the values' words with no bars, since lines may be broken anew. */
static void add_words(struct ow_text *words, const json_t *value)
{
    struct ow_text lines = {0};
    ow_text_add_folded_values(&lines, value);
    char *folded = ow_fold_words(lines.bytes);
    ow_text_add(words, folded);
    free(folded);
    ow_text_free(&lines);
}

static struct shingles shingles_of(const char *words)
{
    struct shingles shingles = {0};
    uint64_t recent[SHINGLE_WORDS] = {0};
    for (size_t count = 1; words[1]; count++) {
        uint64_t hash = UINT64_C(0xcbf29ce484222325); /* FNV-1a. */
        while (*++words != ' ')
            hash = (hash ^ (unsigned char)*words) * UINT64_C(0x100000001b3);
        memmove(recent, recent + 1, sizeof recent - sizeof hash);
        recent[SHINGLE_WORDS - 1] = hash;
        if (count < SHINGLE_WORDS)
            continue;
        shingles.hashes = ow_grow(shingles.hashes, shingles.count, sizeof hash);
        shingles.hashes[shingles.count++] = recent[0] + 3 * recent[1] + 9 * recent[2];
    }
    return shingles;
}

static int compare_hashes(const void *left, const void *right)
{
    uint64_t first = *(const uint64_t *)left;
    uint64_t second = *(const uint64_t *)right;
    return (first > second) - (first < second);
}

struct ow_wording *ow_wording_new(const json_t *arguments)
{
    struct ow_wording *wording = ow_alloc(1, sizeof *wording);
    add_words(&wording->words, arguments);
    wording->shingles = shingles_of(wording->words.bytes);
    if (wording->shingles.count > 0)
        qsort(wording->shingles.hashes, wording->shingles.count, sizeof(uint64_t), compare_hashes);
    return wording;
}

void ow_wording_free(struct ow_wording *wording)
{
    if (!wording)
        return;
    ow_text_free(&wording->words);
    free(wording->shingles.hashes);
    free(wording);
}

static bool has_most_of(const struct ow_wording *wording, const char *words)
{
    const struct shingles *own = &wording->shingles;
    struct shingles other = shingles_of(words);
    size_t shared = 0;
    for (size_t i = 0; own->count > 0 && i < other.count; i++)
        shared += bsearch(&other.hashes[i], own->hashes, own->count, sizeof(uint64_t),
                          compare_hashes) != NULL;
    free(other.hashes);
    return shared > 0 && 100 * shared >= SHARED_PERCENT_MIN * other.count;
}

struct search {
    const struct ow_wording *wording;
    bool has_sentence;
    bool lacks_a_value;
    size_t values;
    size_t spaces;
    size_t bytes;
};

static void seek_scalar(struct search *it, const json_t *value)
{
    struct ow_text words = {0};
    add_words(&words, value);
    size_t spaces = 0; /* As written, so that a path or a URL is one word. */
    for (const char *at = json_string_value(value); at && *at; at++)
        spaces += *at == ' ' || *at == '\n';
    if (spaces + 1 >= SENTENCE_WORDS_MIN && words.length >= SENTENCE_BYTES_MIN)
        it->has_sentence = has_most_of(it->wording, words.bytes);
    /* Chinese and Japanese have no spaces. */
    else if (spaces == 0 && words.length >= 2 * SENTENCE_BYTES_MIN &&
             (unsigned char)words.bytes[1] >= 0xe0)
        it->has_sentence = strstr(it->wording->words.bytes, words.bytes) != NULL;
    it->lacks_a_value = it->lacks_a_value || ++it->values > VALUES_MAX ||
                        !strstr(it->wording->words.bytes, words.bytes);
    it->spaces += spaces;
    it->bytes += words.length - 1;
    ow_text_free(&words);
}

/* The limit on the content's depth bounds the recursion. */
static void seek(struct search *it, json_t *value)
{
    if (it->has_sentence)
        return;
    if (json_is_string(value) || ow_json_is_number(value)) {
        seek_scalar(it, value);
        return;
    }
    for (size_t i = 0; i < json_array_size(value); i++)
        seek(it, json_array_get(value, i));
    for (void *each = json_object_iter(value); each; each = json_object_iter_next(value, each))
        seek(it, json_object_iter_value(each));
}

bool ow_wording_carries(const struct ow_wording *wording, const json_t *earlier)
{
    struct search it = {.wording = wording};
    seek(&it, (json_t *)earlier);
    /* One path or name alone is shared by unrelated calls. */
    return it.has_sentence ||
           (!it.lacks_a_value && it.values + it.spaces >= 3 && it.bytes >= VALUES_BYTES_MIN);
}
