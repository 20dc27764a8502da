/* A checkpoint names a position in one history: the position in decimal, a dash, and in hex the
 * start of the hash of the record that holds it. Any thread. */
#pragma once

#include "store/log/log.h"

enum {
    CHECKPOINT_HASH_BYTES = 8
};
enum {
    CHECKPOINT_TEXT_BYTES = sizeof "18446744073709551615-" + CHECKPOINT_HASH_BYTES * 2UL
};

/* `holder` is the store after the record that holds `position`. */
void checkpoint_format(uint64_t position, const struct head *holder,
                       char text[CHECKPOINT_TEXT_BYTES]);

/* The checkpoint of `position`, which may not lie beyond `head`. May block. */
MUST_USE enum status checkpoint_at(struct log *log, uint64_t position, const struct head *head,
                                   char text[CHECKPOINT_TEXT_BYTES], struct error *error);

/* False if `text` does not have the form of a checkpoint. */
bool checkpoint_parse(const char *text, uint64_t *position);

/* The position of `text`, if this store's history up to `head` has it. May block. */
MUST_USE enum status checkpoint_resolve(struct log *log, const char *text, const struct head *head,
                                        uint64_t *position, struct error *error);
