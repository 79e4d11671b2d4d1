"""Questions to the snapshot and its history: what is where, what changed, and who had an address."""
