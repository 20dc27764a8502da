#include "store/log/locate.h"
#include "store/parts.h"
#include "store/snapshots/snapshots.h"
#include "store/snapshots/subjects.h"

/* The last erasure of one of the stream's subjects, as no key tells of those who came after a save.
 * It is left 0 if the store has had no erasure since the rack's reads. */
static enum status find_last_erasure(const struct rack *rack, struct span stream,
                                     uint64_t *position, struct error *error)
{
    *position = 0;
    struct log *log = rack->store->log;
    struct term erasures = term_of(log_term_key(log), TERM_STREAM, span_text(ERASURES_STREAM));
    struct posting last;
    TRY(locate_stream_end(log, erasures, log_head(log).position, &last, error));
    bool may_matter = false;
    for (size_t i = 0; i < rack->count; i++)
        may_matter |= rack->labels[i].read_head < last.record;
    if (!may_matter)
        return STATUS_OK;

    struct arena arena = {0};
    struct body subjects;
    enum status status = subjects_find(rack, stream, &arena, &subjects, error);
    *position = subjects.last_erasure;
    arena_free(&arena);
    return status;
}

/* Leaves `snapshot` as it is if this one may not be served. */
static enum status try_label(const struct rack *rack, const struct label *label, bool withholds,
                             struct snapshot *snapshot, struct error *error)
{
    bool fits;
    TRY(label_fits_log(label, rack->store->log, &fits, error));
    if (!fits)
        return STATUS_OK;
    struct db_value stored = {0};
    TRY(rack_get_body(rack, label, &stored, error));
    struct body body;
    enum status status = STATUS_OK;
    if (body_read(stored.bytes, &body) && !(withholds && body.slots.size > 0)) {
        struct body_key name = rack_body_key(rack, label);
        status = body_open(&body, &name, rack->store->keys, &snapshot->data, error);
        if (status == STATUS_OK)
            *snapshot = (struct snapshot){label->version, label->position, snapshot->data};
    }
    db_value_release(&stored);
    return status == STATUS_SUBJECT_ERASED ? STATUS_OK : status;
}

enum status snapshot_load(struct store *store, const struct snapshot_wish *wish,
                          struct snapshot *snapshot, struct error *error)
{
    struct rack rack;
    TRY(rack_read(store, wish->kind, wish->stream, &rack, error));
    uint64_t last_erasure;
    TRY(find_last_erasure(&rack, wish->stream, &last_erasure, error));
    for (size_t i = 0; i < rack.count && snapshot->version == 0; i++) {
        const struct label *label = &rack.labels[i];
        if (label->position <= wish->to_position && !label_is_retired(label, store, last_erasure))
            TRY(try_label(&rack, label, wish->withholds, snapshot, error));
    }
    return STATUS_OK;
}
