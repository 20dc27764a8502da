#include "store/log/answered.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/wire.h"

enum {
    MARK_BYTES = 16
};

enum status answered_open(const char *folder, int *file, uint64_t marks[ANSWERED_MARK_COUNT],
                          struct error *error)
{
    enum status status = STATUS_OK;
    char *path = file_path(folder, "answered");
    uint8_t bytes[ANSWERED_MARK_COUNT][MARK_BYTES] = {0};
    *file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (*file < 0 || pread(*file, bytes, sizeof bytes, 0) < 0)
        status = error_system(error, "cannot read %s", path);
    for (int i = 0; i < ANSWERED_MARK_COUNT; i++) {
        uint64_t value = big_endian_get(bytes[i]);
        marks[i] = value == ~big_endian_get(bytes[i] + 8) ? value : 0;
    }
    free(path);
    return status;
}

void answered_note(int file, enum answered_mark which, uint64_t value)
{
    uint8_t mark[MARK_BYTES];
    big_endian_put(mark, value);
    big_endian_put(mark + 8, ~value);
    bool written = file_write_at(file, span_of(mark, sizeof mark), (off_t)which * MARK_BYTES);
    (void)written;
}

enum status answered_set(const char *folder, uint64_t position, struct error *error)
{
    int file;
    uint64_t earlier[ANSWERED_MARK_COUNT];
    enum status status = answered_open(folder, &file, earlier, error);
    if (file >= 0) {
        answered_note(file, ANSWERED_POSITION, position);
        close(file);
    }
    return status;
}
