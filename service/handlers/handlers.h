/* A handler for each RPC. They run on the call's loop: see `struct method`. */
#pragma once

#include "service/transport/answering.h"

void handle_append(struct call *call, const void *request);
void handle_append_batch(struct call *call, const void *request);
void handle_read(struct call *call, const void *request);
void handle_subscribe(struct call *call, const void *request);
void handle_list_streams(struct call *call, const void *request);

void handle_save_snapshot(struct call *call, const void *request);
void handle_drop_snapshots(struct call *call, const void *request);

void handle_consume(struct call *call, const void *request);
void handle_list_groups(struct call *call, const void *request);
void handle_reset_group(struct call *call, const void *request);
void handle_release_parked(struct call *call, const void *request);
void handle_delete_group(struct call *call, const void *request);

void handle_erase(struct call *call, const void *request);
void handle_export_subject(struct call *call, const void *request);

void handle_schema_apply(struct call *call, const void *request);
void handle_schema_list(struct call *call, const void *request);

void handle_info(struct call *call, const void *request);
void handle_backup(struct call *call, const void *request);
void handle_verify(struct call *call, const void *request);

void handle_health_check(struct call *call, const void *request);
void handle_health_watch(struct call *call, const void *request);
void handle_reflection(struct call *call, const void *request);
