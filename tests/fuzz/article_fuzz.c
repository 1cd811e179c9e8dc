/* Input: a Markdown file with front matter. Its version does not depend on how it was saved, and
 * the file that a recipe writes from it reads back as the same article. */
#include <string.h>

#include "article/source/article.h"
#include "article/source/writing.h"
#include "base/json.h"
#include "base/json_write.h"
#include "fuzz.h"

static bool read_article(const struct ow_text *text, enum saving saving, struct ow_article *out,
                         struct ow_error *err)
{
    const char *path = save("post.md", text, saving);
    return ow_article_read(path, NULL, NULL, &OW_DEFAULT_LIMITS, out, err) == OW_OK;
}

static void require_same(const struct ow_article *article, const struct ow_text *text,
                         enum saving saving)
{
    struct ow_article again;
    struct ow_error err;
    REQUIRE(read_article(text, saving, &again, &err), "%s\nis refused: %s", text->bytes,
            err.message);
    REQUIRE(ow_same(article->slug, again.slug), "the slug %s became %s", article->slug, again.slug);
    REQUIRE(json_equal(article->content, again.content), "%s became %s",
            ow_json_write(article->content), ow_json_write(again.content));
    ow_article_free(&again);
}

static void require_round_trip(const struct ow_article *article)
{
    json_t *source = NULL;
    struct ow_error err;
    if (ow_article_source(article->content, article->slug, &source, &err) != OW_OK) {
        require_sentence(err.message);
        return;
    }
    struct ow_text text = {0};
    ow_text_add_spelled(&text, source);
    require_same(article, &text, AS_IT_IS);
    ow_text_free(&text);
    json_decref(source);
}

void fuzz(const struct ow_text *input)
{
    struct ow_article article;
    struct ow_error err;
    if (!read_article(input, AS_IT_IS, &article, &err)) {
        require_sentence(err.message);
        REQUIRE(strstr(err.message, "post.md:"), "no line is named: %s", err.message);
        return;
    }
    REQUIRE(article.content, "there is no content");
    require_sound_json(article.content);
    const char *markdown = ow_json_text(article.content, "markdown");
    REQUIRE(*markdown != '\n' && ow_ends_with(markdown, "\n") && !ow_ends_with(markdown, "\n\n") &&
                !strchr(markdown, '\r'),
            "the body's line ends are not plain");
    REQUIRE(!strchr(article.slug, '/') && *article.slug != '.', "the slug is a path");
    if (is_saved_plainly(input))
        require_same(&article, input, AS_ON_WINDOWS);
    require_round_trip(&article);
    ow_article_free(&article);
}
