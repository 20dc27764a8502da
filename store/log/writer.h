/* Commits whatever has queued as one group with one sync, and no timer.
 *
 * If a commit fails, nobody can tell what reached the disk. Its appends get "outcome unknown", and
 * the writer refuses all later ones; a restart finds out. */
#pragma once

#include "crypto/keys.h"
#include "store/log/log.h"
#include "store/log/space.h"
#include "store/log/submission.h"

struct writer;

/* It syncs `keys` before each write, so that no event is on disk before its key. Below the floor
 * of `space` it stores only the store's own events. */
struct writer *writer_start(struct log *log, struct keys *keys, struct space *space);

/* Commits what is queued first. */
void writer_stop(struct writer *writer);

/* Queues `submission`. Its `done` runs once, on a thread of the writer, after the outcomes are
 * durable; the submission and its arena are borrowed until then. If the queue is full, `done` runs
 * at once with a `failure`, unless some of the submission is decided already. Any thread. */
void writer_submit(struct writer *writer, struct submission *submission);

/* Waits for the group under way, and then holds all appends back until `writer_leave`. In between
 * the head stands still, and the calling thread may write one of the store's own events. */
MUST_USE enum status writer_enter(struct writer *writer, struct error *error);

/* Decides `append` and makes it durable. Readers see it only at `writer_leave`. */
MUST_USE enum status writer_write_own(struct writer *writer, struct append *append,
                                      struct arena *arena, struct error *error);

/* Counts `error`, of a step that had to follow that write, as a failed commit, and rewrites it to
 * say that the outcome is unknown. */
enum status writer_fail(struct writer *writer, struct error *error);

void writer_leave(struct writer *writer);

/* False once a commit has failed. Any thread. */
bool writer_is_healthy(struct writer *writer);
