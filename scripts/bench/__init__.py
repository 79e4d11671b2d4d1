"""`netledger bench`: the real stack against simulated fleets, beside a baseline."""
