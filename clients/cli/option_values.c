/* The kinds of value that options take. */
#include "base/json.h"
#include "base/text.h"
#include "clients/cli/list.h"
#include "clients/cli/options.h"
#include "clients/cli/time_text.h"

const char *take_flag(char *text, void *target, struct arena *arena)
{
    (void)text, (void)arena;
    *(protobuf_c_boolean *)target = true;
    return NULL;
}

const char *take_text(char *text, void *target, struct arena *arena)
{
    (void)arena;
    *(char **)target = text;
    return NULL;
}

/* An empty name, as from an unset shell variable, would mean "any" or "none" to the server. */
const char *take_name(char *text, void *target, struct arena *arena)
{
    take_text(text, target, arena);
    return text_name_fault(span_text(text), NAME_MAX_BYTES);
}

const char *take_texts(char *text, void *target, struct arena *arena)
{
    struct name_list *list = target;
    list->names = list_grow(arena, list->names, list->count);
    return take_text(text, &list->names[list->count++], arena);
}

const char *take_names(char *text, void *target, struct arena *arena)
{
    take_texts(text, target, arena);
    return text_name_fault(span_text(text), NAME_MAX_BYTES);
}

const char *take_number(char *text, void *target, struct arena *arena)
{
    (void)arena;
    bool is_number = text[0] != '\0' && json_uint64(span_text(text), target);
    return is_number ? NULL : "is not a whole number from 0 to 18446744073709551615";
}

const char *take_positive(char *text, void *target, struct arena *arena)
{
    bool is_positive = take_number(text, target, arena) == NULL && *(uint64_t *)target > 0;
    return is_positive ? NULL : "is not a whole number from 1 to 18446744073709551615";
}

const char *take_schema_version(char *text, void *target, struct arena *arena)
{
    uint64_t version;
    if (take_positive(text, &version, arena) != NULL || version > UINT32_MAX)
        return "is not a whole number from 1 to 4294967295";
    *(uint32_t *)target = (uint32_t)version;
    return NULL;
}

const char *take_time(char *text, void *target, struct arena *arena)
{
    bool has_zone;
    return time_text_parse(text, arena, target, &has_zone);
}
