/* A response of the API as JSON, under the contract's field names. Every field is there, but for a
 * message that is absent. A time is RFC 3339 text, and a map a list of keys and values. Bytes are
 * text, or if they are not UTF-8, base64 under the field's name with "_base64". Any thread. */
#pragma once

#include "base/buffer.h"

void message_add_json(const void *message, struct buffer *json);
