class LaunchError(Exception):
    """Netledger could not start. The text names the cause and holds no secret."""
