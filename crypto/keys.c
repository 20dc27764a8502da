#include "crypto/keys.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>

#include "base/budget.h"
#include "base/memory.h"
#include "crypto/key_cache.h"
#include "crypto/key_folder.h"
#include "crypto/random.h"
#include "crypto/subject_table.h"

struct keys {
    /* It is held while a slot is read, so that no key can come back into the cache once erased. */
    pthread_mutex_t lock;
    struct key_file file;
    struct secret *master;
    struct key_cache *cache;
    struct subject_table subjects;
    struct buffer states; /* an `enum slot_state` for each slot, the header included */
    uint64_t counts[SLOT_DAMAGED + 1];
    bool needs_sync;

    pthread_cond_t given_back;
    unsigned period;
    size_t loans[2]; /* by period */
};

static enum slot_state state_of(const struct keys *keys, uint64_t number)
{
    return number < keys->states.size ? keys->states.data[number] : SLOT_UNUSED;
}

static enum status note_slot(void *context, const struct slot *slot, struct error *error)
{
    (void)error;
    struct keys *keys = context;
    while (keys->states.size <= slot->number)
        buffer_add_byte(&keys->states, SLOT_UNUSED);
    enum slot_state before = state_of(keys, slot->number);
    if (slot->subject_size > 0 && before != SLOT_LIVE)
        subject_table_add(&keys->subjects, slot_subject(slot), slot->number);
    key_cache_put(keys->cache, slot);
    keys->counts[before]--;
    keys->counts[slot->state]++;
    keys->states.data[slot->number] = (uint8_t)slot->state;
    return STATUS_OK;
}

static enum status store_slot(struct keys *keys, const struct slot *slot, struct error *error)
{
    keys->needs_sync = true;
    TRY(key_file_write(&keys->file, slot, error));
    return note_slot(keys, slot, error);
}

static enum status load(struct keys *keys, const char *folder, const struct secret *outside,
                        const uint8_t store_id[KEY_ID_BYTES], struct error *error)
{
    TRY(key_folder_open(folder, outside, keys->master, &keys->file, error));
    if (memcmp(keys->file.store_id, store_id, KEY_ID_BYTES) != 0)
        return error_set(error, STATUS_DAMAGED, "the key file in %s is another store's", folder);
    return key_file_each(&keys->file, note_slot, keys, error);
}

enum status keys_open(const char *folder, const struct secret *outside,
                      const uint8_t store_id[KEY_ID_BYTES], struct keys **result,
                      struct error *error)
{
    struct keys *keys = memory_new(1, sizeof *keys);
    pthread_mutex_init(&keys->lock, NULL);
    pthread_cond_init(&keys->given_back, NULL);
    keys->master = secret_memory_new(sizeof *keys->master);
    keys->cache = key_cache_new(budget_key_cache_bytes());
    subject_table_start(&keys->subjects);
    buffer_add_byte(&keys->states, SLOT_HEADER);
    /* The last process may have been killed with slots written and not synced. */
    keys->needs_sync = true;
    enum status status = load(keys, folder, outside, store_id, error);
    if (status == STATUS_OK)
        *result = keys;
    else
        keys_close(keys);
    return status;
}

static enum status missing(uint64_t number, struct error *error)
{
    return error_set(
        error, STATUS_DAMAGED,
        "the key file is damaged or out of date: the key in slot %" PRIu64 " is missing", number);
}

enum status keys_rewrite(struct keys *keys, uint64_t number, struct error *error)
{
    struct slot slot;
    enum status status = key_file_read(&keys->file, (uint32_t)number, &slot, error);
    if (status == STATUS_OK)
        status = slot.state == state_of(keys, number) ? key_file_write(&keys->file, &slot, error)
                                                      : missing(number, error);
    secret_wipe(&slot, sizeof slot);
    return status;
}

bool keys_is_lost(const struct keys *keys, uint64_t number)
{
    return state_of(keys, number) == SLOT_UNUSED || state_of(keys, number) == SLOT_DAMAGED;
}

