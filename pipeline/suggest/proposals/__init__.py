"""Proposes what an unknown file means, from its headers and its values."""
