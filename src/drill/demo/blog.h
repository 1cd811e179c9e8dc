/* A blog that misbehaves on cue, and counts what really happens to it. It enforces no key: every
 * request to save makes a post.
 *
 *     POST ENTRANCE/posts      saves {title, html, key}
 *     GET  ENTRANCE/posts      lists {id, url, key}
 *     POST ENTRANCE/deliver    shows the newest post to readers
 *     GET  /  and  /N/         the front page, and the post that is delivered
 */
#pragma once

#include <event2/event.h>
#include <stdbool.h>

#include "base/error.h"

/* The first three happen once. */
struct ow_blog_faults {
    bool loses_answer;         /* It saves the post, and hangs up. */
    bool fails_delivery;       /* It refuses to deliver. */
    bool drops_last_paragraph; /* From the page that a reader gets. */
    bool api_is_down;
    bool api_denies;
};

struct ow_blog_counts {
    size_t posts;
    size_t deliveries;
    size_t webhook_requests;
    size_t whole_pages; /* Of the article, served to readers. */
};

struct ow_blog {
    char *url;     /* Where readers come. */
    char *api_url; /* The two entrances. */
    char *webhook_url;
    struct ow_blog_counts counts;
    struct ow_blog_inside *inside;
};

/* Listens on loopback. `*blog` must not move, and is to be closed after a failure too. */
enum ow_code ow_blog_open(struct ow_blog *blog, struct event_base *loop,
                          struct ow_blog_faults faults, struct ow_error *err);
void ow_blog_close(struct ow_blog *blog);
