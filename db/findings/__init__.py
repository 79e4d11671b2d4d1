"""Findings, in three steps that all run inside PostgreSQL.

1. Checks (`names`, `pointers`, `leases`, `scopes`, `copies`) turn the snapshot into clues. They take each zone and
   scope at its word, however old, so their result depends only on its rows.
2. `store.reconcile` makes the stored findings equal to those clues. New ones are only suspicions.
3. `store.raise_due` raises a suspicion once fresh reads of all its witnesses bear it out.

`passes` runs the steps, and `lists` serves the result. Working tables are temporary, and end with the transaction.
"""
