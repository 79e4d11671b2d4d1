"""The background work: what Dramatiq workers do, and how it is asked for."""
