"""The chat endpoints, in OpenAI's dialect and in Anthropic's."""
