/* A member of a group: one Consume call. Only for the files of groups/. The functions need the
 * group's lock. */
#pragma once

#include <stdatomic.h>

#include "store/feed.h"
#include "store/groups/group.h"
#include "store/read/shape.h"

struct consumer {
    struct feed feed;
    struct store *store;
    const struct caller *caller;
    struct arena arena;

    /* Set by its join. */
    struct group *group;
    const char *name;
    struct instant joined_at;
    uint32_t window, ack_timeout_ms, max_attempts, backoff_ms, heartbeat_ms;
    struct shape shape;
    struct query erasures;
    struct watch *watch;

    /* Under the roster's lock. */
    struct consumer *prev, *next;
    bool is_dropped;
    _Atomic uint32_t shown_unanswered;

    /* Under the group's lock. */
    struct hand hand;
    size_t capacity;             /* how many events it is fit to hold, as of its last step */
    int64_t fed_ms;              /* when it was last given events */
    int64_t timed_out_ms;        /* 0 if it has answered since */
    struct term_map overdue[2];  /* the answers it may still give for what was taken back, lately */
    uint64_t erasures_sent;      /* a position */
    struct buffer open_erasures; /* the positions of those it has not answered */

    uint64_t confirmed;
    uint64_t told_confirmed;
    bool told_caught_up;
    int64_t heartbeat_due_ms;
};

/* From join.c. Takes the group's lock itself. */
MUST_USE enum status member_join(struct consumer *member, const Quipu__V1__Join *join,
                                 struct error *error);

/* From answers.c. If the check fails, the member must leave. */
MUST_USE enum status answers_check(struct consumer *member,
                                   const Quipu__V1__ConsumeRequest *request, struct error *error);
MUST_USE enum status answers_apply(struct consumer *member,
                                   const Quipu__V1__ConsumeRequest *request, int64_t now_ms,
                                   struct error *error);

/* When the member's oldest response times out; INT64_MAX if it holds nothing. */
int64_t answers_due_ms(const struct consumer *member);
MUST_USE enum status answers_time_out(struct consumer *member, int64_t now_ms, struct error *error);

/* Takes back all that a member who has left was holding. */
void answers_give_up(struct consumer *member);

/* How many more events the member would take. */
static inline size_t member_room(const struct consumer *member)
{
    return less_or_none(member->capacity, member->hand.event_count);
}

static inline void member_be_due_by(struct consumer *member, int64_t due_ms)
{
    if (due_ms < member->feed.due_ms)
        member->feed.due_ms = due_ms;
}

/* An encoded ConsumeResponse in two parts, as clients that read events in place need them first. */
struct response {
    struct buffer *events;
    struct buffer rest;
};

/* From delivery.c. Sets `capacity`, and makes the member due when time alone would raise it. */
void deliver_set_capacity(struct consumer *member, int64_t now_ms);

/* These add to the response, and set `*has_more` if they could add
 * more to the next. */
MUST_USE enum status deliver_erasures(struct consumer *member, struct buffer *response,
                                      bool *has_more, struct error *error);
MUST_USE enum status deliver_events(struct consumer *member, int64_t now_ms,
                                    struct response *response, bool *has_more, struct error *error);

/* The position up to which the member has answered every erasure. */
uint64_t member_erasures_passed(const struct consumer *member);
