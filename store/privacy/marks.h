/* Finds which values of a new event are personal, and whose, from its own marks and its type's
 * policies. It fails closed: what it cannot place for certain, it refuses. Errors quote no value.
 * One thread at a time. */
#pragma once

#include "base/schema/schema.h"
#include "quipu/v1/event.pb-c.h"
#include "store/privacy/holes.h"

enum mark_source {
    MARK_OWN,
    MARK_ERASED,
    MARK_POLICY
};

struct mark {
    enum mark_source source;
    size_t number; /* in the event's list, for errors */
    const struct policy *policy;
    struct span subject; /* empty for a policy that has nothing left to seal in an import */
    bool has_values;
};

/* One path or metadata key of a mark, or one field of its subject. */
struct target {
    size_t mark;
    const struct pointer *path; /* NULL for a metadata key */
    struct span key;
    bool is_subject;
    struct span subject_value;
    bool is_reached;
    bool is_used; /* some value is sealed because of it */
};

struct marked_value {
    enum hole_kind kind;
    size_t place; /* an offset in the payload as it was sent, or the number of a metadata entry */
    struct span value;
    size_t target;
};

/* A zeroed one is ready. */
struct marking {
    struct arena arena;
    struct buffer marks;   /* struct mark */
    struct buffer targets; /* struct target */
    struct buffer values;  /* struct marked_value: none overlap, and the payload's are in order */
    struct buffer scratch;
};

struct checked_event {
    const Quipu__V1__NewEvent *event;
    const struct json_outline *outline; /* of its payload, if that is JSON */
};

/* `rules` are the event's type's. Replaces what `marking` held. */
MUST_USE enum status marks_find(struct marking *marking, struct rules rules, struct span stream,
                                const struct checked_event *checked, struct error *error);

void marking_free(struct marking *marking);

/* Says in `error` which mark it is about. Returns its status, which for a policy is never
 * STATUS_INVALID. */
enum status mark_blame(const struct mark *mark, struct error *error);

bool event_is_json(const Quipu__V1__NewEvent *event);

/* True if the event's payload is empty because it was erased. */
bool marks_erase_payload(const Quipu__V1__NewEvent *event);

static inline const struct mark *marking_mark_of(const struct marking *marking,
                                                 const struct marked_value *value)
{
    return BUFFER_ITEMS(&marking->marks, struct mark) +
           BUFFER_ITEMS(&marking->targets, struct target)[value->target].mark;
}

/* True for null, and for an empty payload or metadata value. */
static inline bool marked_value_is_blank(const struct marked_value *value)
{
    return value->kind == HOLE_VALUE ? json_kind(value->value) == JSON_NULL
                                     : value->value.size == 0;
}
