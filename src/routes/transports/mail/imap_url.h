/* An IMAP URL names its mailbox in UTF-8 (RFC 5092), but a server wants modified UTF-7 (RFC 3501),
 * and libcurl converts nothing. */
#pragma once

/* `url` with its mailbox in modified UTF-7, unless it is so already. The caller frees it. */
char *ow_imap_url(const char *url);
