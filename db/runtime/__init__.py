"""Everything that Netledger keeps in Redis, apart from Dramatiq's queues. None of it is needed to recover."""
