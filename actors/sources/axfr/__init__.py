"""Standard DNS servers: read by zone transfer, and edited by RFC 2136.

`wire` splits a message into records, which `records` and `text` spell as an agent does. `client` exchanges and verifies
messages, `transfer` reads, `update` writes, and `source` is what the rest of Netledger sees.
"""
