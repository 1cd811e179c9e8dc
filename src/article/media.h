/* The kinds of file that an article may bring: pictures, video, sound, captions and PDF. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The media type for this file's name, or NULL if it is of no such kind. */
const char *ow_media_type(const char *name);

/* Of the ending, dot included, that `text` starts with; 0 if it starts with none of them. */
size_t ow_media_ending_length(const char *text);

bool ow_has_media_ending(const char *text); /* Anywhere. */

/* Whether the first bytes of a file, which end with a NUL, are those of a web page. */
bool ow_is_web_page(const char *start);

/* Why a file that starts so is not what its name says, in words that follow the name; or NULL. */
const char *ow_media_fault(const char *name, const char *start, size_t length);
