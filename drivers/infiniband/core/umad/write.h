/* SPDX-License-Identifier: GPL-2.0 */
/* write() on a umad node */
#ifndef IB_UMAD_WRITE_H
#define IB_UMAD_WRITE_H

#include "umad.h"

void ib_umad_send_handler(struct ib_mad_agent *mad_agent, struct ib_mad_send_wc *sent);
ssize_t ib_umad_write(struct file *filp, const char __user *from, size_t count, loff_t *pos);

#endif
