"""The `netledger` command and the programs that it runs."""
