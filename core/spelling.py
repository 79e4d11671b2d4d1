def camel_case(name: str) -> str:
    """How the API spells a field's name."""
    first, *rest = name.split("_")
    return first + "".join(word.title() for word in rest)
