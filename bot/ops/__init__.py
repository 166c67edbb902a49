"""Tools for the operator: set-up, checks, backup and restore, monitoring and signal handling."""
