"""The tables that users write, and the one record that each row becomes."""
