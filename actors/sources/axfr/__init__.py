"""Standard DNS servers: read by zone transfer, and edited by RFC 2136.

`wire` splits a message into records, `text` spells them as an agent does, `client` exchanges and verifies messages,
and `source` is what the rest of Netledger sees.
"""
