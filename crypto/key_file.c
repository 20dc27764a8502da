#include "crypto/key_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/report.h"
#include "base/wire.h"

/* Where each part of a slot starts. */
enum {
    STATE,
    SUBJECT_SIZE,
    SUBJECT,
    ID = SUBJECT + SUBJECT_MAX_BYTES,
    BOX = ID + KEY_ID_BYTES,
    BOX_BYTES = SECRET_BYTES + BOX_OVERHEAD_BYTES,
};

enum {
    CONTEXT_BYTES = KEY_ID_BYTES + 8 + BOX
};

/* The file grows by this many slots of zeroes, as a sync is twice as fast when no size changes. */
enum {
    SLOTS_PER_CHUNK = 1024
};

static const char FORMAT[] = "quipu keys 1";

static off_t offset_of(uint32_t number)
{
    return (off_t)number * KEY_SLOT_BYTES;
}

static struct span context_of(const struct key_file *file, uint32_t number, const uint8_t *bytes,
                              uint8_t context[CONTEXT_BYTES])
{
    memcpy(context, file->store_id, KEY_ID_BYTES);
    big_endian_put(context + KEY_ID_BYTES, number);
    memcpy(context + KEY_ID_BYTES + 8, bytes, BOX);
    return span_of(context, CONTEXT_BYTES);
}

void key_file_decode(const struct key_file *file, uint32_t number, const uint8_t *bytes,
                     struct slot *slot)
{
    static const uint8_t zeroes[KEY_SLOT_BYTES];
    uint8_t context[CONTEXT_BYTES];
    *slot = (struct slot){.number = number};
    if (bytes[STATE] == SLOT_UNUSED && memcmp(bytes, zeroes, sizeof zeroes) == 0)
        return;
    slot->state = SLOT_DAMAGED;
    if (bytes[STATE] >= SLOT_DAMAGED || bytes[SUBJECT_SIZE] > SUBJECT_MAX_BYTES ||
        !secret_open(file->master, context_of(file, number, bytes, context),
                     span_of(bytes + BOX, BOX_BYTES), slot->key.bytes))
        return;
    slot->state = bytes[STATE];
    slot->subject_size = bytes[SUBJECT_SIZE];
    memcpy(slot->subject, bytes + SUBJECT, SUBJECT_MAX_BYTES);
    memcpy(slot->id, bytes + ID, KEY_ID_BYTES);
}

static enum status make_room(struct key_file *file, uint32_t number, struct error *error)
{
    static const uint8_t zeroes[SLOTS_PER_CHUNK * KEY_SLOT_BYTES];
    while (file->room <= number) {
        if (file->room > UINT32_MAX - SLOTS_PER_CHUNK)
            return error_set(error, STATUS_SYSTEM, "the key file is full");
        if (!file_write_at(file->descriptor, span_of(zeroes, sizeof zeroes), offset_of(file->room)))
            return error_system(error, "cannot extend the key file");
        file->room += SLOTS_PER_CHUNK;
    }
    return STATUS_OK;
}

enum status key_file_write_stored(struct key_file *file, uint32_t first, size_t count,
                                  const uint8_t *bytes, struct error *error)
{
    TRY(make_room(file, first + (uint32_t)count - 1, error));
    if (!file_write_at(file->descriptor, span_of(bytes, count * KEY_SLOT_BYTES), offset_of(first)))
        return error_system(error, "cannot write the key file");
    return STATUS_OK;
}

enum status key_file_write(struct key_file *file, const struct slot *slot, struct error *error)
{
    uint8_t bytes[KEY_SLOT_BYTES] = {(uint8_t)slot->state, slot->subject_size};
    uint8_t context[CONTEXT_BYTES];
    memcpy(bytes + SUBJECT, slot->subject, slot->subject_size);
    memcpy(bytes + ID, slot->id, KEY_ID_BYTES);
    secret_seal(file->master, context_of(file, slot->number, bytes, context),
                span_of(slot->key.bytes, SECRET_BYTES), bytes + BOX);
    return key_file_write_stored(file, slot->number, 1, bytes, error);
}

enum status key_file_read_stored(const struct key_file *file, uint32_t first, size_t count,
                                 uint8_t *bytes, struct error *error)
{
    size_t size = count * KEY_SLOT_BYTES;
    ssize_t got = pread(file->descriptor, bytes, size, offset_of(first));
    if (got < 0)
        return error_system(error, "cannot read the key file");
    memset(bytes + got, 0, size - (size_t)got);
    return STATUS_OK;
}

enum status key_file_read(const struct key_file *file, uint32_t number, struct slot *slot,
                          struct error *error)
{
    uint8_t bytes[KEY_SLOT_BYTES];
    TRY(key_file_read_stored(file, number, 1, bytes, error));
    key_file_decode(file, number, bytes, slot);
    secret_wipe(bytes, sizeof bytes);
    return STATUS_OK;
}

enum status key_file_sync(const struct key_file *file, struct error *error)
{
    return fdatasync(file->descriptor) == 0 ? STATUS_OK
                                            : error_system(error, "cannot sync the key file");
}

void key_file_drop_cached(const struct key_file *file)
{
    posix_fadvise(file->descriptor, 0, 0, POSIX_FADV_DONTNEED);
}

static enum status write_header(struct key_file *file, struct error *error)
{
    struct slot header = {.state = SLOT_HEADER, .subject_size = sizeof FORMAT - 1};
    memcpy(header.subject, FORMAT, sizeof FORMAT);
    memcpy(header.id, file->store_id, KEY_ID_BYTES);
    return key_file_write(file, &header, error);
}

