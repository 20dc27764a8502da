#pragma once

/* Makes gRPC's own messages lines of the server's log. Before gRPC starts. */
void grpc_log_adopt(void);
