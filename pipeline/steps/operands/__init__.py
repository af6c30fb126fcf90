"""How the cells that rules and expressions work with are read."""
