"""The repair loop in the running program, and what admins see of it."""
