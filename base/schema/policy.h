/* A policy says which values of a type's events are personal, and whose. */
#pragma once

#include "base/pointer.h"

/* Paths and metadata keys together, of one event and so of one version's policies. */
enum {
    PERSONAL_MAX_PLACES = 256
};

enum subject_part_kind {
    SUBJECT_TEXT,
    SUBJECT_STREAM,
    SUBJECT_FIELD
};

/* A piece of a template such as "lead-{/id}". */
struct subject_part {
    enum subject_part_kind kind;
    struct span text;
    struct pointer field;
};

struct policy {
    struct span type;
    uint32_t version;
    struct span subject; /* the template */
    const struct subject_part *parts;
    size_t part_count;
    const struct pointer *paths; /* the empty one is the whole payload */
    size_t path_count;
    const struct span *metadata_keys;
    size_t key_count;
};

/* Reads an element of a document's "personal". */
MUST_USE enum status policy_read(struct span object, struct arena *arena, struct policy *policy,
                                 struct error *error);

void policy_write(const struct policy *policy, struct buffer *output);

/* Refuses the policies of one type and version if they would refuse events by themselves. */
MUST_USE enum status policies_check(const struct policy *policies, size_t count,
                                    struct error *error);

/* True if `wider` seal every place that `narrower` do, under the same subjects. */
bool policies_cover(const struct policy *wider, size_t wider_count, const struct policy *narrower,
                    size_t narrower_count);

/* True if the policy looks into the payload, which must then be JSON. */
bool policy_needs_json(const struct policy *policy);
