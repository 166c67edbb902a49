"""Self-repair: from a failed run to a tested patch. docs/repair.md has the whole way."""
