"""How sound stands out from its background, and how it moves in time and frequency."""
