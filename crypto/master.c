#include "crypto/master.h"

#include <fcntl.h>
#include <sodium.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/report.h"
#include "base/text.h"

enum {
    TEXT_MAX_BYTES = 512
};

static const char SPACE[] = " \t\r\n";

static bool decode(struct span text, struct secret *master)
{
    if (text.size == SECRET_BYTES) {
        memcpy(master->bytes, text.data, SECRET_BYTES);
        return true;
    }
    text = without_byte_order_mark(text);
    if (!text_is_ascii(text))
        return false;
    const char *chars = (const char *)text.data;
    size_t size = 0;
    if (sodium_hex2bin(master->bytes, SECRET_BYTES, chars, text.size, SPACE, &size, NULL) == 0)
        return size == SECRET_BYTES;
    return sodium_base642bin(master->bytes, SECRET_BYTES, chars, text.size, SPACE, &size, NULL,
                             sodium_base64_VARIANT_ORIGINAL) == 0 &&
           size == SECRET_BYTES;
}

/* Unbuffered, so that the only copy of the text is the one that is wiped here. */
static enum status read_key(int file, const char *source, struct secret *master,
                            struct error *error)
{
    uint8_t text[TEXT_MAX_BYTES];
    size_t size = 0;
    ssize_t got;
    while ((got = read(file, text + size, sizeof text - size)) > 0)
        size += (size_t)got;
    enum status status = STATUS_OK;
    if (got < 0)
        status = error_system(error, "cannot read the master key from %s", source);
    else if (size == sizeof text || !decode(span_of(text, size), master))
        status = error_set(error, STATUS_INVALID,
                           "%s does not give a master key: that is 32 bytes, as they are, in hex "
                           "or in base64",
                           source);
    secret_wipe(text, sizeof text);
    return status;
}

enum status master_read_file(const char *path, struct secret *master, struct error *error)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return error_system(error, "cannot read the master key from %s", path);
    struct stat about;
    if (fstat(file, &about) == 0 && S_ISREG(about.st_mode) && (about.st_mode & S_IROTH) != 0)
        report(REPORT_WARNING, "every user can read the master key in %s", path);
    enum status status = read_key(file, path, master, error);
    close(file);
    return status;
}

enum status master_read_command(const char *command, struct secret *master, struct error *error)
{
    FILE *output = popen(command, "re"); // NOLINT(cert-env33-c): the operator's own command
    if (output == NULL)
        return error_system(error, "cannot run the master key command");
    enum status status = read_key(fileno(output), "the command", master, error);
    if (pclose(output) != 0)
        return error_set(error, STATUS_SYSTEM, "the master key command failed");
    return status;
}

enum status master_write_file(const char *path, const struct secret *master, struct error *error)
{
    char text[2 * SECRET_BYTES + 1];
    sodium_bin2hex(text, sizeof text, master->bytes, SECRET_BYTES);
    text[sizeof text - 1] = '\n';

    enum status status;
    int file = file_create(path);
    if (file < 0 || !file_write_at(file, span_of(text, sizeof text), 0) || fsync(file) != 0)
        status = error_system(error, "cannot write %s", path);
    else
        status = file_sync_entry(path, error);
    if (file >= 0)
        close(file);
    secret_wipe(text, sizeof text);
    return status;
}

enum status master_make_file(const char *path, struct secret *master, struct error *error)
{
    randombytes_buf(master->bytes, SECRET_BYTES);
    return master_write_file(path, master, error);
}
