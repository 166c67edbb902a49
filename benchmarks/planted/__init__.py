"""Faults planted in workflows, and what it takes to run the repair loop on them."""
