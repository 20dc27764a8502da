/* The one write path, for the appends of one call:
 *
 *   start -> submit -> (the writer calls back) -> answer
 *               ^                |                  ^
 *               +------------ settle ---------------+
 *
 * Most calls need no settling. Everything lives in the caller's arena. One thread at a time, and
 * none between `submit` and its callback. */
#pragma once

#include "quipu/v1/append.pb-c.h"
#include "store/store.h"

struct appending;

/* Borrows encoded AppendRequests for as long as `arena`. Fails if together they pass a limit; a
 * fault in one is that one's outcome. */
MUST_USE enum status appending_start(struct store *store, const struct caller *caller,
                                     const struct span *encoded, size_t count, bool stop_at_failure,
                                     struct arena *arena, struct appending **appending,
                                     struct error *error);

/* Hands the undecided appends to the writer. `done` runs once, on any thread, when what was decided
 * is durable. */
void appending_submit(struct appending *appending, void (*done)(void *context), void *context);

/* Looks into what the writer could not decide alone, for a short while. May block. */
void appending_settle(struct appending *appending);

/* In place of a submit, fails the undecided appends with `cause`, which it borrows. */
void appending_abandon(struct appending *appending, const struct error *cause);

enum appending_step {
    APPENDING_SUBMIT,
    APPENDING_SETTLE,
    APPENDING_ANSWER
};

enum appending_step appending_next(struct appending *appending);

/* After `done`: true if it is one append, which has succeeded with no other in its commit. Its
 * outcome is then final. */
bool appending_was_stored_alone(const struct appending *appending);

/* What went wrong for the call as a whole, or NULL if each append has its outcome. */
const struct error *appending_failure(const struct appending *appending);

struct append_outcome {
    const struct error *failure;       /* NULL for success */
    Quipu__V1__AppendResponse *answer; /* for success, and the first answer for a reused key */
};

struct append_outcome appending_outcome(struct appending *appending, size_t index);
