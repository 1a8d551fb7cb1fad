// SPDX-License-Identifier: GPL-2.0
/* Events of the adapter and its ports, from mlx4_core. They come in atomic context. */

#include <linux/mlx4/driver.h>
#include <linux/pci.h>

#include "cq.h"
#include "event.h"
#include "port.h"
#include "qp.h"

/* The chip has been reset. Until the device is removed, polling flushes the kernel's queues. */
static void mlx4_ib_catastrophic_error(struct mlx4_ib_dev *dev)
{
	struct ib_event event = { .device = &dev->ib, .event = IB_EVENT_DEVICE_FATAL };
	struct pci_dev *pdev = dev->core->persist->pdev;
	struct mlx4_ib_qp *qp;

	/*
	 * After a fatal PCI error mlx4_core leaves the reset to the bus, which comes only once
	 * the queues are freed. It enables bus mastering again then.
	 */
	if (pci_channel_offline(pdev))
		pci_clear_master(pdev);
	ib_dispatch_event(&event);
	guard(spinlock_irqsave)(&dev->qps_lock);
	list_for_each_entry(qp, &dev->kernel_qps, node) {
		mlx4_ib_signal_flush(qp->ib.send_cq);
		mlx4_ib_signal_flush(qp->ib.recv_cq);
	}
}

static void mlx4_ib_port_info_changed(struct mlx4_ib_dev *dev, u32 port, u32 changes)
{
	static const struct {
		u32 changes;
		enum ib_event_type event;
	} events[] = {
		{ MLX4_EQ_PORT_INFO_LID_CHANGE_MASK, IB_EVENT_LID_CHANGE },
		{ MLX4_EQ_PORT_INFO_GID_PFX_CHANGE_MASK, IB_EVENT_GID_CHANGE },
		{ MSTR_SM_CHANGE_MASK, IB_EVENT_SM_CHANGE },
		{ MLX4_EQ_PORT_INFO_CLIENT_REREG_MASK, IB_EVENT_CLIENT_REREGISTER },
	};

	for (int i = 0; i < ARRAY_SIZE(events); i++)
		if (changes & events[i].changes)
			mlx4_ib_dispatch_port_event(dev, port, events[i].event);
}

static void mlx4_ib_port_management_event(struct mlx4_ib_dev *dev, const struct mlx4_eqe *eqe)
{
	typeof(eqe->event.port_mgmt_change) event = eqe->event.port_mgmt_change;

	if (eqe->subtype == MLX4_DEV_PMC_SUBTYPE_PORT_INFO)
		mlx4_ib_port_info_changed(dev, event.port,
					  be32_to_cpu(event.params.port_info.changed_attr));
	else if (eqe->subtype == MLX4_DEV_PMC_SUBTYPE_GUID_INFO)
		mlx4_ib_dispatch_port_event(dev, event.port, IB_EVENT_GID_CHANGE);
	else if (eqe->subtype == MLX4_DEV_PMC_SUBTYPE_PKEY_TABLE)
		mlx4_ib_dispatch_port_event(dev, event.port, IB_EVENT_PKEY_CHANGE);
	else if (eqe->subtype == MLX4_DEV_PMC_SUBTYPE_SL_TO_VL_MAP)
		mlx4_ib_set_data_vls(dev, event.port,
				     event.params.sl2vl_tbl_change_info.sl2vl_table);
}

static int mlx4_ib_core_event(struct notifier_block *notifier, unsigned long type, void *detail)
{
	struct mlx4_ib_dev *dev = container_of(notifier, struct mlx4_ib_dev, notifier);

	if (type == MLX4_DEV_EVENT_CATASTROPHIC_ERROR)
		mlx4_ib_catastrophic_error(dev);
	else if (type == MLX4_DEV_EVENT_PORT_MGMT_CHANGE)
		mlx4_ib_port_management_event(dev, detail);
	else if (type == MLX4_DEV_EVENT_PORT_UP)
		mlx4_ib_dispatch_port_event(dev, *(int *)detail, IB_EVENT_PORT_ACTIVE);
	else if (type == MLX4_DEV_EVENT_PORT_DOWN)
		mlx4_ib_dispatch_port_event(dev, *(int *)detail, IB_EVENT_PORT_ERR);
	return NOTIFY_DONE;
}

int mlx4_ib_start_events(struct mlx4_ib_dev *dev)
{
	dev->notifier.notifier_call = mlx4_ib_core_event;
	return mlx4_register_event_notifier(dev->core, &dev->notifier);
}

/* On return no handler is running. */
void mlx4_ib_stop_events(struct mlx4_ib_dev *dev)
{
	mlx4_unregister_event_notifier(dev->core, &dev->notifier);
}
