#include "store/privacy/exports.h"

#include "base/json.h"
#include "base/message.h"
#include "store/append/prepare.h"
#include "store/parts.h"

enum status exports_record(struct store *store, const struct caller *caller, struct span subject,
                           struct arena *arena, struct error *error)
{
    struct buffer json = {0};
    buffer_add_text(&json, "{\"subject\":");
    json_add_string(&json, subject);
    buffer_add_text(&json, ",\"caller\":");
    json_add_string(&json, span_text(caller->name));
    buffer_add_byte(&json, '}');
    Quipu__V1__NewEvent event = QUIPU__V1__NEW_EVENT__INIT;
    event.type = EXPORT_TYPE;
    event.data = message_bytes(arena_take(arena, &json));

    struct append append;
    TRY(prepare_own(store, EXPORTS_STREAM, event, NULL, arena, &append, error));
    TRY(writer_enter(store->writer, error));
    enum status status = writer_write_own(store->writer, &append, arena, error);
    writer_leave(store->writer);
    return status;
}
