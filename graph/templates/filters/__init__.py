"""The filters, by what they work on. Importing a module adds its filters to the catalogue."""

from graph.templates.filters import each, formats, lists, numbers, text

__all__ = ["each", "formats", "lists", "numbers", "text"]