enum status keys_void(struct keys *keys, uint64_t number, struct error *error)
{
    return store_slot(keys, &(struct slot){.number = (uint32_t)number, .state = SLOT_VOID}, error);
}

enum status keys_recover(struct keys *keys, uint64_t needed, struct error *error)
{
    for (uint64_t number = 1; number <= needed; number++)
        if (keys_is_lost(keys, number)) {
            enum status status = missing(number, error);
            return error_set(error, status, "%s. If no copy has it, see \"quipud give-up-keys\"",
                             error->message);
        }
    for (uint64_t number = needed + 1; number < keys->states.size; number++)
        TRY(keys_is_lost(keys, number) ? keys_void(keys, number, error)
                                       : keys_rewrite(keys, number, error));
    return keys_sync(keys, error);
}

void keys_close(struct keys *keys)
{
    key_file_close(&keys->file);
    secret_memory_free(keys->master);
    key_cache_free(keys->cache);
    subject_table_free(&keys->subjects);
    buffer_free(&keys->states);
    pthread_cond_destroy(&keys->given_back);
    pthread_mutex_destroy(&keys->lock);
    free(keys);
}

unsigned keys_borrow(struct keys *keys)
{
    pthread_mutex_lock(&keys->lock);
    unsigned loan = keys->period;
    keys->loans[loan]++;
    pthread_mutex_unlock(&keys->lock);
    return loan;
}

void keys_give_back(struct keys *keys, unsigned loan)
{
    pthread_mutex_lock(&keys->lock);
    if (--keys->loans[loan] == 0 && loan != keys->period)
        pthread_cond_broadcast(&keys->given_back);
    pthread_mutex_unlock(&keys->lock);
}

void keys_await_loans(struct keys *keys)
{
    pthread_mutex_lock(&keys->lock);
    unsigned ending = keys->period;
    keys->period = !ending;
    while (keys->loans[ending] > 0)
        pthread_cond_wait(&keys->given_back, &keys->lock);
    pthread_mutex_unlock(&keys->lock);
}

/* A live or erased slot. It is likely to be `subject`'s; see `key_cache_get`. */
static enum status fetch(struct keys *keys, uint64_t number, struct span subject, struct slot *slot,
                         struct error *error)
{
    if (key_cache_get(keys->cache, number, subject, slot))
        return STATUS_OK;
    enum slot_state state = state_of(keys, number);
    if (state != SLOT_LIVE && state != SLOT_ERASED)
        return missing(number, error);
    TRY(key_file_read(&keys->file, (uint32_t)number, slot, error));
    if (slot->state != state) {
        secret_wipe(slot, sizeof *slot);
        return missing(number, error);
    }
    key_cache_put(keys->cache, slot);
    return STATUS_OK;
}

static enum status find(struct keys *keys, struct span subject, struct slot *slot,
                        struct error *error)
{
    struct subject_probe probe = subject_table_probe(&keys->subjects, subject);
    for (uint32_t number; (number = subject_table_next(&keys->subjects, &probe)) != 0;) {
        TRY(fetch(keys, number, subject, slot, error));
        if (span_equals(slot_subject(slot), subject))
            return STATUS_OK;
    }
    secret_wipe(slot, sizeof *slot);
    return STATUS_OK;
}

enum status keys_find(struct keys *keys, struct span subject, struct slot *slot,
                      struct error *error)
{
    pthread_mutex_lock(&keys->lock);
    enum status status = find(keys, subject, slot, error);
    pthread_mutex_unlock(&keys->lock);
    return status;
}

