"""The running program: command line, config, messengers, delivery, storage and the assistant."""
