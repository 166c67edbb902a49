"""Self-repair: finding failed workflow runs, and testing and storing patches for them.

`detect` files an incident for a failed run, and `loop` hands it to `repair`. That finds the node at
fault (`diagnosis`), proposes changes (`candidates`), replays each against past and generated cases
(`gate`), picks one (`promotion`) and stores it (`patches`). See docs/repair.md.
"""
