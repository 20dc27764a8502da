#include "store/integrity/walk.h"

/* No store gets here, so it keeps sums of damaged positions from overflowing. */
static const uint64_t FARTHEST = INT64_MAX;

static enum status seek(struct walk *walk, uint64_t position, struct error *error)
{
    uint8_t key[8];
    walk_rest(walk);
    db_iterator_open(&walk->iterator, walk->db, FAMILY_LOG, DB_IN_BULK);
    return db_seek(&walk->iterator, record_key(key, position), DB_FORWARDS, error);
}

/* The last of the positions from `bad` on that RocksDB cannot read. */
static uint64_t find_end_of_damage(struct walk *walk, uint64_t bad)
{
    struct error ignored;
    uint64_t stride = 1;
    for (; stride < FARTHEST - bad && seek(walk, bad + stride, &ignored) != STATUS_OK; stride *= 2)
        bad += stride;
    while ((stride /= 2) > 0)
        if (stride < FARTHEST - bad && seek(walk, bad + stride, &ignored) != STATUS_OK)
            bad += stride;
    return bad;
}

static enum status pass_over(struct walk *walk, uint64_t last, const char *fault,
                             struct error *error)
{
    uint64_t first = walk->head.position + 1;
    walk->head.position = last;
    walk->has_lost_chain = true;
    walk->has_ended = last >= FARTHEST;
    walk->is_on_head = false;
    return error_set(error, STATUS_DAMAGED, "positions %" PRIu64 " to %" PRIu64 " %s", first, last,
                     fault);
}

enum status walk_next(struct walk *walk, struct record *record, struct error *error)
{
    const struct db_iterator *at = &walk->iterator;
    uint64_t first = walk->head.position + 1;
    struct error cause;
    if (walk->is_on_head ? db_step(&walk->iterator, DB_FORWARDS, &cause)
                         : seek(walk, first, &cause)) {
        error_describe(&cause, STATUS_DAMAGED, "cannot be read (%s)", cause.message);
        return pass_over(walk, find_end_of_damage(walk, first), cause.message, error);
    }
    walk->has_ended = !at->valid;
    if (walk->has_ended)
        return STATUS_OK;

    uint64_t last = at->key.size >= 8 ? big_endian_get(at->key.data) : FARTHEST;
    last = larger(first, smaller(last, FARTHEST));
    if (at->key.size != 8 || !record_read(at->value, record) || record->head.position != last ||
        record->first_position < first)
        return pass_over(walk, last, "are altered", error);
    if (record->first_position > first)
        return pass_over(walk, record->first_position - 1, "are missing", error);

    enum status status = walk->has_lost_chain || record_follows(record, &walk->head)
                             ? STATUS_OK
                             : pass_over(walk, last, "are altered: their hash does not fit", error);
    walk->head = record->head;
    walk->has_lost_chain = false;
    walk->is_on_head = true;
    return status;
}

void walk_rest(struct walk *walk)
{
    db_iterator_close(&walk->iterator);
    walk->is_on_head = false;
}
