#include "service/methods.h"

#include "grpc/health/v1/health.pb-c.h"
#include "grpc/reflection/v1/reflection.pb-c.h"
#include "quipu/v1/event_store.pb-c.h"
#include "quipu/v1/groups.pb-c.h"
#include "quipu/v1/privacy.pb-c.h"
#include "quipu/v1/schemas.pb-c.h"
#include "service/handlers/handlers.h"

#define QUIPU(request) &quipu__v1__##request##_request__descriptor
#define HEALTH &grpc__health__v1__health_check_request__descriptor
#define REFLECTION &grpc__reflection__v1__server_reflection_request__descriptor

const struct method METHODS[] = {
    {"/quipu.v1.EventStore/Append", METHOD_UNARY, NULL, handle_append, RIGHT_APPEND},
    {"/quipu.v1.EventStore/AppendBatch", METHOD_UNARY, NULL, handle_append_batch, RIGHT_APPEND},
    {"/quipu.v1.EventStore/Read", METHOD_SERVER_STREAM, QUIPU(read), handle_read, RIGHT_READ},
    {"/quipu.v1.EventStore/Subscribe", METHOD_SERVER_STREAM, QUIPU(subscribe), handle_subscribe,
     RIGHT_READ},
    {"/quipu.v1.EventStore/ListStreams", METHOD_UNARY, QUIPU(list_streams), handle_list_streams,
     RIGHT_READ},
    {"/quipu.v1.EventStore/SaveSnapshot", METHOD_UNARY, QUIPU(save_snapshot), handle_save_snapshot,
     RIGHT_READ | RIGHT_APPEND},
    {"/quipu.v1.EventStore/DropSnapshots", METHOD_UNARY, QUIPU(drop_snapshots),
     handle_drop_snapshots, RIGHT_APPEND},
    {"/quipu.v1.Groups/Consume", METHOD_TWO_WAY, NULL, handle_consume, RIGHT_READ},
    {"/quipu.v1.Groups/ListGroups", METHOD_SERVER_STREAM, QUIPU(list_groups), handle_list_groups,
     RIGHT_READ},
    {"/quipu.v1.Groups/ResetGroup", METHOD_UNARY, QUIPU(reset_group), handle_reset_group,
     RIGHT_ADMIN},
    {"/quipu.v1.Groups/ReleaseParked", METHOD_UNARY, QUIPU(release_parked), handle_release_parked,
     RIGHT_ADMIN},
    {"/quipu.v1.Groups/DeleteGroup", METHOD_UNARY, QUIPU(delete_group), handle_delete_group,
     RIGHT_ADMIN},
    {"/quipu.v1.Privacy/Erase", METHOD_UNARY, QUIPU(erase), handle_erase, RIGHT_ERASE},
    {"/quipu.v1.Privacy/ExportSubject", METHOD_SERVER_STREAM, QUIPU(export_subject),
     handle_export_subject, RIGHT_READ | RIGHT_UNSEAL},
    {"/quipu.v1.Schemas/Apply", METHOD_SERVER_STREAM, QUIPU(apply), handle_schema_apply,
     RIGHT_READ | RIGHT_ADMIN},
    {"/quipu.v1.Schemas/List", METHOD_UNARY, QUIPU(list), handle_schema_list, RIGHT_READ},
    {"/quipu.v1.Admin/Info", METHOD_UNARY, QUIPU(info), handle_info, ANY_TOKEN},
    {"/quipu.v1.Admin/Backup", METHOD_SERVER_STREAM, QUIPU(backup), handle_backup, RIGHT_ADMIN},
    {"/quipu.v1.Admin/Verify", METHOD_SERVER_STREAM, QUIPU(verify), handle_verify, RIGHT_ADMIN},
    {"/grpc.health.v1.Health/Check", METHOD_UNARY, HEALTH, handle_health_check, NO_TOKEN},
    {"/grpc.health.v1.Health/Watch", METHOD_SERVER_STREAM, HEALTH, handle_health_watch, NO_TOKEN},
    {"/grpc.reflection.v1.ServerReflection/ServerReflectionInfo", METHOD_TWO_WAY, REFLECTION,
     handle_reflection, ANY_TOKEN},
    {"/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo", METHOD_TWO_WAY, REFLECTION,
     handle_reflection, ANY_TOKEN},
};

const size_t METHOD_COUNT = COUNT_OF(METHODS);
_Static_assert(COUNT_OF(METHODS) <= MAX_METHODS, "each method needs its counters");
