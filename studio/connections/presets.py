"""Starting points for a new connection, with the addresses that each server's own documentation gives."""

from dataclasses import dataclass

from runtime.models.connection import OLLAMA_PORT, OPENAI_URL


@dataclass(frozen=True)
class Preset:
    name: str
    base_url: str
    needs_key: bool
    hint: str


PRESETS = (
    Preset("OpenAI", OPENAI_URL, True, "Make a key at platform.openai.com."),
    Preset("OpenRouter", "https://openrouter.ai/api/v1", True, "Make a key at openrouter.ai. Test does not check it."),
    Preset("Ollama", f"http://localhost:{OLLAMA_PORT}/v1", False, "Start Ollama, and fetch a model with ollama pull."),
    Preset("llama.cpp", "http://localhost:9931/v1", False, "Start llama-server. Older versions listen on port 8080."),
    Preset(
        "vLLM",
        "http://localhost:8000/v1",
        False,
        "Start vllm serve. The studio also uses port 8000 by default, so move one of them.",
    ),
)
