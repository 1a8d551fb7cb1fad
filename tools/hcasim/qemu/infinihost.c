// SPDX-License-Identifier: GPL-2.0
/*
 * The model as the QEMU device "infinihost".  Everything runs under QEMU's big
 * lock: register accesses in a CPU's thread, and the rest in the main loop.
 */
#include "qemu/osdep.h"

#include "hw/pci/msi.h"
#include "hw/pci/msix.h"
#include "hw/pci/pci_device.h"
#include "hw/qdev-properties.h"
#include "qapi/error.h"
#include "qemu/main-loop.h"
#include "qemu/timer.h"
#include "system/runstate.h"

#include "../wire/cable.h"
#include "bridge.h"
#include "memory_map.h"
#include "root_port.h"

#define PCIX_CAP_MSIX		0x40
#define PCIX_CAP_MSI		0x60
#define FRAMES_PER_BATCH	256

struct infinihost_port {
	struct infinihost *device;
	unsigned int number;
	struct hcasim_cable cable;
	bool watching_room;
	char *capture;
};

struct infinihost_bar {
	struct infinihost *device;
	enum hcasim_bar number;
	MemoryRegion region;
};

struct infinihost {
	PCIDevice pci;
	char *chip_name, *firmware, *quirks;
	uint64_t guid;
	uint16_t vendor_id, device_id;
	bool hide_memory;
	struct hcasim_chip chip;
	struct hcasim *hca;
	PCIDevice *outermost;	/* the chip's own bridge, if it has one */
	struct infinihost_bar control, uar, ddr;
	MemoryRegion master_abort;
	struct infinihost_port ports[HCASIM_MAX_PORTS];
	QEMUBH *work;
	QEMUTimer *timer;
	bool in_model;		/* its own DMA and resets must not enter it again */
};

static struct infinihost *to_infinihost(void *object)
{
	return object;
}

static bool host_dma_read(void *opaque, uint64_t address, void *data, size_t length)
{
	return pci_dma_read(opaque, address, data, length) == MEMTX_OK;
}

static bool host_dma_write(void *opaque, uint64_t address, const void *data, size_t length)
{
	/* The guest's CPUs must see this write after the earlier ones. */
	smp_wmb();
	return pci_dma_write(opaque, address, data, length) == MEMTX_OK;
}

static bool host_is_bus_master(void *opaque)
{
	const struct infinihost *device = opaque;

	return pci_get_word(device->pci.config + PCI_COMMAND) &
	       pci_get_word(device->outermost->config + PCI_COMMAND) & PCI_COMMAND_MASTER;
}

static uint64_t host_bar_address(void *opaque, enum hcasim_bar bar)
{
	return pci_get_bar_addr(opaque, bar);
}

static void host_reset_config_space(void *opaque)
{
	pci_device_reset(to_infinihost(opaque)->outermost);
}

static void host_set_intx(void *opaque, bool level)
{
	pci_set_irq(opaque, level);
}

static bool host_send_message(void *opaque, unsigned int vector)
{
	if (msix_enabled(opaque))
		msix_notify(opaque, vector);
	else if (msi_enabled(opaque) && vector < msi_nr_vectors_allocated(opaque))
		msi_notify(opaque, vector);
	else
		return false;
	return true;
}

static bool host_sends_messages(void *opaque)
{
	return msix_enabled(opaque) || msi_enabled(opaque);
}

static bool host_transmit(void *opaque, unsigned int port, const void *frame, size_t length)
{
	return hcasim_cable_send(&to_infinihost(opaque)->ports[port - 1].cable, frame, length);
}

static void host_wake(void *opaque)
{
	qemu_bh_schedule(to_infinihost(opaque)->work);
}

static uint64_t host_now(void *opaque)
{
	return qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);
}

static void host_log(void *opaque, const char *line)
{
	fprintf(stderr, "infinihost: %s\n", line);
}

static bool host_report_pci_error(void *opaque, enum hcasim_pci_error severity)
{
	return root_port_report_error(to_infinihost(opaque)->outermost, severity);
}

