/* One step of an upcaster. Each operation is a row of OPERATIONS and a function, in
 * operations.c. */
#pragma once

#include "base/schema/mapping.h"
#include "base/schema/tree.h"

/* The fields of a step, in the order in which they are written. */
enum step_field {
    STEP_OP,
    STEP_FROM,
    STEP_PATH,
    STEP_PATHS,
    STEP_VALUE,
    STEP_VALUES,
    STEP_DIGITS,
    STEP_TO,
    STEP_SEPARATOR,
    STEP_OPTIONAL,
    STEP_FIELD_COUNT,
};

struct step {
    const struct operation *operation;
    struct span text; /* as JSON: the same for the same step */
    bool is_optional;
    const struct pointer *sources; /* "from" */
    size_t source_count;
    const struct pointer *targets; /* "path", or "paths" */
    size_t target_count;
    const struct span *labels; /* of the targets, for `tree_add` */
    bool has_paths;
    struct span value;
    struct mapping mapping; /* "values" */
    int digits;
    enum json_kind to;
    struct span separator;
    size_t wildcard_depth; /* the tokens of the first target up to its last "*" */
};

/* A step at one element of each of its wildcards. */
struct stepping {
    struct tree *tree;
    const struct step *step;
    const size_t *indexes;
    size_t max_bytes;
};

/* What an operation returns when the value that it needs is not there. */
extern const char STEP_ABSENT[];

enum {
    IS_STANDARD = 1,  /* of JSON Patch, which ignores fields that it does not know */
    HAS_SOURCES = 2,  /* "from" is a list */
    MAKES_TARGET = 4, /* the target need not exist */
    REMOVES_SOURCE = 8,
};

struct operation {
    const char *name;
    unsigned needs; /* bits by `enum step_field` */
    unsigned takes; /* besides those */
    unsigned traits;
    /* Returns NULL, or why it cannot be done, in static words that quote no value. */
    const char *(*run)(const struct stepping *at);
};

/* They end with one that has no name. */
extern const struct operation OPERATIONS[];

MUST_USE enum status step_read(struct span object, struct arena *arena, struct step *step,
                               struct error *error);

/* Returns NULL, or why it cannot be done, as an operation does. The tree may take `max_bytes`. */
const char *step_run(const struct step *step, struct tree *tree, size_t max_bytes);
