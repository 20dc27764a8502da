#include "store/integrity/lost_keys.h"

#include <stdlib.h>

#include "base/memory.h"
#include "store/integrity/walk.h"
#include "store/log/sealed.h"

struct losses {
    struct keys *keys;
    uint64_t slots;
    struct span *subjects; /* by slot; empty unless its key is lost and an event names it */
    struct arena arena;
};

static void name_subjects(struct losses *losses, struct span entries)
{
    struct sealed_part part;
    for (struct entry entry; entry_skip(&entries, &entry);)
        while (sealed_next(&entry.sealed, &part))
            if (part.slot <= losses->slots && losses->subjects[part.slot].size == 0 &&
                keys_is_lost(losses->keys, part.slot))
                losses->subjects[part.slot] = arena_copy(&losses->arena, part.subject);
}

static enum status search_log(struct losses *losses, struct log *log, struct error *error)
{
    struct walk walk = {.db = log_db(log), .head = *log_origin(log)};
    struct buffer room = {0};
    enum status status;
    for (struct record record; !(status = walk_next(&walk, &record, error)) && !walk.has_ended;)
        name_subjects(losses, record_entries(&record, &room));
    buffer_free(&room);
    walk_rest(&walk);
    return status;
}

static uint64_t list(const struct losses *losses, FILE *output)
{
    uint64_t count = 0;
    for (uint64_t slot = 1; slot <= losses->slots; slot++) {
        if (!keys_is_lost(losses->keys, slot))
            continue;
        count++;
        if (losses->subjects[slot].size > 0)
            fprintf(output, "Lost: the key of \"%.*s\".\n", SPAN_ARGS(losses->subjects[slot]));
        else
            fprintf(output, "Lost: the key in slot %" PRIu64 ", which no event needs.\n", slot);
    }
    return count;
}

static enum status give_up(struct losses *losses, struct log *log, uint64_t consent, FILE *output,
                           struct error *error)
{
    TRY(search_log(losses, log, error));
    uint64_t count = list(losses, output);
    if (count == 0) {
        fputs("No key is lost.\n", output);
        return STATUS_OK;
    }
    fflush(output);
    if (count != consent)
        return error_set(error, STATUS_DAMAGED,
                         "nobody was erased. If no copy of the key file has them, run this again "
                         "with --lost %" PRIu64 ", which erases those subjects for good",
                         count);
    for (uint64_t slot = 1; slot <= losses->slots; slot++)
        if (keys_is_lost(losses->keys, slot))
            TRY(losses->subjects[slot].size > 0
                    ? keys_destroy(losses->keys, slot, losses->subjects[slot], error)
                    : keys_void(losses->keys, slot, error));
    TRY(keys_sync(losses->keys, error));
    fputs("Those subjects are erased. The next start records that in $erasures.\n", output);
    return STATUS_OK;
}

enum status lost_keys_give_up(struct log *log, struct keys *keys, uint64_t consent, FILE *output,
                              struct error *error)
{
    struct losses losses = {.keys = keys, .slots = log_head(log).key_slots};
    losses.subjects = memory_new(losses.slots + 1, sizeof *losses.subjects);
    enum status status = give_up(&losses, log, consent, output, error);
    free(losses.subjects);
    arena_free(&losses.arena);
    return status;
}
