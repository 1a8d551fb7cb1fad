/* SPDX-License-Identifier: GPL-2.0 */
/* The NETLINK_RDMA socket of each network namespace */
#ifndef IB_CORE_NETLINK_NLDEV_H
#define IB_CORE_NETLINK_NLDEV_H

int ib_init_netlink(void);
void ib_exit_netlink(void);

#endif
