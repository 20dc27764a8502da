/* A token tells a save about the read that its state came from. Only a read of that stream from its
 * start gives one, so the token of some later read is not easily taken for it. Any thread.
 *
 *   | "s", or "w" if values were withheld | the start of the stream's term, in hex |
 *   | the checkpoint of the read's head |
 */
#pragma once

#include "store/read/bounds.h"
#include "store/read/checkpoint.h"

enum {
    TOKEN_TERM_BYTES = 4,
    TOKEN_CHECKPOINT_OFFSET = 1 + 2 * TOKEN_TERM_BYTES,
    TOKEN_TEXT_BYTES = TOKEN_CHECKPOINT_OFFSET + CHECKPOINT_TEXT_BYTES
};

struct token {
    uint64_t head;
    bool withheld;
};

/* In both, `start` has a single stream. */
void token_format(const struct start *start, bool withheld, char text[TOKEN_TEXT_BYTES]);

/* Refuses the token of another stream, or of another history. May block. */
MUST_USE enum status token_resolve(struct log *log, const char *text, const struct start *start,
                                   struct token *token, struct error *error);
