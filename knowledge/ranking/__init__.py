"""How much each aspect matters."""
