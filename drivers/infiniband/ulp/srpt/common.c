// SPDX-License-Identifier: GPL-2.0

#include "common.h"

DEFINE_MUTEX(srpt_mutex);	/* see common.h */
struct workqueue_struct *srpt_wq;