static const struct hcasim_host host = {
	.dma_read = host_dma_read,
	.dma_write = host_dma_write,
	.is_bus_master = host_is_bus_master,
	.bar_address = host_bar_address,
	.reset_config_space = host_reset_config_space,
	.set_intx = host_set_intx,
	.send_message = host_send_message,
	.sends_messages = host_sends_messages,
	.transmit = host_transmit,
	.wake = host_wake,
	.now = host_now,
	.log = host_log,
	.report_pci_error = host_report_pci_error,
};

static void cable_readable(void *opaque);
static void cable_has_room(void *opaque);

static void watch_cable(struct infinihost_port *port)
{
	port->watching_room = port->cable.full;
	if (port->cable.socket >= 0)
		qemu_set_fd_handler(port->cable.socket, cable_readable,
				    port->watching_room ? cable_has_room : NULL, port);
}

static void unplug_cable(struct infinihost_port *port)
{
	if (port->cable.socket >= 0)
		qemu_set_fd_handler(port->cable.socket, NULL, NULL, NULL);
	hcasim_cable_close(&port->cable);
}

static void run_model(void *opaque)
{
	struct infinihost *device = opaque;
	uint64_t next;

	device->in_model = true;
	next = hcasim_run(device->hca);
	device->in_model = false;

	/* A timer that is due at once would run again before the main loop polls. */
	if (next <= host_now(device))
		host_wake(device);
	else if (next != HCASIM_NEVER)
		timer_mod_anticipate_ns(device->timer, (int64_t)next);

	for (int i = 0; i < HCASIM_MAX_PORTS; i++)
		if (device->ports[i].watching_room != device->ports[i].cable.full)
			watch_cable(&device->ports[i]);
}

static void cable_readable(void *opaque)
{
	struct infinihost_port *port = opaque;
	uint8_t frame[HCASIM_MAX_FRAME];

	port->device->in_model = true;
	for (int i = 0; i < FRAMES_PER_BATCH; i++) {
		size_t length = hcasim_cable_receive(&port->cable, frame);

		if (!length)
			break;
		hcasim_receive(port->device->hca, port->number, frame, length);
	}
	if (port->cable.cut)
		unplug_cable(port);
	run_model(port->device);
}

static void cable_has_room(void *opaque)
{
	struct infinihost_port *port = opaque;

	port->cable.full = false;
	run_model(port->device);
}

static uint64_t bar_read(void *opaque, hwaddr offset, unsigned int size)
{
	const struct infinihost_bar *bar = opaque;

	if (bar->device->in_model)
		return UINT64_MAX;
	return hcasim_read(bar->device->hca, bar->number, offset, size);
}

static void bar_write(void *opaque, hwaddr offset, uint64_t value, unsigned int size)
{
	const struct infinihost_bar *bar = opaque;

	if (bar->device->in_model)
		return;
	bar->device->in_model = true;
	hcasim_write(bar->device->hca, bar->number, offset, size, value);
	bar->device->in_model = false;
}

/* Accesses of every shape get through, so that the model can object to them. */
static const MemoryRegionOps bar_ops = {
	.read = bar_read,
	.write = bar_write,
	.endianness = DEVICE_BIG_ENDIAN,
	.valid = { .min_access_size = 1, .max_access_size = 8, .unaligned = true },
	.impl = { .min_access_size = 1, .max_access_size = 8, .unaligned = true },
};

static uint32_t config_read(PCIDevice *pci, uint32_t offset, int size)
{
	if (!hcasim_accepts_config(to_infinihost(pci)->hca, offset, false))
		return UINT32_MAX >> (32 - 8 * size);
	return pci_default_read_config(pci, offset, size);
}

static bool is_in_d3(const struct infinihost *device)
{
	uint8_t state = device->pci.config[HCASIM_CAP_POWER + PCI_PM_CTRL] & PCI_PM_CTRL_STATE_MASK;

	return !device->chip.is_pcix && state == PCI_PM_CTRL_STATE_MASK;
}

