// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#include "wire/socket.h"

#include "function.h"

/* Behind an IOMMU, each page is a mapping of its own. */
#define DMA_PAGE_SIZE 4096

static struct function *to_function(void *opaque)
{
	return opaque;
}

static void *map_guest_memory(struct function *function, uint64_t address, size_t length, int prot)
{
	struct iovec mapping;

	/* NOLINTNEXTLINE(performance-no-int-to-ptr): the library's type for a bus address */
	if (vfu_addr_to_sgl(function->context, (vfu_dma_addr_t)address, length, function->segment,
			    1, prot) != 1)
		return NULL;
	if (!vfu_sgl_get(function->context, function->segment, &mapping, 1, 0))
		return mapping.iov_base;
	if (!function->said_unshared)
		warnx("the guest's memory is not shared; QEMU needs memory-backend-memfd,share=on");
	function->said_unshared = true;
	return NULL;
}

/* Reads if there is somewhere to read to, and else writes. */
static bool dma(struct function *function, uint64_t address, size_t length, uint8_t *to,
		const uint8_t *from)
{
	for (size_t done = 0, part; done < length; done += part) {
		void *memory;

		part = DMA_PAGE_SIZE - (address + done) % DMA_PAGE_SIZE;
		if (part > length - done)
			part = length - done;
		memory = map_guest_memory(function, address + done, part,
					  to ? PROT_READ : PROT_WRITE);
		if (!memory)
			return false;
		if (to)
			memcpy(to + done, memory, part);
		else
			memcpy(memory, from + done, part);
	}
	return true;
}

/* The guest's CPUs run meanwhile, and must see accesses in their order. */
static bool host_dma_read(void *opaque, uint64_t address, void *data, size_t length)
{
	atomic_thread_fence(memory_order_seq_cst);
	return data && dma(opaque, address, length, data, NULL);
}

static bool host_dma_write(void *opaque, uint64_t address, const void *data, size_t length)
{
	atomic_thread_fence(memory_order_release);
	return dma(opaque, address, length, NULL, data);
}

static bool host_is_bus_master(void *opaque)
{
	return config_command(&to_function(opaque)->config) & PCI_COMMAND_MASTER;
}

static uint64_t host_bar_address(void *opaque, enum hcasim_bar bar)
{
	return config_bar_address(&to_function(opaque)->config, bar);
}

static void host_reset_config_space(void *opaque)
{
	config_reset(&to_function(opaque)->config, to_function(opaque)->chip);
}

/* The client takes INTx for an event, and lowers the line at the guest's next access. */
static void signal_intx(struct function *function)
{
	if (function->intx && !config_message_vectors(&function->config) &&
	    !(config_command(&function->config) & PCI_COMMAND_INTX_DISABLE))
		vfu_irq_trigger(function->context, 0);
}

static void host_set_intx(void *opaque, bool level)
{
	struct function *function = opaque;

	function->intx = level;
	config_show_intx(&function->config, level);
	signal_intx(function);
}

static bool host_send_message(void *opaque, unsigned int vector)
{
	if (vector >= config_message_vectors(&to_function(opaque)->config))
		return false;
	vfu_irq_trigger(to_function(opaque)->context, vector);
	return true;
}

static bool host_sends_messages(void *opaque)
{
	return config_message_vectors(&to_function(opaque)->config);
}

static bool host_transmit(void *opaque, unsigned int port, const void *frame, size_t length)
{
	return hcasim_cable_send(&to_function(opaque)->jacks[port - 1].cable, frame, length);
}

static void host_wake(void *opaque)
{
	to_function(opaque)->has_work = true;
}

uint64_t monotonic_time(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000ULL + time.tv_nsec;
}

static uint64_t host_now(void *opaque)
{
	return monotonic_time();
}

static void host_log(void *opaque, const char *line)
{
	warnx("%s", line);
}

/* No PCI errors: the protocol's error interrupt stops the VM, and tells the guest nothing. */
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
};

static ssize_t access_bar(vfu_ctx_t *context, enum hcasim_bar bar, char *data, size_t count,
			  loff_t offset, bool is_write)
{
	struct function *function = vfu_get_private(context);
	uint64_t value = 0;

	if (count > sizeof(value) || count & (count - 1)) {
		errno = EINVAL;
		return -1;
	}
	if (is_write) {
		for (size_t i = 0; i < count; i++)
			value = value << 8 | (uint8_t)data[i];
		hcasim_write(function->hca, bar, offset, count, value);
	} else {
		value = hcasim_read(function->hca, bar, offset, count);
		for (size_t i = count; i--; value >>= 8)
			data[i] = (char)value;
	}
	return (ssize_t)count;
}

static ssize_t access_control(vfu_ctx_t *context, char *data, size_t count, loff_t offset,
			      bool is_write)
{
	const struct hcasim_pci_layout *layout = to_function(vfu_get_private(context))->chip->pci;

	/* The client keeps the MSI-X table, but passes on reads of the pending bits. */
	if (offset < layout->msix_pba || offset + count > layout->msix_pba + sizeof(uint64_t))
		return access_bar(context, HCASIM_BAR_CONTROL, data, count, offset, is_write);
	memset(data, 0, count);
	return (ssize_t)count;
}

