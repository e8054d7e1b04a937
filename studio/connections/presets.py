"""Starting points for a new connection, with the addresses that each server's own documentation gives."""

from dataclasses import dataclass

from runtime.connections.connection import AZURE_PLACEHOLDER, DEEPSEEK_HOST, OLLAMA_PORT, OPENAI_URL


@dataclass(frozen=True)
class Preset:
    name: str
    base_url: str
    needs_key: bool
    hint: str


PRESETS = (
    Preset("OpenAI", OPENAI_URL, True, "Make a key at platform.openai.com."),
    Preset("Anthropic", "https://api.anthropic.com/v1", True, "Make a key at platform.claude.com."),
    Preset(
        "Gemini", "https://generativelanguage.googleapis.com/v1beta/openai", True, "Make a key at aistudio.google.com."
    ),
    Preset(
        "Azure",
        f"https://{AZURE_PLACEHOLDER}.openai.azure.com/openai/v1",
        True,
        "Put your resource's name into the address. The model is the name of a deployment.",
    ),
    Preset("Groq", "https://api.groq.com/openai/v1", True, "Make a key at console.groq.com."),
    Preset("Mistral", "https://api.mistral.ai/v1", True, "Make a key at console.mistral.ai."),
    Preset("DeepSeek", f"https://{DEEPSEEK_HOST}/v1", True, "Make a key at platform.deepseek.com."),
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
