/* JSON Pointers (RFC 6901), in which a token "*" stands for every element of an array. Any
 * thread. */
#pragma once

#include "base/arena.h"
#include "base/json.h"

#define POINTER_NO_INDEX SIZE_MAX

struct pointer_token {
    struct span name; /* unescaped */
    size_t index;     /* what it means to an array, or POINTER_NO_INDEX */
    bool is_wildcard;
};

struct pointer {
    struct span text;
    const struct pointer_token *tokens;
    size_t count;
};

/* Borrows `text`. The error does not quote it. */
MUST_USE enum status pointer_parse(struct span text, struct arena *arena, struct pointer *pointer,
                                   struct error *error);

size_t pointer_wildcards(const struct pointer *pointer);

/* True if in some document one finds the same value as the other, or one within it. */
bool pointer_overlaps(const struct pointer *left, const struct pointer *right);

/* Adds "/" and the escaped `name`. */
void pointer_add_token(struct buffer *output, struct span name);

enum pointer_outcome {
    POINTER_FOUND,
    POINTER_STOPPED,  /* on the way, at null or at an empty array under a wildcard */
    POINTER_MISMATCH, /* on the way, at a value of a kind that the next token cannot enter */
};

/* Returns false to end the search. A member or an index that is absent brings no call. */
typedef bool pointer_visit_fn(void *context, size_t which, enum pointer_outcome outcome,
                              struct span value);

enum {
    POINTER_FIND_MAX = 1024
};

/* Follows up to POINTER_FIND_MAX pointers through the checked JSON value `root` in one pass, into
 * every duplicate of a key. Values come in the order in which they start, and for one value in the
 * order of the pointers. False if `visit` ended it. */
bool pointer_find(struct span root, const struct pointer *const *pointers, size_t count,
                  pointer_visit_fn *visit, void *context);

/* The same, and quicker. */
bool pointer_find_outlined(const struct json_outline *root, const struct pointer *const *pointers,
                           size_t count, pointer_visit_fn *visit, void *context);
