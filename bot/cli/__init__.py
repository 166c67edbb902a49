"""The `gemerkt` command and its subcommands."""
