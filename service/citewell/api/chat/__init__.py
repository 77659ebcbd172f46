"""The chat endpoints, in OpenAI's two dialects and in Anthropic's."""
