/* PostgreSQL through libpq: a connection for each slot, all on one epoll, with prepared statements
 * and binary values both ways. A write is one statement, and so one round trip. The unique index
 * on stream and version is its condition. */
#include <arpa/inet.h>
#include <err.h>
#include <libpq-fe.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/wire.h"
#include "tests/bench/driver/system.h"

#define COLUMNS "position, data, stream, version, type, recorded_at"

enum {
    POSITION_COLUMN = 0,
    DATA_COLUMN = 1,
    BINARY = 1,
    TEXT_OID = 25,
    JSON_OID = 114,
    MAX_PARAMETERS = 4,
    COPY_HEADER_BYTES = 19
};

static const char CREATE_TABLE[] = "CREATE TABLE IF NOT EXISTS events ("
                                   "  position bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,"
                                   "  version bigint NOT NULL,"
                                   "  recorded_at timestamptz NOT NULL DEFAULT now(),"
                                   "  stream text NOT NULL,"
                                   "  type text NOT NULL,"
                                   "  data json NOT NULL,"
                                   "  UNIQUE (stream, version))";
static const char APPEND_ONE[] =
    "INSERT INTO events (stream, version, type, data) VALUES ($1, $2::bigint + 1, $3, $4)";
static const char APPEND_MANY[] =
    "INSERT INTO events (stream, version, type, data) SELECT $1, $2::bigint + number, type, data "
    "FROM unnest($3::text[], $4::json[]) WITH ORDINALITY AS new (type, data, number)";
static const char FILL[] = "COPY events (stream, version, type, data) FROM STDIN (FORMAT binary)";
static const char LOAD[] = "SELECT " COLUMNS " FROM events WHERE stream = $1 ORDER BY version";
static const char REPLAY[] =
    "COPY (SELECT " COLUMNS " FROM events ORDER BY position) TO STDOUT (FORMAT binary)";
static const char COPY_HEADER[COPY_HEADER_BYTES] = "PGCOPY\n\377\r\n";

struct connection {
    PGconn *pg;
    struct operation *operation;
};

struct client {
    const struct load *load;
    struct connection *connections;
    int epoll;
    struct epoll_event ready[64];
    int ready_count;
    int ready_taken;
    struct buffer types;
    struct buffer data;
};

static void require(PGconn *pg, bool succeeded)
{
    if (!succeeded)
        errx(1, "postgres: %s", PQerrorMessage(pg));
}

static void expect(PGconn *pg, PGresult *result, ExecStatusType status)
{
    require(pg, PQresultStatus(result) == status);
    PQclear(result);
}

static void add_int32(struct buffer *output, uint32_t value)
{
    value = htonl(value);
    buffer_add(output, span_of(&value, sizeof value));
}

/* As an array's element and a copied row's field are both written. */
static void add_value(struct buffer *output, struct span value)
{
    add_int32(output, (uint32_t)value.size);
    buffer_add(output, value);
}

static struct span take_value(struct span *row)
{
    uint32_t size;
    struct span value;
    if (!wire_read_fixed(row, sizeof size, &value))
        errx(1, "postgres: a copied row ends within a length");
    memcpy(&size, value.data, sizeof size);
    if (!wire_read_fixed(row, ntohl(size), &value))
        errx(1, "postgres: a copied row ends within a value");
    return value;
}

static void begin_array(struct buffer *output, uint32_t element_oid, uint64_t count)
{
    /* dimensions, has nulls, type, length, first index */
    const uint32_t header[] = {1, 0, element_oid, (uint32_t)count, 1};
    output->size = 0;
    for (size_t i = 0; i < COUNT_OF(header); i++)
        add_int32(output, header[i]);
}

static void execute(PGconn *pg, const struct span *parameters, int count)
{
    const char *values[MAX_PARAMETERS] = {0};
    int lengths[MAX_PARAMETERS] = {0};
    const int formats[MAX_PARAMETERS] = {BINARY, BINARY, BINARY, BINARY};
    for (int i = 0; i < count; i++) {
        values[i] = (const char *)parameters[i].data;
        lengths[i] = (int)parameters[i].size;
    }
    require(pg, PQsendQueryPrepared(pg, "work", count, values, lengths, formats, BINARY));
}