enum status keys_obtain(struct keys *keys, struct span subject, struct slot *slot,
                        struct error *error)
{
    pthread_mutex_lock(&keys->lock);
    enum status status = find(keys, subject, slot, error);
    if (status == STATUS_OK && slot->number == 0) {
        *slot = slot_for((uint32_t)keys->states.size, SLOT_LIVE, subject);
        _Static_assert(offsetof(struct slot, key) == offsetof(struct slot, id) + KEY_ID_BYTES,
                       "one draw fills both");
        random_fill((uint8_t *)slot + offsetof(struct slot, id), KEY_ID_BYTES + SECRET_BYTES);
        status = store_slot(keys, slot, error);
    }
    pthread_mutex_unlock(&keys->lock);
    return status;
}

void keys_expect(struct keys *keys, const struct span *subjects, size_t count)
{
    struct subject_probe probes[64];
    for (size_t done = 0, step; done < count; done += step) {
        step = smaller(count - done, COUNT_OF(probes));
        pthread_mutex_lock(&keys->lock);
        for (size_t i = 0; i < step; i++)
            probes[i] = subject_table_probe(&keys->subjects, subjects[done + i]);
        for (size_t i = 0; i < step; i++)
            __builtin_prefetch(
                key_cache_place(keys->cache, subject_table_next(&keys->subjects, &probes[i])));
        pthread_mutex_unlock(&keys->lock);
    }
}

enum status keys_get(struct keys *keys, uint64_t number, struct span subject, struct slot *slot,
                     struct error *error)
{
    pthread_mutex_lock(&keys->lock);
    enum status status = fetch(keys, number, subject, slot, error);
    pthread_mutex_unlock(&keys->lock);
    return status;
}

enum status keys_check(struct keys *keys, uint64_t number, struct slot *slot, struct error *error)
{
    pthread_mutex_lock(&keys->lock);
    enum status status = key_file_read(&keys->file, (uint32_t)number, slot, error);
    secret_wipe(&slot->key, sizeof slot->key);
    if (status == STATUS_OK && slot->state != state_of(keys, number))
        status = missing(number, error);
    pthread_mutex_unlock(&keys->lock);
    return status;
}

const struct key_file *keys_file(const struct keys *keys)
{
    return &keys->file;
}

bool keys_is_erased(struct keys *keys, uint64_t number)
{
    pthread_mutex_lock(&keys->lock);
    bool is_erased = state_of(keys, number) == SLOT_ERASED;
    pthread_mutex_unlock(&keys->lock);
    return is_erased;
}

static enum status destroy(struct keys *keys, uint64_t number, struct span subject,
                           struct error *error)
{
    if (state_of(keys, number) == SLOT_ERASED)
        return STATUS_OK;
    if (number == 0 || number > UINT32_MAX || subject.size > SUBJECT_MAX_BYTES)
        return missing(number, error);
    if (state_of(keys, number) == SLOT_LIVE) {
        struct slot live;
        TRY(fetch(keys, number, subject, &live, error));
        secret_wipe(&live.key, sizeof live.key);
        if (subject.size == 0 || !span_equals(slot_subject(&live), subject))
            return missing(number, error);
    }
    struct slot tombstone = slot_for((uint32_t)number, SLOT_ERASED, subject);
    return store_slot(keys, &tombstone, error);
}

enum status keys_destroy(struct keys *keys, uint64_t number, struct span subject,
                         struct error *error)
{
    pthread_mutex_lock(&keys->lock);
    enum status status = destroy(keys, number, subject, error);
    pthread_mutex_unlock(&keys->lock);
    return status;
}

enum status keys_sync(struct keys *keys, struct error *error)
{
    pthread_mutex_lock(&keys->lock);
    bool needs_sync = keys->needs_sync;
    keys->needs_sync = false;
    pthread_mutex_unlock(&keys->lock);
    return needs_sync ? key_file_sync(&keys->file, error) : STATUS_OK;
}

struct key_counts keys_count(struct keys *keys)
{
    pthread_mutex_lock(&keys->lock);
    struct key_counts counts = {keys->states.size - 1, keys->counts[SLOT_LIVE],
                                keys->counts[SLOT_ERASED]};
    pthread_mutex_unlock(&keys->lock);
    return counts;
}
