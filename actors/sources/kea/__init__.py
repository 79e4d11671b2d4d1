"""Kea's DHCPv4 server, read through its HTTP control channel.

`control` sends commands, `subnets` turns the configuration into scopes, and `source` adds their leases.
"""
