"""The requests of `http` steps. Only `client` imports aiohttp, and it is loaded on first use."""
