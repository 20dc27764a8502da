#include "clients/cli/outage.h"

#include <time.h>

#include "clients/cli/terminal.h"

static const struct timespec pause_before_resuming = {.tv_nsec = 250000000};

void outage_end(struct outage *outage)
{
    if (outage->is_away)
        terminal_say("resumed");
    *outage = (struct outage){.was_there = true};
}

bool outage_wait(struct outage *outage, enum status status, const struct error *error)
{
    if (!outage->was_there || (status != STATUS_UNAVAILABLE && status != STATUS_OVERLOADED))
        return false;
    if (!outage->is_away)
        terminal_say("%s; waiting to resume", error->message);
    outage->is_away = true;
    nanosleep(&pause_before_resuming, NULL);
    return true;
}
