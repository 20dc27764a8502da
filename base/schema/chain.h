/* Runs a type's upcasters, one after the other, on a payload. The server and the command line both
 * use this. One thread at a time. */
#pragma once

#include "base/schema/schema.h"

enum {
    EVENT_MAX_BYTES = 2 * 1024 * 1024
};

struct chain_input {
    struct span data; /* checked, if it is JSON; empty if all of it is hidden */
    bool is_json;
    uint64_t version;
    uint64_t to_version;
    size_t max_bytes; /* that the payload may grow to; it may always keep its size */
    const struct personal_value *personal;
    size_t personal_count;
};

/* A zeroed one is ready. The results last until it is used again, and as long as the input. */
struct chain {
    struct buffer data;
    struct tree tree; /* for the paths of personal values */
    struct arena arena;
    struct buffer scratch;
};

/* The version that the rules of one type lead to, or 0 if they have no upcaster. */
uint64_t chain_latest_version(struct rules rules);

/* Takes the payload from its version to a later one. Otherwise fails with STATUS_UPCAST_FAILED,
 * naming the type, the version and the step, and quoting no value. */
MUST_USE enum status chain_run(struct chain *chain, struct rules rules,
                               const struct chain_input *input, struct error *error);

void chain_free(struct chain *chain);