static void send_append(struct client *client, PGconn *pg, const struct target *target)
{
    uint64_t count = client->load->events;
    uint64_t version = htobe64(target->version);
    struct event first = events_get(target->stream, target->version + 1);
    struct span parameters[] = {span_text(target->name), span_of(&version, sizeof version),
                                span_text(first.type), first.data};
    if (count > 1) {
        begin_array(&client->types, TEXT_OID, count);
        begin_array(&client->data, JSON_OID, count);
        for (uint64_t i = 1; i <= count; i++) {
            struct event event = events_get(target->stream, target->version + i);
            add_value(&client->types, span_text(event.type));
            add_value(&client->data, event.data);
        }
        parameters[2] = buffer_span(&client->types);
        parameters[3] = buffer_span(&client->data);
    }
    execute(pg, parameters, COUNT_OF(parameters));
}

static void add_row(struct buffer *rows, const struct target *target, uint64_t version)
{
    struct event event = events_get(target->stream, version);
    uint16_t fields = htons(4);
    version = htobe64(version);
    buffer_add(rows, span_of(&fields, sizeof fields));
    add_value(rows, span_text(target->name));
    add_value(rows, span_of(&version, sizeof version));
    add_value(rows, span_text(event.type));
    add_value(rows, event.data);
}

static void send_fill(struct client *client, PGconn *pg, const struct operation *operation)
{
    struct buffer *rows = &client->data;
    rows->size = 0;
    buffer_add(rows, span_of(COPY_HEADER, sizeof COPY_HEADER));
    for (size_t i = 0; i < operation->target_count; i++) {
        for (uint64_t event = 1; event <= client->load->events; event++)
            add_row(rows, &operation->targets[i], operation->targets[i].version + event);
    }
    buffer_add_text(rows, "\377\377");
    execute(pg, NULL, 0);
    expect(pg, PQgetResult(pg), PGRES_COPY_IN);
    require(pg, PQputCopyData(pg, (const char *)rows->data, (int)rows->size) == 1);
    require(pg, PQputCopyEnd(pg, NULL) == 1);
}

static void start_statement(void *context, struct operation *operation)
{
    struct client *client = context;
    PGconn *pg = client->connections[operation->slot].pg;
    client->connections[operation->slot].operation = operation;
    struct span stream = span_text(operation->targets->name);
    switch (client->load->action) {
    case ACTION_ERASE:
    case ACTION_RESUME:
    case ACTION_FOLLOW:
        errx(2, "postgres has no erasure, snapshots or subscriptions");
    case ACTION_APPEND:
        send_append(client, pg, operation->targets);
        break;
    case ACTION_FILL:
        send_fill(client, pg, operation);
        break;
    case ACTION_LOAD:
        execute(pg, &stream, 1);
        break;
    case ACTION_REPLAY:
        execute(pg, NULL, 0);
        break;
    }
}

static void take_copied_row(struct operation *operation, struct span row)
{
    if (span_starts_with(row, span_of(COPY_HEADER, sizeof COPY_HEADER)))
        row = span_from(row, sizeof COPY_HEADER);
    row = span_from(row, sizeof(uint16_t));
    if (row.size == 0)
        return; /* the trailer */
    uint64_t position = big_endian_get(take_value(&row).data);
    struct span data = take_value(&row);
    while (row.size > 0)
        take_value(&row);
    operation_receive(operation, position, data);
}

/* True once the copy has ended. */
static bool take_copied_rows(struct connection *connection)
{
    char *row;
    int size;
    while ((size = PQgetCopyData(connection->pg, &row, true)) > 0) {
        take_copied_row(connection->operation, span_of(row, (size_t)size));
        PQfreemem(row);
    }
    require(connection->pg, size >= -1);
    return size == -1;
}

