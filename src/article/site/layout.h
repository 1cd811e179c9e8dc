/* The names in a public folder that are the site's own, so that no article may have them. */
#pragma once

#define OW_SITE_INDEX "index.html"
#define OW_SITE_FEED "feed.xml"

/* Every page and feed says that it is the renderer's to replace. */
#define OW_SITE_MARK "<!-- Made by onceward, which overwrites any file that has this line. -->"
