/* SPDX-License-Identifier: GPL-2.0 */
/* Sending packets to their destinations */
#ifndef IPOIB_TRANSMIT_H
#define IPOIB_TRANSMIT_H

#include "dest.h"

netdev_tx_t ipoib_start_xmit(struct sk_buff *skb, struct net_device *dev);
void ipoib_send_queued(struct ipoib_dest *dest);
int ipoib_set_dest_ah(struct ipoib_dest *dest, struct rdma_ah_attr *attr);
void ipoib_too_big_work(struct work_struct *work);

#endif
