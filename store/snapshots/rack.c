#include "store/snapshots/rack.h"

#include "store/parts.h"

enum area {
    AREA_RACKS,
    AREA_BODIES,
    AREA_END
};

enum {
    AREA_OFFSET = sizeof(struct term),
    AREA_KEY_BYTES = AREA_OFFSET + 1,
    LABEL_BYTES = 3 * sizeof(uint64_t) + HASH_BYTES
};

static uint64_t label_reach(const struct label *label)
{
    return label->position > label->read_head ? label->position : label->read_head;
}

enum status label_stamp(struct label *label, struct log *log, struct error *error)
{
    struct head holder;
    TRY(log_head_at(log, label_reach(label), &holder, error));
    memcpy(label->hash, holder.hash, HASH_BYTES);
    return STATUS_OK;
}

enum status label_fits_log(const struct label *label, struct log *log, bool *fits,
                           struct error *error)
{
    *fits = false;
    if (label_reach(label) > log_head(log).position)
        return STATUS_OK;
    struct label ours = *label;
    TRY(label_stamp(&ours, log, error));
    *fits = memcmp(ours.hash, label->hash, HASH_BYTES) == 0;
    return STATUS_OK;
}

bool label_is_retired(const struct label *label, const struct store *store, uint64_t last_erasure)
{
    return label->read_head < store->upcaster_replaced_at || label->read_head < last_erasure;
}

static struct label label_read(const uint8_t bytes[LABEL_BYTES])
{
    struct label label = {.version = big_endian_get(bytes),
                          .position = big_endian_get(bytes + 8),
                          .read_head = big_endian_get(bytes + 16)};
    memcpy(label.hash, bytes + 24, HASH_BYTES);
    return label;
}

static void label_write(const struct label *label, uint8_t bytes[LABEL_BYTES])
{
    big_endian_put(bytes, label->version);
    big_endian_put(bytes + 8, label->position);
    big_endian_put(bytes + 16, label->read_head);
    memcpy(bytes + 24, label->hash, HASH_BYTES);
}

static struct span area_key(const struct store *store, struct span kind, enum area area,
                            uint8_t key[AREA_KEY_BYTES])
{
    struct term term = term_of(log_term_key(store->log), TERM_SNAPSHOT_KIND, kind);
    memcpy(key, term.bytes, sizeof term.bytes);
    key[AREA_OFFSET] = (uint8_t)area;
    return span_of(key, AREA_KEY_BYTES);
}

enum status rack_read(struct store *store, struct span kind, struct span stream, struct rack *rack,
                      struct error *error)
{
    *rack = (struct rack){.store = store};
    area_key(store, kind, AREA_RACKS, rack->key);
    struct term term = term_of(log_term_key(store->log), TERM_STREAM, stream);
    memcpy(rack->key + AREA_KEY_BYTES, term.bytes, sizeof term.bytes);

    struct db_value value = {0};
    TRY(db_get(log_db(store->log), FAMILY_SNAPSHOTS, span_of(rack->key, sizeof rack->key), &value,
               error));
    struct span labels = value.bytes;
    for (struct span label;
         rack->count < RACK_PLACES && wire_read_fixed(&labels, LABEL_BYTES, &label);)
        rack->labels[rack->count++] = label_read(label.data);
    db_value_release(&value);
    return STATUS_OK;
}

static void rack_write(const struct rack *rack, struct db_batch *batch)
{
    uint8_t labels[RACK_PLACES][LABEL_BYTES];
    for (size_t i = 0; i < rack->count; i++)
        label_write(&rack->labels[i], labels[i]);
    struct span key = span_of(rack->key, sizeof rack->key);
    if (rack->count > 0)
        db_put(batch, FAMILY_SNAPSHOTS, key, span_of(labels, rack->count * LABEL_BYTES));
    else
        db_delete(batch, FAMILY_SNAPSHOTS, key);
}

struct body_key rack_body_key(const struct rack *rack, const struct label *label)
{
    struct body_key key;
    memcpy(key.bytes, rack->key, RACK_KEY_BYTES);
    key.bytes[AREA_OFFSET] = AREA_BODIES;
    big_endian_put(key.bytes + RACK_KEY_BYTES, label->version);
    big_endian_put(key.bytes + RACK_KEY_BYTES + 8, label->read_head);
    return key;
}

enum status rack_get_body(const struct rack *rack, const struct label *label, struct db_value *body,
                          struct error *error)
{
    struct body_key key = rack_body_key(rack, label);
    return db_get(log_db(rack->store->log), FAMILY_SNAPSHOTS, span_of(&key, sizeof key), body,
                  error);
}

void rack_remove(struct rack *rack, size_t place, struct db_batch *batch)
{
    struct label *label = &rack->labels[place];
    struct body_key key = rack_body_key(rack, label);
    db_delete(batch, FAMILY_SNAPSHOTS, span_of(&key, sizeof key));
    rack->count--;
    memmove(label, label + 1, (rack->count - place) * sizeof *label);
    rack_write(rack, batch);
}

bool rack_add(struct rack *rack, const struct label *label, struct span body,
              struct db_batch *batch)
{
    size_t place = 0;
    while (place < rack->count && rack->labels[place].version > label->version)
        place++;
    if (place == RACK_PLACES)
        return false;
    if (place < rack->count && rack->labels[place].version == label->version)
        rack_remove(rack, place, batch);
    else if (rack->count == RACK_PLACES)
        rack_remove(rack, RACK_PLACES - 1, batch);

    for (size_t i = rack->count++; i > place; i--)
        rack->labels[i] = rack->labels[i - 1];
    rack->labels[place] = *label;
    struct body_key key = rack_body_key(rack, label);
    db_put(batch, FAMILY_SNAPSHOTS, span_of(&key, sizeof key), body);
    rack_write(rack, batch);
    return true;
}

enum status racks_remove(struct store *store, struct span kind, struct db_batch *batch,
                         uint64_t *count, struct error *error)
{
    uint8_t keys[2][AREA_KEY_BYTES];
    struct span first = area_key(store, kind, AREA_RACKS, keys[0]);
    struct db_iterator racks = {0};
    db_iterator_open(&racks, log_db(store->log), FAMILY_SNAPSHOTS, DB_IN_BULK);
    *count = 0;
    enum status status = db_seek(&racks, first, DB_FORWARDS, error);
    while (status == STATUS_OK && racks.valid && span_starts_with(racks.key, first)) {
        *count += racks.value.size / LABEL_BYTES;
        status = db_step(&racks, DB_FORWARDS, error);
    }
    db_iterator_close(&racks);
    if (*count > 0)
        db_delete_range(batch, FAMILY_SNAPSHOTS, first, area_key(store, kind, AREA_END, keys[1]));
    return status;
}

enum status racks_change(struct store *store, racks_change_fn *change, void *context,
                         struct error *error)
{
    struct db *db = log_db(store->log);
    struct db_batch *batch = db_batch_new(db);
    pthread_mutex_lock(&store->snapshots_lock);
    enum status status = change(context, batch, error);
    if (status == STATUS_OK)
        status = db_write(batch, DB_LOGGED, error);
    pthread_mutex_unlock(&store->snapshots_lock);
    db_batch_free(batch);
    return status == STATUS_OK ? db_sync(db, error) : status;
}
