/* SPDX-License-Identifier: GPL-2.0 */
/* Listening through the InfiniBand connection manager */
#ifndef SRPT_TRANSPORT_IB_H
#define SRPT_TRANSPORT_IB_H

#include "device.h"

int srpt_ib_listen(struct srpt_device *sdev);
void srpt_ib_stop_listening(struct srpt_device *sdev);

#endif
