"""How the default model finds aspects, and learns to recognise them."""
