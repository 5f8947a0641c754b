/* No child outlives the harness. */
#pragma once

#include <sys/types.h>

/* Forks, and returns in a descendant. Whichever of these processes is killed, even by SIGKILL, the
 * others kill everything it started. */
void supervise(void);

/* Kills what earlier children left running, except `spared`. Not while another thread has a child. */
void kill_strays(pid_t spared);
void kill_tree(pid_t root);
