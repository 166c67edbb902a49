"""The loop in which the model calls tools. It depends on no database, skill or endpoint."""
