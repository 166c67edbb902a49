"""`gemerkt eval`: labelled messages, replayed through the assistant by a simulated sender."""
