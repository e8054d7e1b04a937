"""Calling models. The heavy libraries load on first use, so a flow without a model never pays for them."""