static void config_write(PCIDevice *pci, uint32_t offset, uint32_t value, int size)
{
	struct infinihost *device = to_infinihost(pci);
	bool slept = is_in_d3(device);

	if (!hcasim_accepts_config(device->hca, offset, true))
		return;
	pci_default_write_config(pci, offset, value, size);
	if (slept && !is_in_d3(device))
		hcasim_wake_from_d3(device->hca);
}

static void add_bar(struct infinihost *device, struct infinihost_bar *bar, enum hcasim_bar number,
		    uint64_t size, uint8_t flags)
{
	bar->device = device;
	bar->number = number;
	memory_region_init_io(&bar->region, OBJECT(device), &bar_ops, bar, "infinihost", size);
	pci_register_bar(&device->pci, number, PCI_BASE_ADDRESS_MEM_TYPE_64 | flags, &bar->region);
}

static void add_msix(struct infinihost *device, uint8_t offset)
{
	const struct hcasim_pci_layout *layout = device->chip.pci;
	MemoryRegion *control = &device->control.region;
	PCIDevice *pci = &device->pci;

	msix_init(pci, layout->msix_vectors, control, HCASIM_BAR_CONTROL, layout->msix_table,
		  control, HCASIM_BAR_CONTROL, layout->msix_pba, offset, &error_fatal);
	for (unsigned int vector = 0; vector < layout->msix_vectors; vector++)
		msix_vector_use(pci, vector);
}

/* Each goes to the head of the list. */
static void add_pcix_capabilities(struct infinihost *device)
{
	PCIDevice *pci = &device->pci;

	pci->cap_present &= ~QEMU_PCI_CAP_EXPRESS;
	pci_add_capability(pci, PCI_CAP_ID_PCIX, CAP_PCIX, PCI_CAP_PCIX_SIZEOF_V0, &error_fatal);
	pci_set_word(pci->wmask + CAP_PCIX + PCI_X_CMD, PCI_X_CMD_MAX_READ | PCI_X_CMD_MAX_SPLIT);
	pci_set_long(pci->config + CAP_PCIX + PCI_X_STATUS,
		     PCI_X_STATUS_64BIT | PCI_X_STATUS_133MHZ | PCI_X_STATUS_MAX_READ);
	msi_init(pci, PCIX_CAP_MSI, device->chip.pci->msix_vectors, true, false, &error_fatal);
	add_msix(device, PCIX_CAP_MSIX);
}

static void add_express_capabilities(struct infinihost *device)
{
	const struct hcasim_pci_layout *layout = device->chip.pci;
	PCIDevice *pci = &device->pci;

	if (layout->express_version == 1)
		pcie_endpoint_cap_v1_init(pci, HCASIM_CAP_EXPRESS);
	else
		pcie_endpoint_cap_init(pci, HCASIM_CAP_EXPRESS);
	add_msix(device, layout->msix_capability);
	if (layout->msi_capability)
		msi_init(pci, layout->msi_capability, layout->msix_vectors, true, false, &error_fatal);

	pci_add_capability(pci, PCI_CAP_ID_PM, HCASIM_CAP_POWER, PCI_PM_SIZEOF, &error_fatal);
	pci_set_word(pci->config + HCASIM_CAP_POWER + PCI_PM_PMC, PCI_PM_CAP_VER_1_1);
	pci_set_word(pci->wmask + HCASIM_CAP_POWER + PCI_PM_CTRL, PCI_PM_CTRL_STATE_MASK);
}

static bool parse_version(const char *text, uint16_t *version)
{
	g_auto(GStrv) parts = g_strsplit(text, ".", 0);
	guint64 number;

	for (int i = 0; i < 3; i++) {
		if (!parts[i] || !g_ascii_string_to_unsigned(parts[i], 10, 0, UINT16_MAX, &number, NULL))
			return false;
		version[i] = number;
	}
	return !parts[3];
}

