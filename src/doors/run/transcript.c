#include "doors/run/transcript.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "base/json_write.h"

enum { HEAD_BYTES = 4, PART_BYTES = 1 << 20, PARTS_MAX = OW_FILES_BYTES_MAX / PART_BYTES };

static void on_room(evutil_socket_t unused, short events, void *has_room)
{
    (void)unused, (void)events;
    *(bool *)has_room = true;
}

/* On the loop, so that the command's time-out and its end are seen while our reader stalls. */
static void await_room(struct event_base *loop, int stream)
{
    bool has_room = poll(&(struct pollfd){.fd = stream, .events = POLLOUT}, 1, 0) > 0 ||
                    event_base_once(loop, stream, EV_WRITE, on_room, &has_room, NULL) != 0;
    while (!has_room)
        event_base_loop(loop, EVLOOP_ONCE);
}

/* A reader that has left does not stop the command halfway. */
static void write_all(struct ow_run_session *session, int stream, const char *bytes, size_t length)
{
    while (length > 0) {
        await_room(session->loop, stream);
        ssize_t written = write(stream, bytes, length < PIPE_BUF ? length : PIPE_BUF);
        if (written < 0 && errno != EINTR && errno != EAGAIN) {
            session->output_error = errno == EPIPE ? session->output_error : errno;
            return;
        }
        if (written < 0)
            continue;
        bytes += written;
        length -= (size_t)written;
    }
}

static void keep_part(struct ow_transcript *transcript)
{
    struct ow_run_session *session = transcript->session;
    const struct ow_listener listener = ow_run_listener(session);
    ow_engine_keep_part(session->engine, transcript->serial, &transcript->records, &listener);
    transcript->is_cut = ow_run_await(session) != OW_OK;
    if (transcript->is_cut)
        return;
    transcript->parts = transcript->parts ? transcript->parts : json_array();
    json_array_append(transcript->parts, json_object_get(session->document, "digest"));
    ow_text_free(&transcript->records);
}

void ow_transcript_add(void *context, int stream, const char *bytes, size_t length)
{
    struct ow_transcript *transcript = context;
    const char head[HEAD_BYTES] = {(char)stream, (char)(length >> 16), (char)(length >> 8),
                                   (char)length};
    write_all(transcript->session, stream, bytes, length);
    transcript->is_cut |= json_array_size(transcript->parts) == PARTS_MAX;
    if (transcript->is_cut)
        return;
    ow_text_add_bytes(&transcript->records, head, sizeof head);
    ow_text_add_bytes(&transcript->records, bytes, length);
    if (transcript->records.length >= PART_BYTES)
        keep_part(transcript);
}

struct ow_text ow_transcript_end(struct ow_transcript *transcript, int status)
{
    struct ow_text answer = {0};
    json_t *head = json_pack("{si so* sb}", "status", status, "parts", transcript->parts, "cut",
                             transcript->is_cut);
    ow_text_add_json(&answer, head);
    ow_text_add(&answer, "\n");
    ow_text_add_bytes(&answer, ow_text_string(&transcript->records), transcript->records.length);
    ow_text_free(&transcript->records);
    json_decref(head);
    return answer;
}

static void write_records(struct ow_run_session *session, const char *bytes, size_t length)
{
    while (length >= HEAD_BYTES) {
        const unsigned char *head = (const unsigned char *)bytes;
        size_t size = (size_t)head[1] << 16 | (size_t)head[2] << 8 | head[3];
        if (size > length - HEAD_BYTES)
            return;
        write_all(session, head[0] == STDERR_FILENO ? STDERR_FILENO : STDOUT_FILENO,
                  bytes + HEAD_BYTES, size);
        bytes += HEAD_BYTES + size;
        length -= HEAD_BYTES + size;
    }
}

int ow_transcript_replay(struct ow_run_session *session, bool *is_whole)
{
    struct ow_text answer = session->answer;
    session->answer = (struct ow_text){0};
    size_t start = strcspn(answer.bytes, "\n");
    json_t *head = json_loadb(answer.bytes, start, 0, NULL);
    const json_t *parts = json_object_get(head, "parts");
    *is_whole = head && start < answer.length;
    for (size_t i = 0; *is_whole && i < json_array_size(parts); i++) {
        const struct ow_listener listener = ow_run_listener(session);
        ow_engine_read_part(session->engine, json_string_value(json_array_get(parts, i)),
                            &listener);
        *is_whole = ow_run_await(session) == OW_OK && session->answer.bytes;
        write_records(session, session->answer.bytes, session->answer.length);
    }
    if (*is_whole)
        write_records(session, answer.bytes + start + 1, answer.length - start - 1);
    *is_whole &= !json_is_true(json_object_get(head, "cut"));
    int status = (int)json_integer_value(json_object_get(head, "status"));
    json_decref(head);
    ow_text_free(&answer);
    return status;
}
