#include "article/media.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"

static const struct {
    const char *ending, *type;
} types[] = {
    {".apng", "image/apng"},     {".avif", "image/avif"},  {".bmp", "image/bmp"},
    {".gif", "image/gif"},       {".ico", "image/x-icon"}, {".jpeg", "image/jpeg"},
    {".jpg", "image/jpeg"},      {".png", "image/png"},    {".svg", "image/svg+xml"},
    {".webp", "image/webp"},     {".m4v", "video/mp4"},    {".mov", "video/quicktime"},
    {".mp4", "video/mp4"},       {".ogv", "video/ogg"},    {".webm", "video/webm"},
    {".aac", "audio/aac"},       {".flac", "audio/flac"},  {".m4a", "audio/mp4"},
    {".mp3", "audio/mpeg"},      {".oga", "audio/ogg"},    {".ogg", "audio/ogg"},
    {".opus", "audio/ogg"},      {".wav", "audio/wav"},    {".vtt", "text/vtt"},
    {".pdf", "application/pdf"},
};

const char *ow_media_type(const char *name)
{
    const char *ending = strrchr(name, '.');
    for (size_t i = 0; ending && i < OW_COUNT(types); i++)
        if (strcasecmp(ending, types[i].ending) == 0)
            return types[i].type;
    return NULL;
}

size_t ow_media_ending_length(const char *text)
{
    for (size_t i = 0; *text == '.' && i < OW_COUNT(types); i++) {
        size_t length = strlen(types[i].ending);
        if (strncasecmp(text, types[i].ending, length) == 0 &&
            !isalnum((unsigned char)text[length]))
            return length;
    }
    return 0;
}

bool ow_has_media_ending(const char *text)
{
    const char *dot = strchr(text, '.');
    while (dot && ow_media_ending_length(dot) == 0)
        dot = strchr(dot + 1, '.');
    return dot != NULL;
}

bool ow_is_web_page(const char *start)
{
    static const char *const openings[] = {"<!doctype html", "<html", "<head", "<body"};
    start += strspn(start, " \t\r\n\uFEFF");
    for (size_t i = 0; i < OW_COUNT(openings); i++)
        if (strncasecmp(start, openings[i], strlen(openings[i])) == 0)
            return true;
    return false;
}

static bool is_plain_text(const char *start, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (!isprint((unsigned char)start[i]) && !isspace((unsigned char)start[i]))
            return false;
    return true;
}

const char *ow_media_fault(const char *name, const char *start, size_t length)
{
    const char *type = ow_media_type(name);
    if (length == 0)
        return "is empty";
    if (ow_starts_with(start, "version https://git-lfs"))
        return "is only a pointer of Git LFS; run `git lfs pull`";
    if (ow_is_web_page(start))
        return "holds a web page; download it again";
    if (ow_same(type, "image/svg+xml"))
        return strchr(start, '<') ? NULL : "holds text that is no drawing";
    return ow_starts_with(type, "image/") && is_plain_text(start, length)
               ? "holds text, and no picture"
               : NULL;
}
