/* RFC 4648. */
#pragma once

#include "base/text.h"

void ow_text_add_base64(struct ow_text *text, const void *bytes, size_t length);
void ow_text_add_base64url(struct ow_text *text, const void *bytes, size_t length); /* Unpadded. */

/* Adds the bytes that it stands for. It may have line breaks. False if it is no base64. */
bool ow_text_add_from_base64(struct ow_text *text, const char *digits, size_t length);
