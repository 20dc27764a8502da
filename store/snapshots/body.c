#include "store/snapshots/body.h"

bool body_read(struct span bytes, struct body *body)
{
    body->state = bytes;
    return wire_read_varint(&body->state, &body->last_erasure) &&
           wire_read_bytes(&body->state, &body->slots);
}

/* The caller wipes `key`, whatever the status. */
static enum status derive_key(struct span slots, const struct body_key *name, struct keys *keys,
                              struct secret *key, struct error *error)
{
    _Static_assert(sizeof key->bytes == HASH_BYTES, "a hash makes a key");
    *key = (struct secret){0};
    hash_chain(key->bytes, key->bytes, span_of(name, sizeof *name));
    struct slot slot = {0};
    enum status status = STATUS_OK;
    for (uint64_t number; status == STATUS_OK && wire_read_varint(&slots, &number);) {
        status = keys_get(keys, number, (struct span){0}, &slot, error);
        if (status == STATUS_OK && slot.state != SLOT_LIVE)
            status = error_set(error, STATUS_SUBJECT_ERASED, "a subject is erased");
        hash_chain(key->bytes, key->bytes, span_of(&slot.key, sizeof slot.key));
    }
    secret_wipe(&slot, sizeof slot);
    return status;
}

enum status body_seal(const struct body *body, const struct body_key *name, struct keys *keys,
                      struct buffer *output, struct error *error)
{
    wire_add_varint(output, body->last_erasure);
    wire_add_bytes(output, body->slots);
    if (body->slots.size == 0) {
        buffer_add(output, body->state);
        return STATUS_OK;
    }
    struct secret key;
    enum status status = derive_key(body->slots, name, keys, &key, error);
    if (status == STATUS_OK)
        secret_seal(&key, (struct span){0}, body->state,
                    buffer_extend(output, body->state.size + BOX_OVERHEAD_BYTES));
    secret_wipe(&key, sizeof key);
    return status;
}

enum status body_open(const struct body *body, const struct body_key *name, struct keys *keys,
                      struct buffer *state, struct error *error)
{
    if (body->slots.size == 0) {
        buffer_add(state, body->state);
        return STATUS_OK;
    }
    struct secret key;
    enum status status = derive_key(body->slots, name, keys, &key, error);
    if (status == STATUS_OK &&
        !secret_open(&key, (struct span){0}, body->state, buffer_reserve(state, body->state.size)))
        status = error_set(error, STATUS_DAMAGED,
                           "the snapshot is damaged, or its keys are not in the key file; drop it");
    if (status == STATUS_OK)
        state->size += body->state.size - BOX_OVERHEAD_BYTES;
    secret_wipe(&key, sizeof key);
    return status;
}
