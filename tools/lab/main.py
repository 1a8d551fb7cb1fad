# SPDX-License-Identifier: GPL-2.0
"""What the command lab runs, once it is in the Debian 13 root."""

import sys

from iblab.cli import main

if __name__ == "__main__":
    sys.exit(main())
