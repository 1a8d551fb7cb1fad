// SPDX-License-Identifier: GPL-2.0
/* Commands that pin a page which does not arrive. */
#include <linux/userfaultfd.h>
#include <pthread.h>
#include <rdma/mthca-abi.h>
#include <sys/syscall.h>

#include "checks.h"

/* Each has a file of its own, so that neither waits for the other. */
static struct rig for_region, for_queue;

static void *register_region(void *page)
{
	MUST(!ibv_reg_mr(for_region.pd, page, PAGE, IBV_ACCESS_LOCAL_WRITE) && errno == EIO);
	return NULL;
}

/* The page is to hold the queue's doorbell record. */
static void *create_queue(void *page)
{
	struct ibv_mr *ring = ibv_reg_mr_iova(for_queue.pd, for_queue.words, PAGE, 0, 0);
	uint8_t response[sizeof(struct ib_uverbs_create_srq_resp) +
			 sizeof(struct mthca_create_srq_resp)];
	struct {
		uint64_t response, user_handle;
		uint32_t pd_handle, max_wr, max_sge, limit;
		struct mthca_create_srq driver;
	} request = {
		.response = (uintptr_t)response, .pd_handle = for_queue.pd->handle,
		.max_wr = 7, .max_sge = 1,
		.driver = { .db_index = 2 * PAGE / 8, .db_page = (uintptr_t)page },
	};

	MUST(ring);
	request.driver.lkey = ring->lkey;
	REFUSED(command(for_queue.context->cmd_fd, IB_USER_VERBS_CMD_CREATE_SRQ, &request,
			sizeof(request), sizeof(response)), EIO);
	return NULL;
}

/* Returns once the new thread waits for its page. */
static pthread_t stall(int faults, void *(*run)(void *page))
{
	void *page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct uffdio_register missing = {
		.range = { (uintptr_t)page, PAGE }, .mode = UFFDIO_REGISTER_MODE_MISSING,
	};
	struct uffd_msg fault;
	pthread_t thread;

	MUST(!ioctl(faults, UFFDIO_REGISTER, &missing));
	MUST(!pthread_create(&thread, NULL, run, page));
	await_input(faults);
	MUST(read(faults, &fault, sizeof(fault)) == sizeof(fault));
	return thread;
}

/* The pages arrive only after the test has written a line. */
CHECK(stalled_pages)
{
	int faults = (int)syscall(SYS_userfaultfd, O_NONBLOCK);
	pthread_t region, queue;

	MUST(faults >= 0 && !ioctl(faults, UFFDIO_API, &(struct uffdio_api) { .api = UFFD_API }));
	open_rig(&for_region);
	open_rig(&for_queue);
	region = stall(faults, register_region);
	queue = stall(faults, create_queue);
	puts("ready");

	MUST(getchar() == '\n');
	close(faults);
	MUST(!pthread_join(region, NULL) && !pthread_join(queue, NULL));
	puts("refused");
}
