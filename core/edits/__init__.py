"""The rules of edits.

`changes` has the values, `records` and `scopes` turn what a user typed into rows, `conflicts` holds a change against
the rows around it, `effects` tells from a later read what became of it, and `wording` names it for people.
"""