static void take_rows(struct operation *operation, const PGresult *result)
{
    for (int row = 0; row < PQntuples(result); row++) {
        const char *position = PQgetvalue(result, row, POSITION_COLUMN);
        struct span data = span_of(PQgetvalue(result, row, DATA_COLUMN),
                                   (size_t)PQgetlength(result, row, DATA_COLUMN));
        operation_receive(operation, big_endian_get((const uint8_t *)position), data);
    }
}

/* Takes what has arrived. True once the operation is complete. */
static bool advance(const struct client *client, struct connection *connection)
{
    PGconn *pg = connection->pg;
    require(pg, PQconsumeInput(pg));
    for (bool waiting = false; !waiting && !PQisBusy(pg);) {
        PGresult *result = PQgetResult(pg);
        if (result == NULL)
            return true;
        ExecStatusType status = PQresultStatus(result);
        if (status == PGRES_COPY_OUT)
            waiting = !take_copied_rows(connection);
        else if (status == PGRES_TUPLES_OK)
            take_rows(connection->operation, result);
        else if (client->load->action != ACTION_REPLAY)
            connection->operation->events = strtoull(PQcmdTuples(result), NULL, 10);
        require(pg, status != PGRES_FATAL_ERROR);
        PQclear(result);
    }
    return false;
}

static struct operation *finish_statement(void *context)
{
    struct client *client = context;
    for (;;) {
        while (client->ready_taken < client->ready_count) {
            struct connection *connection = client->ready[client->ready_taken++].data.ptr;
            if (advance(client, connection))
                return connection->operation;
        }
        client->ready_taken = 0;
        client->ready_count = epoll_wait(client->epoll, client->ready, COUNT_OF(client->ready), -1);
    }
}

static const char *statement_for(const struct load *load)
{
    const char *const statements[] = {[ACTION_APPEND] = load->events > 1 ? APPEND_MANY : APPEND_ONE,
                                      [ACTION_FILL] = FILL,
                                      [ACTION_LOAD] = LOAD,
                                      [ACTION_REPLAY] = REPLAY};
    return statements[load->action];
}

static void *open_client(const char *address, const struct load *load)
{
    struct client *client = memory_new(1, sizeof *client);
    client->load = load;
    client->connections = memory_new(load->in_flight, sizeof *client->connections);
    client->epoll = epoll_create1(0);
    struct buffer uri = {0};
    buffer_printf(&uri, "postgresql://postgres@%s?sslmode=disable&gssencmode=disable", address);
    for (size_t i = 0; i < load->in_flight; i++) {
        PGconn *pg = client->connections[i].pg = PQconnectdb(buffer_text(&uri));
        require(pg, PQstatus(pg) == CONNECTION_OK);
        if (i == 0)
            expect(pg, PQexec(pg, CREATE_TABLE), PGRES_COMMAND_OK);
        expect(pg, PQprepare(pg, "work", statement_for(load), 0, NULL), PGRES_COMMAND_OK);
        struct epoll_event interest = {EPOLLIN, {.ptr = &client->connections[i]}};
        if (epoll_ctl(client->epoll, EPOLL_CTL_ADD, PQsocket(pg), &interest) != 0)
            err(1, "cannot watch a connection");
    }
    buffer_free(&uri);
    return client;
}

static void close_client(void *context)
{
    struct client *client = context;
    PGconn *first = client->connections[0].pg;
    /* What autovacuum would have done for a table that grew over time. */
    if (client->load->action == ACTION_FILL)
        expect(first, PQexec(first, "VACUUM (FREEZE, ANALYZE) events"), PGRES_COMMAND_OK);
    for (size_t i = 0; i < client->load->in_flight; i++)
        PQfinish(client->connections[i].pg);
    close(client->epoll);
    buffer_free(&client->types);
    buffer_free(&client->data);
    free(client->connections);
    free(client);
}

const struct system system_postgres = {"postgres", open_client, start_statement, finish_statement,
                                       close_client};
