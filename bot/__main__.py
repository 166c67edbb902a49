"""`python -m bot` is the `gemerkt` command."""

import sys

from bot.cli.main import main

sys.exit(main())
