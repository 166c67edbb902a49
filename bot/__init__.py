"""The running program: messengers, storage, delivery and the words of each reply."""
