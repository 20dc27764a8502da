#include "service/grpc_log.h"

#include <grpc/support/log.h>

#include "base/report.h"

#if GRPC_HAS_LOG_HOOK
static void relay(gpr_log_func_args *line)
{
    report(line->severity == GPR_LOG_SEVERITY_ERROR ? REPORT_WARNING : REPORT_INFO, "gRPC: %s",
           line->message);
}
#endif

void grpc_log_adopt(void)
{
#if GRPC_HAS_LOG_HOOK
    gpr_set_log_function(relay);
#endif
}
