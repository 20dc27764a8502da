/* quipud token add | list | revoke */
#pragma once

/* `arguments` start at the word "token". Returns the exit status. */
int token_command(int count, char **arguments);
