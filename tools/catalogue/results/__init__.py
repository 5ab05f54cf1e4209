"""Reads and writes the JSON that samples print, and formats its numbers."""
