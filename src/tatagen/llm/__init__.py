"""Large models behind an OpenAI-compatible API: as baselines, as writers and as teachers."""
