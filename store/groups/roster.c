#include "store/groups/roster.h"

#include <stdlib.h>
#include <utlist.h>

#include "base/memory.h"
#include "base/message.h"
#include "store/groups/member.h"
#include "store/parts.h"

struct roster {
    pthread_mutex_t lock;
    struct group *groups;
};

struct roster *roster_new(void)
{
    struct roster *roster = memory_new(1, sizeof *roster);
    pthread_mutex_init(&roster->lock, NULL);
    return roster;
}

void roster_free(struct roster *roster)
{
    pthread_mutex_destroy(&roster->lock);
    free(roster);
}

static struct group *group_new(struct store *store, const char *name)
{
    struct group *group = memory_new(1, sizeof *group);
    struct db *db = log_db(store->log);
    group->store = store;
    group->name = memory_copy_text(name);
    group->shelf = (struct shelf){db, group->name, db_batch_new(db)};
    pthread_mutex_init(&group->lock, NULL);
    return group;
}

void member_free(struct consumer *member)
{
    term_map_free(&member->overdue[0]);
    term_map_free(&member->overdue[1]);
    buffer_free(&member->open_erasures);
    arena_free(&member->arena);
    free(member);
}

static void group_free(struct group *group)
{
    for (struct consumer *member = group->members, *next; member != NULL; member = next) {
        next = member->next;
        member_free(member);
    }
    pthread_mutex_destroy(&group->lock);
    db_batch_free(group->shelf.batch);
    tracker_free(&group->tracker);
    term_map_free(&group->unsaved_asides);
    arena_free(&group->arena);
    free(group->name);
    free(group);
}

static struct roster *lock_roster(struct store *store)
{
    pthread_mutex_lock(&store->roster->lock);
    return store->roster;
}

static void unlist(struct roster *roster, struct group *group)
{
    if (group->is_listed)
        HASH_DELETE(hh, roster->groups, group);
    group->is_listed = false;
}

static void wake(struct group *group, const struct consumer *except, enum wake whom)
{
    for (struct consumer *member = group->members; member != NULL; member = member->next)
        if (member != except && !member->is_dropped &&
            (whom == WAKE_ALL || member_room(member) > 0))
            member->feed.wake(member->feed.context);
}

static void end_use_and_unlock(struct roster *roster, struct group *group)
{
    bool is_unused = --group->users == 0;
    if (is_unused)
        unlist(roster, group);
    pthread_mutex_unlock(&roster->lock);
    if (is_unused)
        group_free(group);
}

struct group *roster_enter(struct store *store, const char *name)
{
    for (;;) {
        struct roster *roster = lock_roster(store);
        struct group *group;
        HASH_FIND_STR(roster->groups, name, group);
        if (group == NULL) {
            group = group_new(store, name);
            group->is_listed = true;
            HASH_ADD_KEYPTR(hh, roster->groups, group->name, strlen(name), group);
        }
        group->users++;
        pthread_mutex_unlock(&roster->lock);

        pthread_mutex_lock(&group->lock);
        if (group->retirement.status == STATUS_OK)
            return group;
        roster_leave(group);
    }
}

void roster_leave(struct group *group)
{
    pthread_mutex_unlock(&group->lock);
    end_use_and_unlock(lock_roster(group->store), group);
}

void roster_add(struct group *group, struct consumer *member)
{
    struct roster *roster = lock_roster(group->store);
    member->group = group;
    DL_APPEND(group->members, member);
    group->member_count++;
    group->users++;
    pthread_mutex_unlock(&roster->lock);
}

struct consumer *roster_take_dropped(struct group *group)
{
    struct roster *roster = lock_roster(group->store);
    struct consumer *member;
    DL_SEARCH_SCALAR(group->members, member, is_dropped, true);
    if (member != NULL) {
        DL_DELETE(group->members, member);
        group->member_count--;
    }
    pthread_mutex_unlock(&roster->lock);
    return member;
}

void roster_retire(struct group *group, const struct error *cause)
{
    group->retirement = *cause;
    struct roster *roster = lock_roster(group->store);
    unlist(roster, group);
    wake(group, NULL, WAKE_ALL);
    pthread_mutex_unlock(&roster->lock);
}

void roster_wake(struct group *group, const struct consumer *except, enum wake whom)
{
    struct roster *roster = lock_roster(group->store);
    wake(group, except, whom);
    pthread_mutex_unlock(&roster->lock);
}

void roster_drop(struct consumer *member)
{
    struct group *group = member->group;
    struct roster *roster = lock_roster(group->store);
    member->is_dropped = true;
    wake(group, NULL, WAKE_ALL);
    end_use_and_unlock(roster, group);
}

static Quipu__V1__Member *describe(const struct consumer *member, struct arena *arena)
{
    Quipu__V1__Member *described = message_new(&quipu__v1__member__descriptor, arena);
    described->name = arena_text(arena, span_text(member->name));
    described->joined_at = instant_message(member->joined_at, arena);
    described->window = member->window;
    described->unanswered = member->shown_unanswered;
    return described;
}

void roster_describe(struct store *store, struct arena *arena,
                     Quipu__V1__ListGroupsResponse *listing)
{
    struct roster *roster = lock_roster(store);
    struct group *group;
    HASH_FIND_STR(roster->groups, listing->group, group);
    if (group != NULL) {
        listing->members = arena_new(arena, group->member_count, sizeof(Quipu__V1__Member *));
        for (const struct consumer *member = group->members; member != NULL; member = member->next)
            if (!member->is_dropped)
                listing->members[listing->n_members++] = describe(member, arena);
    }
    pthread_mutex_unlock(&roster->lock);
}
