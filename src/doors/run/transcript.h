/* What a command wrote, kept for its repeats with one part in memory at a time.
 *
 * This is part of the ledger's format. The answer is a line of JSON, {status, parts, cut}, and then
 * the records that fill no part. A record is its stream's number in one byte, its length in three
 * (the highest first), and that many bytes. */
#pragma once

#include "doors/run/session.h"

/* Starts as {session, serial}. */
struct ow_transcript {
    struct ow_run_session *session;
    int64_t serial;
    struct ow_text records;
    json_t *parts;
    bool is_cut; /* It is past the limit, or the ledger failed to take a part. */
};

/* Also writes them to our own `stream`. `context` is the transcript. */
void ow_transcript_add(void *context, int stream, const char *bytes, size_t length);

/* Frees the transcript, and gives the answer. */
struct ow_text ow_transcript_end(struct ow_transcript *transcript, int status);

/* Writes what the session's answer holds, and gives the status. `*is_whole` says if that was all.
 */
int ow_transcript_replay(struct ow_run_session *session, bool *is_whole);
