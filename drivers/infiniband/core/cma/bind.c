// SPDX-License-Identifier: GPL-2.0
/* An ID's local address, and its options */

#include <net/net_namespace.h>

#include "bind.h"
#include "device.h"
#include "ip.h"
#include "ports.h"

#define CMA_MAX_ACK_TIMEOUT	31

static bool rdma_cm_default_afonly(struct cma_id *id, sa_family_t family)
{
#if IS_ENABLED(CONFIG_IPV6)
	if (family == AF_INET6)
		return READ_ONCE(rdma_cm_link(id)->net->ipv6.sysctl.bindv6only);
#endif
	return family == AF_INET;
}

static int rdma_cm_translate(struct rdma_dev_addr *link, const union cma_address *address)
{
	if (address->sa.sa_family != AF_IB)
		return rdma_cm_find_local(link, address);
	link->sgid = address->ib.sib_addr;
	link->pkey = be16_to_cpu(address->ib.sib_pkey);
	return 0;
}

/* The caller holds the ID's mutex. A failure changes nothing. */
int rdma_cm_bind(struct cma_id *id, const struct sockaddr *requested)
{
	struct rdma_dev_addr link = *rdma_cm_link(id);
	struct cma_device *adapter = NULL;
	union cma_address address;
	u32 port_num;
	int err;

	if (id->pub.state != RDMA_CM_IDLE)
		return -EINVAL;
	err = rdma_cm_copy_address(&address, requested);
	if (err)
		return err;

	guard(mutex)(&rdma_cm_mutex);
	if (!rdma_cm_is_unspecific(&address)) {
		err = rdma_cm_translate(&link, &address);
		if (err)
			return err;
		adapter = rdma_cm_find_adapter(&link, &port_num);
		if (!adapter)
			return -ENODEV;
	}
	if (!id->has_afonly)
		id->afonly = rdma_cm_default_afonly(id, address.sa.sa_family);
	err = rdma_cm_take_port(id, &address);
	if (err)
		return err;

	*rdma_cm_link(id) = link;
	rdma_cm_destination(id)->sa.sa_family = address.sa.sa_family;
	if (adapter)
		rdma_cm_attach(id, adapter, port_num);
	rdma_cm_set_state(id, RDMA_CM_ADDR_BOUND);
	return 0;
}

/**
 * rdma_bind_addr() - give an ID its local address and port
 * @id: a new one
 * @addr: a wildcard or loopback address leaves the adapter open; port 0 picks a free one
 *
 * Return: 0; -EADDRINUSE if the port is taken, or -EADDRNOTAVAIL if a wildcard is involved
 * or the address is not local; -ENODEV if it is not on InfiniBand; or another error.
 */
int rdma_bind_addr(struct rdma_cm_id *id, struct sockaddr *addr)
{
	guard(mutex)(&to_cma_id(id)->mutex);
	return rdma_cm_bind(to_cma_id(id), addr);
}
EXPORT_SYMBOL_GPL(rdma_bind_addr);

/**
 * rdma_set_reuseaddr() - let IDs that all allow it share a port, until one listens
 * @id: not a listener; once it is bound, the option can no longer be cleared
 * @reuse: the value
 *
 * Return: 0, or -EINVAL.
 */
int rdma_set_reuseaddr(struct rdma_cm_id *id, int reuse)
{
	guard(mutex)(&to_cma_id(id)->mutex);
	if (id->state == RDMA_CM_LISTEN || (!reuse && id->state != RDMA_CM_IDLE))
		return -EINVAL;
	WRITE_ONCE(to_cma_id(id)->reuseaddr, reuse);
	return 0;
}
EXPORT_SYMBOL_GPL(rdma_set_reuseaddr);

/**
 * rdma_set_afonly() - say whether an IPv6 wildcard leaves IPv4 to others
 * @id: one that is at most bound
 * @afonly: the value; the default is net.ipv6.bindv6only
 *
 * Return: 0, or -EINVAL.
 */
int rdma_set_afonly(struct rdma_cm_id *id, int afonly)
{
	struct cma_id *priv = to_cma_id(id);

	guard(mutex)(&priv->mutex);
	if (id->state != RDMA_CM_IDLE && id->state != RDMA_CM_ADDR_BOUND)
		return -EINVAL;
	WRITE_ONCE(priv->afonly, afonly);
	priv->has_afonly = true;
	return 0;
}
EXPORT_SYMBOL_GPL(rdma_set_afonly);

/**
 * rdma_set_service_type() - set the QoS class that an IPv4 path is asked for with
 * @id: one whose route is not resolved yet
 * @tos: as in an IP header
 */
void rdma_set_service_type(struct rdma_cm_id *id, int tos)
{
	guard(mutex)(&to_cma_id(id)->mutex);
	to_cma_id(id)->tos = tos;
}
EXPORT_SYMBOL_GPL(rdma_set_service_type);

/**
 * rdma_set_ack_timeout() - override the local ACK timeout that the path suggests
 * @id: of type RC
 * @timeout: as 4.096 us * 2^n
 *
 * Return: 0, or -EINVAL.
 */
int rdma_set_ack_timeout(struct rdma_cm_id *id, u8 timeout)
{
	if (id->qp_type != IB_QPT_RC || timeout > CMA_MAX_ACK_TIMEOUT)
		return -EINVAL;
	guard(mutex)(&to_cma_id(id)->mutex);
	to_cma_id(id)->ack_timeout = timeout;
	to_cma_id(id)->has_ack_timeout = true;
	return 0;
}
EXPORT_SYMBOL_GPL(rdma_set_ack_timeout);
