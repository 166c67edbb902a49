"""`gemerkt chat`: the whole bot on standard input and output. It needs no inbox or outbox."""
