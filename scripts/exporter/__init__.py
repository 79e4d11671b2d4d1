"""`netledger host-exporter`. It runs on the machines that are watched, Windows included, so it imports only `core`."""
