"""`gemerkt run` under kills and server faults, and a check of what people saw afterwards."""
