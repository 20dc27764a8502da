#include "store/parts.h"
#include "store/snapshots/body.h"
#include "store/snapshots/snapshots.h"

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
    for (size_t i = 0; i < rack.count && snapshot->version == 0; i++) {
        const struct label *label = &rack.labels[i];
        if (label->position <= wish->to_position && !label_is_retired(label, store))
            TRY(try_label(&rack, label, wish->withholds, snapshot, error));
    }
    return STATUS_OK;
}
