"""The durable inbox and outbox between the channels and the assistant."""
