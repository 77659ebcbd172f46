"""Words, sentences and spans, in any script."""
