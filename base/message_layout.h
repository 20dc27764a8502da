/* How protobuf-c's structs hold their fields. All our messages are proto3, and all their numbers
 * plain varints. */
#pragma once

#include <protobuf-c/protobuf-c.h>
#include <stdbool.h>

typedef ProtobufCFieldDescriptor declaration;

static inline bool declared_is_number(const declaration *declared)
{
    return declared->type != PROTOBUF_C_TYPE_STRING && declared->type != PROTOBUF_C_TYPE_BYTES &&
           declared->type != PROTOBUF_C_TYPE_MESSAGE;
}

static inline size_t declared_value_bytes(const declaration *declared)
{
    switch (declared->type) {
    case PROTOBUF_C_TYPE_BYTES:
        return sizeof(ProtobufCBinaryData);
    case PROTOBUF_C_TYPE_STRING:
    case PROTOBUF_C_TYPE_MESSAGE:
        return sizeof(void *);
    case PROTOBUF_C_TYPE_INT64:
    case PROTOBUF_C_TYPE_UINT64:
        return sizeof(uint64_t);
    default:
        return sizeof(uint32_t);
    }
}
