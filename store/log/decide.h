/* Decides which appends succeed, and turns them into records. It sees the log up to the head, and
 * the appends it has accepted since. One thread at a time, and the only one that commits. */
#pragma once

#include "store/log/log.h"
#include "store/log/submission.h"

struct decider;

struct decider *decider_new(struct log *log);
void decider_free(struct decider *decider);

/* Gives the appends of `submission` their outcomes, which hold once the records are committed. */
void decider_decide(struct decider *decider, struct submission *submission, struct instant now);

/* Closes the records of all that was accepted. They last until `decider_reset`. */
const struct records *decider_finish(struct decider *decider);

/* Starts a new group, once the records are written. */
void decider_reset(struct decider *decider);
