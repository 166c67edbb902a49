"""`python -m bot` is the `gemerkt` command."""

import sys

from bot.cli import main

sys.exit(main())
