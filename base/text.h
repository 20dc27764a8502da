/* The rules for text that the server and its clients share. Any thread. */
#pragma once

#include "base/span.h"
#include "base/status.h"

enum {
    NAME_MAX_BYTES = 255,
    SUBJECT_MAX_BYTES = 128
};

bool text_is_utf8(struct span text);

/* For base64, as libsodium 1.0.18 takes every other byte for a "/". */
bool text_is_ascii(struct span text);

/* C0, DEL and C1. */
bool text_is_control(uint32_t character);

/* Why `text` is not a name of 1 to `max_bytes` bytes of UTF-8 without control characters, as the
 * end of a sentence, or NULL if it is one. */
const char *text_name_fault(struct span text, size_t max_bytes);

/* The same for NAME_MAX_BYTES, as an error for the caller to give a field. */
MUST_USE enum status text_check_name(struct span text, struct error *error);

/* Of any script, or a byte-order mark. `text` is valid UTF-8, and not empty. */
bool text_has_blank_end(struct span text);

/* Checks a subject, which is stored in clear and so may not be an e-mail address. */
MUST_USE enum status text_check_subject(struct span text, struct error *error);

/* `text` without the byte-order mark that some editors put first. */
struct span without_byte_order_mark(struct span text);

/* The same, and without blanks and line ends around it. */
struct span text_trim(struct span text);

/* Reads "true", "1", "false" or "0", the values of a variable that is a switch. */
MUST_USE bool text_to_switch(const char *text, bool *is_on);

/* Ends a C string before its first byte that is not UTF-8, such as half a character. */
void text_cut_at_invalid(char *text);

/* True for "application/json" and any "+json" type, in any case and with any parameters. */
bool text_is_json_media_type(struct span content_type);
