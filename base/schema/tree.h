/* A JSON document that is being changed. A container is taken apart only when a path enters it, and
 * whatever is not changed keeps its exact text, spaces included. It also follows personal values
 * as they move. One thread at a time. */
#pragma once

#include "base/pointer.h"

/* A personal value in the document as it came. */
struct personal_value {
    struct span text; /* a piece of the document */
    size_t owner;     /* a number of the caller's */
    bool is_hidden;   /* it is erased or withheld, and reads as null */
};

struct owners {
    size_t owner;
    const struct owners *next;
};

struct node {
    struct span text; /* out of date once `members` is set */
    struct member *members;
    uint32_t count;
    uint32_t capacity;
    const struct owners *owners; /* NULL unless it is personal, or is made from what is */
    bool is_hidden;
};

/* Of an object or an array. */
struct member {
    struct span before; /* from the comma to the value: space, and in an object the key */
    struct span key;
    struct span after;
    struct node value;
};

/* Where a token was last found in a wide object, which a wildcard may pass through many times. */
struct recall {
    const struct pointer_token *token;
    const struct member *members;
    uint32_t count;
    uint32_t index;
};

struct tree {
    struct arena *arena;
    struct buffer *scratch;
    const struct personal_value *personal; /* in the order of the document */
    size_t personal_count;

    struct node root;
    size_t bytes;      /* that `root` takes when written */
    bool is_too_deep;  /* a change has nested it beyond JSON_MAX_DEPTH */
    int64_t work_left; /* counted and not timed, so that an event fares the same at every read */
    struct recall recalls[8];
    size_t recall_count; /* set it to 0 before each step */
};

/* Set the first four fields before. `root` is a checked value, which the tree borrows. */
void tree_start(struct tree *tree, struct span root);

/* Counts work, in units of about one byte scanned. False once there has been too much. */
static inline bool tree_spend(struct tree *tree, size_t work)
{
    tree->work_left -= (int64_t)work;
    return tree->work_left >= 0;
}

/* Makes `members` right, for an object or an array. */
void tree_open(struct tree *tree, struct node *container);

/* Where a pointer leads. Changing the tree there, or before it in the same container, ends it. */
struct place {
    enum {
        PLACE_TAKEN,    /* `node` is the value */
        PLACE_FREE,     /* it could be added */
        PLACE_NOWHERE,  /* its container is absent, or the index is out of range */
        PLACE_IN_HIDDEN /* `node` is the hidden value that it would lie within */
    } kind;
    struct node *node;
    struct node *container; /* NULL for the root */
    size_t index;
    size_t depth;
    const struct pointer *pointer;
};

/* Follows the first `depth` tokens of `pointer`. Its wildcards stand for `indexes`, in order. Of
 * duplicate keys, the last counts, and the others go when it is changed. */
struct place tree_find(struct tree *tree, const struct pointer *pointer, size_t depth,
                       const size_t *indexes);

/* These take a place that is taken. */
void tree_replace(struct tree *tree, const struct place *place, const struct node *value);
void tree_remove(struct tree *tree, const struct place *place);

/* As JSON Patch adds: in an array before the value that is there, elsewhere in its stead. A new
 * member of an object gets `label`, which is its key as JSON and a colon. */
void tree_add(struct tree *tree, const struct place *place, struct span label,
              const struct node *value);

struct node tree_copy(struct tree *tree, const struct node *node);

/* The node's present text. It lasts as long as the tree. */
struct span tree_text(struct tree *tree, const struct node *node);

void node_write(const struct node *node, struct buffer *output);

/* True if the node is hidden, or a value within it is. */
bool tree_hides(const struct tree *tree, const struct node *node);

typedef void tree_personal_fn(void *context, size_t owner, struct span path);

/* Visits the paths of the personal values. With `any_index`, they have "*" for each index. */
void tree_each_personal(struct tree *tree, bool any_index, tree_personal_fn *visit, void *context);
