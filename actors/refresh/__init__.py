"""Refreshing the DNS and DHCP snapshots.

`start` adds a task, `reader` asks a server, `store` writes what it said, `progress` words a task's payload and
events, and `work` joins them to the engine.
"""
