"""Units of length, weight and volume."""

UNITS = ("mm", "cm", "m", "km", "in", "ft", "mg", "g", "kg", "lb", "oz", "ml", "cl", "dl", "l")


def check_unit(text: str) -> str:
    """The symbol of the unit that a setting names."""
    if text.lower() not in UNITS:
        raise ValueError(f"The unit is one of: {', '.join(UNITS)}.")
    return text.lower()
