/* Which groups are in memory, and who is in them. Its lock is never held for long, so a member can
 * leave from a thread that may not block. Any thread. */
#pragma once

#include "quipu/v1/groups.pb-c.h"
#include "store/store.h"

struct group;
struct consumer;
struct roster;

struct roster *roster_new(void);
void roster_free(struct roster *roster);

/* Finds or makes the group of that valid name, counts the caller as a user, and takes the group's
 * lock. May block. */
struct group *roster_enter(struct store *store, const char *name);

/* Gives up the lock and the use. */
void roster_leave(struct group *group);

/* Frees a member that is in no group. */
void member_free(struct consumer *member);

/* These four need the group's lock. */

/* The group takes `member`, which counts as a user until `roster_drop`. */
void roster_add(struct group *group, struct consumer *member);

/* Takes a dropped member out of the group, for the caller to free. NULL if there is none. */
struct consumer *roster_take_dropped(struct group *group);

/* Ends the members' calls with `cause`. */
void roster_retire(struct group *group, const struct error *cause);

enum wake {
    WAKE_ALL,
    WAKE_THOSE_WITH_ROOM
};

/* Wakes members, but not `except`, which may be NULL. */
void roster_wake(struct group *group, const struct consumer *except, enum wake whom);

/* Afterwards `member` gets no wake, and may be freed at any moment. */
void roster_drop(struct consumer *member);

/* Fills in the members of the group that `listing` names. */
void roster_describe(struct store *store, struct arena *arena,
                     Quipu__V1__ListGroupsResponse *listing);
