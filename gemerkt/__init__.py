"""The public API for plug-ins."""
