/* The one thread that writes. It commits whatever has queued in one synced write, with no timer.
 *
 * If a commit fails, nobody can tell what reached the disk. Its appends get "outcome unknown", and
 * the writer refuses all later ones; a restart finds out. */
#pragma once

#include "store/log/log.h"
#include "store/log/submission.h"

struct writer;

struct writer *writer_start(struct log *log);

/* Commits what is queued first. */
void writer_stop(struct writer *writer);

/* Queues `submission`. Its `done` runs once, on the writer's thread, after the outcomes are
 * durable; the submission and its arena are borrowed until then. If the queue is full, `done` runs
 * at once with a `failure`, unless some of the submission is decided already. Any thread. */
void writer_submit(struct writer *writer, struct submission *submission);

/* False once a commit has failed. Any thread. */
bool writer_is_healthy(struct writer *writer);
