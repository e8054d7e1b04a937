"""Telling people how a flow's runs go. `studio/workers/notices.py` sends what is written here."""
