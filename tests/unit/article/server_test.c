#include <glob.h>
#include <netinet/in.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "article/scratch.h"
#include "article/site/server.h"

struct site {
    struct event_base *base;
    struct sockaddr_in address;
    char *listen;
    struct ow_site_server *server;
};

/* The address is held while the server starts, as if by another onceward that then exits. */
static struct site start(void)
{
    struct site site = {.base = event_base_new(),
                        .address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}}};
    struct sockaddr *address = (struct sockaddr *)&site.address;
    int other = socket(AF_INET, SOCK_STREAM, 0);
    assert_int_equal(bind(other, address, sizeof site.address), 0);
    assert_int_equal(listen(other, 1), 0);
    assert_int_equal(getsockname(other, address, &(socklen_t){sizeof site.address}), 0);
    site.listen = ow_format("127.0.0.1:%d", ntohs(site.address.sin_port));

    struct ow_served_folder served = {"public", site.listen, "http://blog.example/notes/"};
    site.server = ow_site_server_start(site.base, &served);
    assert_false(ow_site_server_listens(site.server));
    close(other);
    while (!ow_site_server_listens(site.server))
        assert_int_equal(event_base_loop(site.base, EVLOOP_ONCE), 0);
    return site;
}

static void stop(struct site *site)
{
    ow_site_server_free(site->server);
    event_base_free(site->base);
    free(site->listen);
}

static void on_answer(evutil_socket_t client, short events, void *answer)
{
    char chunk[4096];
    (void)events;
    ssize_t length = read(client, chunk, sizeof chunk);
    ow_text_add_bytes(answer, length > 0 ? chunk : "<end>", length > 0 ? (size_t)length : 5);
}

static int connect_to(const struct site *site)
{
    int client = socket(AF_INET, SOCK_STREAM, 0);
    assert_int_equal(connect(client, (const struct sockaddr *)&site->address, sizeof site->address),
                     0);
    return client;
}

static char *ask(const struct site *site, const char *line)
{
    int client = connect_to(site);
    char *request = ow_format("%s HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\n", line);
    assert_int_equal(write(client, request, strlen(request)), strlen(request));
    struct ow_text answer = {0};
    while (!ow_ends_with(ow_text_string(&answer), "<end>")) {
        size_t before = answer.length;
        event_base_once(site->base, client, EV_READ, on_answer, &answer, NULL);
        while (answer.length == before)
            event_base_loop(site->base, EVLOOP_ONCE);
    }
    close(client);
    free(request);
    return ow_text_take(&answer);
}

static void readers_get_the_folder_and_nothing_else(void **unused)
{
    static const struct {
        const char *request, *want;
    } rows[] = {
        {"GET /notes/", "\r\n\r\nlisting<end>"},
        {"GET /notes/n%C3%A9/?from=feed", "\r\n\r\narticle<end>"},
        {"GET /notes/", "Content-Type: text/html; charset=utf-8"},
        {"GET /notes/", "Cache-Control: no-cache"},
        {"GET /notes/empty.PNG", "Content-Type: image/png"},
        {"HEAD /notes/", "Content-Length: 7"},
        {"HEAD /notes/", "\r\n\r\n<end>"},
        {"HEAD /notes/absent/", "\r\n\r\n<end>"},
        {"GET /notes", "Location: /notes/\r"},
        {"GET /notes/n%C3%A9?a=b", "Location: /notes/n%C3%A9/?a=b\r"},
        {"POST /notes/", " 405 "},
        {"GET /", " 404 "},
        {"GET /notesindex.html", " 404 "},
        {"GET /notes/absent/", " 404 "},
        {"GET /notes/../public-not/secret", " 404 "},
        {"GET /notes/%2e%2e%2fpublic-not/secret", " 404 "},
        {"GET /notes/index.html%00.png", " 404 "},
        {"GET /notes/.hidden", " 404 "},
        {"GET /notes/link-out", " 404 "},
        {"GET /notes/link-to-hidden", " 404 "},
        {"GET /notes/pipe", " 404 "},
    };
    (void)unused;
    struct site site = start();
    put("public/index.html", "listing");
    put("public/né/index.html", "article");
    put("public/empty.PNG", "");
    put("public/.hidden", "secret");
    put("public-not/secret", "secret");
    assert_int_equal(symlink("../public-not/secret", "public/link-out"), 0);
    assert_int_equal(symlink(".hidden", "public/link-to-hidden"), 0);
    assert_int_equal(mkfifo("public/pipe", 0600), 0);
    for (size_t i = 0; i < OW_COUNT(rows); i++) {
        char *answer = ask(&site, rows[i].request);
        if (!strstr(answer, rows[i].want))
            fail_msg("%s: got %s", rows[i].request, answer);
        free(answer);
    }
    stop(&site);
}

static size_t open_descriptors(void)
{
    glob_t found;
    assert_int_equal(glob("/proc/self/fd/*", GLOB_NOSORT, NULL, &found), 0);
    size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

static void silent_clients_neither_use_up_descriptors_nor_keep_readers_out(void **unused)
{
    int silent[OW_SITE_CONNECTIONS_MAX + 20];
    (void)unused;
    struct site site = start();
    put("public/index.html", "listing");
    for (size_t i = 0; i < OW_COUNT(silent); i++)
        silent[i] = connect_to(&site);
    size_t before = open_descriptors();
    event_base_loop(site.base, EVLOOP_ONCE);
    assert_int_equal(open_descriptors() - before, OW_SITE_CONNECTIONS_MAX);

    char *answer = ask(&site, "GET /notes/");
    assert_non_null(strstr(answer, "listing"));
    assert_int_equal(recv(silent[0], &(char){0}, 1, MSG_DONTWAIT), 0);
    free(answer);
    for (size_t i = 0; i < OW_COUNT(silent); i++)
        close(silent[i]);
    stop(&site);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(readers_get_the_folder_and_nothing_else),
        SCRATCH_TEST(silent_clients_neither_use_up_descriptors_nor_keep_readers_out),
    };
    signal(SIGPIPE, SIG_IGN);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
