// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#include "wire/guid.h"

#include "options.h"

#define EXIT_USAGE	2
#define CHIPS		"sinai, arbel, arbel-tavor, connectx2 or connectx3"

enum { CABLE = 256, CABLE_LISTEN, CONTROL, GUID, HCA, QUIRKS };

static void __attribute__((noreturn)) usage(int status)
{
	fputs("usage: hcasim-server --guid GUID [--hca CHIP] [--control SOCKET]\n"
	      "                     [--quirks NAME,...|all]\n"
	      "                     [--cable SOCKET | --cable-listen SOCKET]... SOCKET\n"
	      "CHIP is " CHIPS ".\n",
	      status ? stderr : stdout);
	exit(status);
}

static const struct hcasim_chip *parse_chip(const char *name)
{
	const struct hcasim_chip *chip = hcasim_find_chip(name);

	if (!chip)
		errx(EXIT_USAGE, "there is no adapter '%s'; take %s", name, CHIPS);
	if (chip->is_pcix)
		errx(EXIT_USAGE, "%s has a PCI bridge, which vfio-user cannot carry", name);
	return chip;
}

static void add_cable(struct options *options, const char *path, bool listens)
{
	if (options->cables < HCASIM_MAX_PORTS) {
		options->cable[options->cables].path = path;
		options->cable[options->cables].listens = listens;
	}
	options->cables++;
}

struct options parse_options(int argc, char **argv)
{
	static const struct option known[] = {
		{ "cable", required_argument, NULL, CABLE },
		{ "cable-listen", required_argument, NULL, CABLE_LISTEN },
		{ "control", required_argument, NULL, CONTROL },
		{ "guid", required_argument, NULL, GUID },
		{ "hca", required_argument, NULL, HCA },
		{ "quirks", required_argument, NULL, QUIRKS },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	struct options options = { .chip = *parse_chip("sinai") };
	char error[HCASIM_MAX_QUIRK_ERROR];
	const char *quirks = "";
	int option;

	while ((option = getopt_long(argc, argv, "h", known, NULL)) != -1) {
		switch (option) {
		case CABLE:
		case CABLE_LISTEN:
			add_cable(&options, optarg, option == CABLE_LISTEN);
			break;
		case CONTROL:
			options.control = optarg;
			break;
		case GUID:
			options.guid = parse_guid(optarg);
			if (!options.guid)
				errx(EXIT_USAGE, NOT_A_GUID, optarg);
			break;
		case HCA:
			options.chip = *parse_chip(optarg);
			break;
		case QUIRKS:
			quirks = optarg;
			break;
		default:
			usage(option == 'h' ? EXIT_SUCCESS : EXIT_USAGE);
		}
	}
	if (optind != argc - 1)
		usage(EXIT_USAGE);
	if (!options.guid)
		errx(EXIT_USAGE, "--guid is missing; each adapter of a subnet needs its own");
	if (options.cables > options.chip.ports)
		errx(EXIT_USAGE, "%s has no port %u", options.chip.name, options.chip.ports + 1);
	if (!hcasim_parse_quirks(quirks, &options.chip, error))
		errx(EXIT_USAGE, "%s", error);
	options.socket = argv[optind];
	return options;
}