static ssize_t access_uar(vfu_ctx_t *context, char *data, size_t count, loff_t offset,
			  bool is_write)
{
	return access_bar(context, HCASIM_BAR_UAR, data, count, offset, is_write);
}

static ssize_t access_ddr(vfu_ctx_t *context, char *data, size_t count, loff_t offset,
			  bool is_write)
{
	return access_bar(context, HCASIM_BAR_DDR, data, count, offset, is_write);
}

static ssize_t access_config(vfu_ctx_t *context, char *data, size_t count, loff_t offset,
			     bool is_write)
{
	struct function *function = vfu_get_private(context);

	if (!hcasim_accepts_config(function->hca, offset, is_write)) {
		memset(data, UINT8_MAX, count);
	} else if (is_write) {
		bool slept = config_is_in_d3(&function->config);

		config_write(&function->config, offset, (uint8_t *)data, count);
		if (slept && !config_is_in_d3(&function->config))
			hcasim_wake_from_d3(function->hca);
		signal_intx(function);
	} else {
		memcpy(data, function->config.bytes + offset, count);
	}
	return (ssize_t)count;
}

static void mask_intx(vfu_ctx_t *context, uint32_t start, uint32_t count, bool mask)
{
	if (!mask)
		signal_intx(vfu_get_private(context));
}

static int reset_function(vfu_ctx_t *context, vfu_reset_type_t type)
{
	struct function *function = vfu_get_private(context);

	host_reset_config_space(function);
	hcasim_reset(function->hca);
	return 0;
}

/* No mapping is kept between accesses, but the library maps only for those who ask for this. */
static void forget_memory(vfu_ctx_t *context, vfu_dma_info_t *region)
{
}

static void log_error(vfu_ctx_t *context, int level, const char *message)
{
	warnx("vfio-user: %s", message);
}

static bool add_bar(struct function *function, enum hcasim_bar bar, vfu_region_access_cb_t *access)
{
	uint32_t size = bar_size(function->chip, bar);

	return !size || !vfu_setup_region(function->context, bar, size, access,
					  VFU_REGION_FLAG_RW | VFU_REGION_FLAG_MEM, NULL, 0, -1, 0);
}

static bool describe_function(struct function *function)
{
	uint32_t vectors = function->chip->pci->msix_vectors;
	vfu_ctx_t *context = function->context;

	return !vfu_setup_log(context, log_error, LOG_ERR) &&
	       !vfu_pci_init(context, VFU_PCI_TYPE_EXPRESS, PCI_HEADER_TYPE_NORMAL, 0) &&
	       !vfu_setup_region(context, VFU_PCI_DEV_CFG_REGION_IDX, PCI_CFG_SPACE_EXP_SIZE,
				 access_config, VFU_REGION_FLAG_RW | VFU_REGION_FLAG_ALWAYS_CB,
				 NULL, 0, -1, 0) &&
	       add_bar(function, HCASIM_BAR_CONTROL, access_control) &&
	       add_bar(function, HCASIM_BAR_UAR, access_uar) &&
	       add_bar(function, HCASIM_BAR_DDR, access_ddr) &&
	       !vfu_setup_device_nr_irqs(context, VFU_DEV_INTX_IRQ, 1) &&
	       !vfu_setup_device_nr_irqs(context, VFU_DEV_MSI_IRQ,
					 function->chip->pci->msi_capability ? vectors : 0) &&
	       !vfu_setup_device_nr_irqs(context, VFU_DEV_MSIX_IRQ, vectors) &&
	       !vfu_setup_irq_state_callback(context, VFU_DEV_INTX_IRQ, mask_intx) &&
	       !vfu_setup_device_reset_cb(context, reset_function) &&
	       !vfu_setup_device_dma(context, LIBVFIO_USER_MAX_DMA_REGIONS, NULL, forget_memory) &&
	       !vfu_realize_ctx(context);
}

void function_init(struct function *function, const struct options *options)
{
	*function = (struct function) { .chip = &options->chip, .segment = malloc(dma_sg_size()) };
	for (unsigned int i = 0; i < HCASIM_MAX_PORTS; i++)
		hcasim_jack_init(&function->jacks[i], options->cable[i].path,
				 options->cable[i].listens);

	hcasim_free_path(options->socket);
	function->context = vfu_create_ctx(VFU_TRANS_SOCK, options->socket,
					   LIBVFIO_USER_FLAG_ATTACH_NB, function, VFU_DEV_TYPE_PCI);
	if (!function->context)
		err(EXIT_FAILURE, "cannot listen on %s", options->socket);
	if (!function->segment || !describe_function(function))
		err(EXIT_FAILURE, "cannot set libvfio-user up");

	config_reset(&function->config, function->chip);
	function->hca = hcasim_create(function->chip, options->guid, &host, function);
}
