/* SPDX-License-Identifier: GPL-2.0 */
/* How the core retries a step that has failed, when there is no caller to return the error to */
#ifndef IB_CORE_RETRY_H
#define IB_CORE_RETRY_H

#include <asm/param.h>

#define IB_RETRY_DELAY	HZ

#endif
