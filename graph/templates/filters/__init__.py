"""The filters, by what they work on. Importing a module adds its filters to the catalogue."""

from graph.templates.filters import dates, each, formats, lists, numbers, text

__all__ = ["dates", "each", "formats", "lists", "numbers", "text"]
