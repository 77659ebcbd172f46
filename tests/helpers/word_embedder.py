"""An embedder for an embeddings server that needs no model, and gives the same vectors everywhere."""

import re
import zlib

import numpy as np


class WordEmbedder:
    """Texts are near if they share the first four letters of words, as "dogsbody" and "dogs" do."""

    def embed(self, texts):
        vectors = np.full((len(texts), 384), 0.001, np.float32)
        for row, text in zip(vectors, texts, strict=True):
            for word in re.findall(r"\w{4,}", text.lower()):
                row[zlib.crc32(word[:4].encode()) % len(row)] += 1
        return vectors
