"""The routes behind the editor's trials and previews."""
