#include "store/read/batch.h"

#include "base/budget.h"
#include "base/message.h"
#include "base/wire.h"
#include "store/privacy/erasure.h"

enum {
    EVENTS_FIELD = 1,
    ERASURES_FIELD = 15
};

/* gRPC's default limit, less room for the response's other fields. */
enum {
    MAX_BYTES = 4 * 1024 * 1024 - 4096
};

enum {
    FIRST_BYTES = 48 * 1024
};

/* The start of the append at hand, in case it turns out not to fit. */
struct boundary {
    uint64_t append_end;
    struct bookmark place;
    size_t bytes;
    size_t count;
};

static enum status add_erasure(const struct view *view, struct buffer *response,
                               struct error *error)
{
    struct arena arena = {0};
    Quipu__V1__Erasure *erasure;
    enum status status = erasure_read(view->entry, &arena, &erasure, error);
    if (status == STATUS_OK && view->is_brief) {
        erasure->caller = "";
        erasure->events = erasure->values = 0;
    }
    if (status == STATUS_OK)
        message_pack_field(ERASURES_FIELD, erasure, response);
    arena_free(&arena);
    return status;
}

enum status batch_add(const struct view *view, struct buffer *response, struct error *error)
{
    if (view->event.size > 0)
        wire_add_bytes_field(response, EVENTS_FIELD, view->event);
    return view->is_erasure ? add_erasure(view, response, error) : STATUS_OK;
}

/* In two steps, as doubling would copy a full response about once more. */
static void make_room(struct buffer *response, size_t event_bytes, size_t target_bytes)
{
    bool is_small = response->size + event_bytes <= FIRST_BYTES;
    buffer_reserve(response,
                   less_or_none(FIRST_BYTES + (is_small ? 0 : target_bytes), response->size));
}

static enum status fill(struct cursor *cursor, size_t target_bytes, struct buffer *response,
                        struct batch *batch, struct error *error)
{
    struct boundary last = {0};
    bool may_skim = cursor_may_skim(cursor);
    while (!cursor_is_done(cursor)) {
        const struct view *view = may_skim ? cursor_skim(cursor) : NULL;
        if (view == NULL)
            TRY(cursor_next(cursor, &view, error));
        if (view == NULL) {
            if (cursor->scan.direction == DB_FORWARDS &&
                cursor->scan.window.after < last.append_end)
                continue;
            break;
        }

        bool starts_append = view->entry->append_end != last.append_end;
        if (starts_append)
            last = (struct boundary){view->entry->append_end, cursor_bookmark_before(cursor),
                                     response->size, batch->count};
        bool fits = response->size + view->event.size <= MAX_BYTES;
        if (!fits && last.count == 0) {
            batch->append_continues = true;
            cursor_move(cursor, cursor_bookmark_before(cursor));
            break;
        }
        if (!fits || (starts_append && batch->count > 0 && response->size >= target_bytes)) {
            response->size = last.bytes;
            batch->count = last.count;
            cursor_move(cursor, last.place);
            break;
        }
        batch->count++;
        make_room(response, view->event.size, target_bytes);
        TRY(batch_add(view, response, error));
    }
    return STATUS_OK;
}

enum status batch_fill(struct cursor *cursor, struct buffer *response, struct batch *batch,
                       struct error *error)
{
    *batch = (struct batch){0};
    size_t target_bytes =
        budget_response_target(cursor->is_long ? LONG_BATCH_TARGET_BYTES : BATCH_TARGET_BYTES);
    /* Ahead, or many threads at once could each take the same room. */
    size_t counted = 0;
    budget_count_built(&counted, cursor->is_long ? target_bytes : 0);
    enum status status = fill(cursor, target_bytes, response, batch, error);
    budget_count_built(&counted, 0);
    cursor_rest(cursor);
    /* The budget counts only what it holds. */
    buffer_limit_room(response, larger(response->size, FIRST_BYTES));
    return status;
}
