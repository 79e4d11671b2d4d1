"""Configuration, errors, value types and pure rules. Nothing here talks to a server."""
