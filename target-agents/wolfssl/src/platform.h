// Between the agent and what it runs on. A platform also has wolfSSL's XMALLOC, XREALLOC and XFREE.

#ifndef PLATFORM_H
#define PLATFORM_H

#include "aerorig.h"

// The platform's main function fills in its own fields of `port`, and calls this.
void serve_with_wolfssl(aerorig_port* port);

void restart_peaks(void);
uint32_t peak_heap_bytes(void);
uint32_t peak_stack_bytes(void);

#endif
