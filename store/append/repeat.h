/* Tells a repeated append from another one under the same idempotency key, by reading the first
 * back. No digest is stored, as one could outlive an erasure. Any thread; may block. */
#pragma once

#include "quipu/v1/append.pb-c.h"
#include "store/log/submission.h"
#include "store/read/cursor.h"

/* For comparing several appends, whose first ones often lie in one record. Rest it afterwards. */
struct cursor repeat_cursor(struct store *store);

/* `append` is one whose key was used. Adds the first append's streams to `answer`, and returns
 * STATUS_KEY_REUSED, with only the first few of them, if `request` differs from it. Then it
 * zeroes `answer->first_position` if `caller` may not learn of that append. */
MUST_USE enum status repeat_compare(struct cursor *cursor, const struct caller *caller,
                                    const Quipu__V1__AppendRequest *request,
                                    const struct append *append, struct arena *arena,
                                    Quipu__V1__AppendResponse *answer, struct error *error);
