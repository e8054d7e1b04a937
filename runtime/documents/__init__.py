"""What is in users' documents: their text, and their pages as a model or a person sees them."""
