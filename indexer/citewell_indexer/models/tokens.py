"""Counts tokens with tiktoken."""

from collections.abc import Callable
from pathlib import Path

from citewell_indexer.cache import cached, identity
from citewell_indexer.errors import InvalidArgumentError, UnavailableError
from citewell_indexer.models.hub import model_file

CountTokens = Callable[[str], int]

BYTES = "bytes"  # An estimate that needs no vocabulary.
GPT2 = "gpt2"
GPT2_MODEL = "openai-community/gpt2"
GPT2_FILES: tuple[str, ...] = ("merges.txt", "vocab.json")


def token_counter(tokenizer: str, models_dir: Path | None) -> CountTokens:
    """Raises UnavailableError if the vocabulary cannot be had."""
    if tokenizer == BYTES:
        return lambda text: -(-len(text.encode()) // 4)

    import tiktoken
    from tiktoken.load import data_gym_to_mergeable_bpe_ranks
    from tiktoken_ext.openai_public import r50k_pat_str

    if tokenizer == GPT2:
        # tiktoken's own download has no timeout, and is one more host for a closed network to allow.
        merges, vocabulary = (model_file(GPT2_MODEL, name, models_dir) for name in GPT2_FILES)

        def in_order() -> bytes:
            ranks = data_gym_to_mergeable_bpe_ranks(str(merges), str(vocabulary))
            return b" ".join(token.hex().encode() for token in sorted(ranks, key=ranks.__getitem__))

        tokens = cached("vocabularies", (identity(merges), identity(vocabulary)), in_order).decode().split()
        ranks = dict(zip(map(bytes.fromhex, tokens), range(len(tokens)), strict=True))
        encoding = tiktoken.Encoding(GPT2, pat_str=r50k_pat_str, mergeable_ranks=ranks, special_tokens={})
    elif tokenizer in tiktoken.list_encoding_names():
        try:
            encoding = tiktoken.get_encoding(tokenizer)
        except OSError as error:
            raise UnavailableError(
                f"tiktoken could not download {tokenizer}. Put it in TIKTOKEN_CACHE_DIR, or use {GPT2}."
            ) from error
    else:
        known = ", ".join([BYTES, *tiktoken.list_encoding_names()])
        raise InvalidArgumentError(f"CITEWELL_TOKENIZER is {tokenizer!r}. Use one of: {known}.")
    return lambda text: len(encoding.encode_ordinary(text))
