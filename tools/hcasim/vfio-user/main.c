// SPDX-License-Identifier: GPL-2.0
/*
 * hcasim-server: one adapter, for one vfio-user client at a time.
 *
 * A client can crash the process that serves it, as by shrinking memory that it has
 * shared. So each gets a child process, and with it an adapter as after power-on.
 */
#include <err.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "serve.h"

static void serve_in_child(struct function *function, const struct control *control)
{
	pid_t parent = getpid(), child = fork();
	int status;

	if (!child) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		if (getppid() == parent)
			serve_one_client(function, control);
		_exit(EXIT_SUCCESS);
	}
	if (child < 0 || waitpid(child, &status, 0) < 0)
		err(EXIT_FAILURE, "cannot start a process for the next client");

	if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
		warnx("dropped a client that stalled in a message for %d s", STALL_SECONDS);
	else if (WIFSIGNALED(status))
		warnx("dropped the client: its adapter ended with the signal \"%s\"",
		      strsignal(WTERMSIG(status)));
}

int main(int argc, char **argv)
{
	static struct function function;
	struct options options = parse_options(argc, argv);
	struct control control;

	/* The client's socket comes last, so that all is ready once it exists. */
	control_init(&control, options.control);
	function_init(&function, &options);
	for (;;)
		serve_in_child(&function, &control);
}
