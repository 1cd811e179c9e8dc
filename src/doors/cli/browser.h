/* The user's browser: $BROWSER, or on a desktop its default. */
#pragma once

/* It is silent if there is none, so print the URL or path too. The browser outlives us. */
void ow_open_browser(const char *url);