static enum status start_file(const char *path, const struct secret *master,
                              const uint8_t store_id[KEY_ID_BYTES], struct key_file *file,
                              struct error *error)
{
    *file = (struct key_file){
        .descriptor = open(path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR),
        .master = master};
    if (file->descriptor < 0)
        return error_system(error, "cannot make %s", path);
    memcpy(file->store_id, store_id, KEY_ID_BYTES);
    enum status status = write_header(file, error);
    if (status != STATUS_OK)
        key_file_close(file);
    return status;
}

static enum status read_header(struct key_file *file, const char *path, struct error *error)
{
    uint8_t bytes[KEY_SLOT_BYTES];
    TRY(key_file_read_stored(file, 0, 1, bytes, error));
    if (bytes[STATE] != SLOT_HEADER || memcmp(bytes + SUBJECT, FORMAT, sizeof FORMAT) != 0)
        return error_set(error, STATUS_DAMAGED, "%s is damaged, or is not a key file", path);
    memcpy(file->store_id, bytes + ID, KEY_ID_BYTES);
    struct slot header;
    key_file_decode(file, 0, bytes, &header);
    if (header.state != SLOT_HEADER)
        return error_set(error, STATUS_INVALID, "wrong master key: it does not open %s", path);
    return STATUS_OK;
}

static enum status open_unread(const char *path, const struct secret *master, struct key_file *file,
                               struct error *error)
{
    struct stat about;
    *file = (struct key_file){.descriptor = open(path, O_RDWR | O_CLOEXEC), .master = master};
    if (file->descriptor < 0 || fstat(file->descriptor, &about) != 0)
        return error_system(error, "cannot open the key file %s", path);
    file->room = (uint32_t)(about.st_size / KEY_SLOT_BYTES);
    return STATUS_OK;
}

enum status key_file_open(const char *path, const struct secret *master, struct key_file *file,
                          struct error *error)
{
    if (open_unread(path, master, file, error) == STATUS_OK &&
        read_header(file, path, error) == STATUS_OK)
        return STATUS_OK;
    key_file_close(file);
    return error->status;
}

static enum status note_if_sound(void *has_sound_slot, const struct slot *slot, struct error *error)
{
    (void)error;
    *(bool *)has_sound_slot |= slot->state != SLOT_DAMAGED;
    return STATUS_OK;
}

static enum status mend_header(struct key_file *file, const char *path, struct error *error)
{
    struct slot header;
    bool has_sound_slot = false;
    TRY(key_file_read(file, 0, &header, error));
    if (header.state == SLOT_HEADER)
        return STATUS_OK;
    TRY(key_file_each(file, note_if_sound, &has_sound_slot, error));
    if (!has_sound_slot)
        return STATUS_OK;
    report(REPORT_WARNING, "the header of %s is damaged; writing it again", path);
    TRY(write_header(file, error));
    return key_file_sync(file, error);
}

enum status key_file_mend(const char *path, const struct secret *master,
                          const uint8_t store_id[KEY_ID_BYTES], struct error *error)
{
    struct key_file file;
    enum status status = open_unread(path, master, &file, error);
    memcpy(file.store_id, store_id, KEY_ID_BYTES);
    if (status == STATUS_OK)
        status = mend_header(&file, path, error);
    key_file_close(&file);
    return status;
}

void key_file_close(struct key_file *file)
{
    if (file->descriptor >= 0)
        close(file->descriptor);
    file->descriptor = -1;
}

enum status key_file_each(const struct key_file *file, slot_fn *visit, void *context,
                          struct error *error)
{
    enum status status = STATUS_OK;
    struct slot slot;
    uint8_t *chunk = secret_memory_new((size_t)SLOTS_PER_CHUNK * KEY_SLOT_BYTES);
    for (uint32_t number = 1; number < file->room && status == STATUS_OK; number++) {
        size_t within = (number - 1) % SLOTS_PER_CHUNK;
        if (within == 0 &&
            (status = key_file_read_stored(file, number, SLOTS_PER_CHUNK, chunk, error)))
            break;
        key_file_decode(file, number, chunk + within * KEY_SLOT_BYTES, &slot);
        if (slot.state != SLOT_UNUSED)
            status = visit(context, &slot, error);
    }
    secret_wipe(&slot, sizeof slot);
    secret_memory_free(chunk);
    return status;
}

static enum status copy_slot(void *copy, const struct slot *slot, struct error *error)
{
    return slot->state == SLOT_DAMAGED ? STATUS_OK : key_file_write(copy, slot, error);
}

enum status key_file_rewrap(const struct key_file *from, const char *path,
                            const struct secret *master, struct error *error)
{
    struct key_file copy;
    enum status status = start_file(path, master, from->store_id, &copy, error);
    if (status == STATUS_OK)
        status = key_file_each(from, copy_slot, &copy, error);
    if (status == STATUS_OK)
        status = key_file_sync(&copy, error);
    if (status != STATUS_OK)
        unlink(path);
    key_file_close(&copy);
    return status;
}

enum status key_file_create(const char *path, const struct secret *master,
                            const uint8_t store_id[KEY_ID_BYTES], struct error *error)
{
    struct key_file nothing = {.descriptor = -1};
    memcpy(nothing.store_id, store_id, KEY_ID_BYTES);
    struct buffer draft = {0};
    buffer_printf(&draft, "%s.draft", path);
    enum status status = key_file_rewrap(&nothing, buffer_text(&draft), master, error);
    if (status == STATUS_OK)
        status = file_replace(buffer_text(&draft), path, error);
    buffer_free(&draft);
    return status;
}
