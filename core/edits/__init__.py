"""The rules of edits.

`changes` has the values, `dns` and `dhcp` turn what a user typed into rows, `conflicts` holds a change against the
rows around it, and `effects` tells from a later read what became of it.
"""