static const char *choose_chip(struct infinihost *device)
{
	const struct hcasim_chip *known = hcasim_find_chip(device->chip_name ? device->chip_name : "");

	if (!known || !device->guid)
		return "a known chip and a guid that is not zero";
	device->chip = *known;
	device->chip.hides_ddr = device->hide_memory;
	if (device->hide_memory && !known->has_ddr)
		return "on-board memory to hide it";
	if (device->firmware && !parse_version(device->firmware, device->chip.firmware))
		return "a firmware version of three numbers";
	return NULL;
}

static void add_pci_function(struct infinihost *device)
{
	const struct hcasim_chip *chip = &device->chip;
	uint16_t device_id = device->device_id ? device->device_id : chip->device_id;
	PCIDevice *pci = &device->pci;

	pci_config_set_vendor_id(pci->config, device->vendor_id);
	pci_config_set_device_id(pci->config, device_id);
	pci_config_set_class(pci->config, chip->pci_class);
	pci_config_set_revision(pci->config, chip->pci_revision);
	pci_config_set_interrupt_pin(pci->config, 1);
	pci_set_word(pci->config + PCI_SUBSYSTEM_VENDOR_ID, device->vendor_id);
	pci_set_word(pci->config + PCI_SUBSYSTEM_ID, device_id);
	if (hcasim_has_quirk(chip, QUIRK_NO_INTX_DISABLE))
		pci_word_test_and_clear_mask(pci->wmask + PCI_COMMAND, PCI_COMMAND_INTX_DISABLE);
	add_bar(device, &device->control, HCASIM_BAR_CONTROL, chip->pci->control_size, 0);
	add_bar(device, &device->uar, HCASIM_BAR_UAR, chip->pci->uar_size,
		PCI_BASE_ADDRESS_MEM_PREFETCH);
	if (chip->has_ddr && !chip->hides_ddr)
		add_bar(device, &device->ddr, HCASIM_BAR_DDR, chip->pci->ddr_size,
			PCI_BASE_ADDRESS_MEM_PREFETCH);
	if (chip->is_pcix)
		add_pcix_capabilities(device);
	else
		add_express_capabilities(device);
}

static void infinihost_realize(PCIDevice *pci, Error **errp)
{
	struct infinihost *device = to_infinihost(pci);
	const struct hcasim_chip *chip = &device->chip;
	const char *lack = choose_chip(device);
	char error[HCASIM_MAX_QUIRK_ERROR];
	PCIDevice *bridge;

	if (lack) {
		error_setg(errp, "infinihost needs %s", lack);
		return;
	}
	if (device->quirks && !hcasim_parse_quirks(device->quirks, &device->chip, error)) {
		error_setg(errp, "%s", error);
		return;
	}
	for (unsigned int i = 0; i < chip->ports; i++) {
		struct infinihost_port *port = &device->ports[i];

		if (port->capture && !hcasim_cable_capture(&port->cable, port->capture)) {
			error_setg_errno(errp, errno, "cannot capture to %s", port->capture);
			return;
		}
	}

	memory_map_guard();
	add_pci_function(device);
	device->work = qemu_bh_new(run_model, device);
	device->timer = timer_new_ns(QEMU_CLOCK_VIRTUAL, run_model, device);
	device->hca = hcasim_create(chip, device->guid, &host, device);
	bridge = bridge_join(pci, device->hca);
	device->outermost = bridge ? bridge : pci;
	root_port_add_master_abort(device->outermost, &device->master_abort);
	root_port_set_link_active(device->outermost, true);
	for (unsigned int i = 0; i < chip->ports; i++) {
		device->ports[i].device = device;
		device->ports[i].number = i + 1;
		watch_cable(&device->ports[i]);
	}
}

