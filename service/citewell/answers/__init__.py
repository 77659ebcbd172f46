"""From hits to what a reader sees: snippets, answers, segments and cited summaries."""
