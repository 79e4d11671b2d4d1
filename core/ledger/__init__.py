"""The rules by which reads become answers. Only what was observed is said."""
