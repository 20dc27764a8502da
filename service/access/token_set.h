/* The tokens of one reading of the file. Once made it never changes, and serves any thread. */
#pragma once

#include "service/access/token.h"

struct token_set {
    const struct token *tokens; /* in the order of their hashes */
    size_t count;
    /* The first thing that is wrong with the file, or STATUS_OK. No line at fault gives a token. */
    struct error fault;

    struct arena arena;
    _Atomic size_t references;
};

/* Refuses a file that others than its owner may write. May block. */
MUST_USE enum status token_set_read_file(const char *path, struct buffer *text,
                                         struct error *error);

/* With one reference. `path` is for the message. */
struct token_set *token_set_parse(const char *path, struct span text);

struct token_set *token_set_retain(struct token_set *set);
void token_set_release(struct token_set *set);

/* NULL if there is none. */
const struct token *token_set_find(const struct token_set *set, const uint8_t hash[HASH_BYTES]);