static void infinihost_exit(PCIDevice *pci)
{
	struct infinihost *device = to_infinihost(pci);

	for (int i = 0; i < HCASIM_MAX_PORTS; i++)
		unplug_cable(&device->ports[i]);
	bridge_join(pci, NULL);
	hcasim_destroy(device->hca);
	timer_free(device->timer);
	qemu_bh_delete(device->work);
	root_port_remove_master_abort(device->outermost, &device->master_abort);
	msi_uninit(pci);
	msix_uninit(pci, &device->control.region, &device->control.region);
	if (device->chip.pci->express_version == 2)
		pcie_cap_exit(pci);
	else if (!device->chip.is_pcix)
		pcie_cap_v1_exit(pci);
}

static void infinihost_reset(DeviceState *qdev)
{
	const struct infinihost *device = to_infinihost(qdev);

	/* Switching the machine on does not count as a reset. */
	if (!device->in_model && !runstate_check(RUN_STATE_PRELAUNCH))
		hcasim_reset(device->hca);
}

static char *get_counters(Object *object, Error **errp)
{
	char text[HCASIM_MAX_TEXT];

	hcasim_format_counters(to_infinihost(object)->hca, text, sizeof(text));
	return g_strdup(text);
}

static char *get_status(Object *object, Error **errp)
{
	char text[HCASIM_MAX_TEXT];

	hcasim_format_status(to_infinihost(object)->hca, text, sizeof(text));
	return g_strdup(text);
}

static void set_fault(Object *object, const char *request, Error **errp)
{
	struct infinihost *device = to_infinihost(object);
	const char *problem = "the device does not run yet";

	if (device->hca) {
		device->in_model = true;
		problem = hcasim_inject_fault(device->hca, request);
		device->in_model = false;
		root_port_set_link_active(device->outermost, hcasim_is_present(device->hca));
	}
	if (problem)
		error_setg(errp, "cannot inject '%s': %s", request, problem);
}

static const Property properties[] = {
	DEFINE_PROP_STRING("chip", struct infinihost, chip_name),
	DEFINE_PROP_STRING("firmware", struct infinihost, firmware),
	DEFINE_PROP_STRING("quirks", struct infinihost, quirks),
	DEFINE_PROP_UINT16("vendor-id", struct infinihost, vendor_id, HCASIM_VENDOR_ID),
	DEFINE_PROP_UINT16("device-id", struct infinihost, device_id, 0),
	DEFINE_PROP_BOOL("hide-memory", struct infinihost, hide_memory, false),
	DEFINE_PROP_UINT64("guid", struct infinihost, guid, 0),
	DEFINE_PROP_INT32("cable1", struct infinihost, ports[0].cable.socket, -1),
	DEFINE_PROP_INT32("cable2", struct infinihost, ports[1].cable.socket, -1),
	DEFINE_PROP_STRING("capture1", struct infinihost, ports[0].capture),
	DEFINE_PROP_STRING("capture2", struct infinihost, ports[1].capture),
};

static void infinihost_class_init(ObjectClass *class, void *data)
{
	PCIDeviceClass *pci = PCI_DEVICE_CLASS(class);
	DeviceClass *qdev = DEVICE_CLASS(class);

	pci->realize = infinihost_realize;
	pci->exit = infinihost_exit;
	pci->config_read = config_read;
	pci->config_write = config_write;
	pci->vendor_id = HCASIM_VENDOR_ID;
	pci->class_id = HCASIM_CLASS_INFINIBAND;
	qdev->desc = "Mellanox InfiniHost or ConnectX adapter";
	device_class_set_legacy_reset(qdev, infinihost_reset);
	device_class_set_props(qdev, properties);
	object_class_property_add_str(class, "counters", get_counters, NULL);
	object_class_property_add_str(class, "status", get_status, NULL);
	object_class_property_add_str(class, "fault", NULL, set_fault);
}

static const TypeInfo infinihost_type = {
	.name = "infinihost",
	.parent = TYPE_PCI_DEVICE,
	.instance_size = sizeof(struct infinihost),
	.class_init = infinihost_class_init,
	.interfaces = (InterfaceInfo[]) { { INTERFACE_PCIE_DEVICE }, {} },
};

static void register_types(void)
{
	type_register_static(&infinihost_type);
}

type_init(register_types)
