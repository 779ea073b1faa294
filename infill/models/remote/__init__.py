"""Models behind another program's HTTP API: `midfill serve`, llama.cpp, Ollama, vLLM, or a hosted service."""
