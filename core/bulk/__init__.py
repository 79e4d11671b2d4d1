"""The rules of bulk changes: `cells` reads a row of the file, and `outcomes` has the words for what becomes of it."""
