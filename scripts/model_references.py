"""Writes what torch and transformers compute, for the tests to compare our ONNX graphs with.

Neither is a dependency, so run it in an environment of its own. It must import nothing of Citewell's.

    python -m venv /tmp/references && /tmp/references/bin/pip install torch transformers
    /tmp/references/bin/python scripts/model_references.py
"""

import json
import re
from importlib.metadata import version
from pathlib import Path

import torch
import transformers

TARGET = Path(__file__).parent.parent / "tests/system/quality/model_references.json"
MODELS = {
    "ibm-granite/granite-embedding-30m-english": transformers.AutoModel,
    "deepset/tinyroberta-squad2": transformers.AutoModelForQuestionAnswering,
    "cross-encoder/ms-marco-MiniLM-L6-v2": transformers.AutoModelForSequenceClassification,
    "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1": transformers.AutoModelForSequenceClassification,
    "cross-encoder/nli-deberta-v3-xsmall": transformers.AutoModelForSequenceClassification,
}
# Model-written. The long pair reaches far positions, which DeBERTa groups in buckets.
ROTA = " ".join(f"Crew {n} inspects pier {n * 7 % 31} in week {n + 3}." for n in range(36))
PAIRS = [
    ("When does the ferry leave?", "The ferry leaves the north pier at 7:40, and returns at dusk."),
    ("The pilot followed the tug into the harbour.", "The tug followed the pilot."),
    ("Dogs travel free if they are on a lead.", "There is no charge for a leashed dog."),
    ("Who runs the café?", "Invoices are paid within thirty days."),
    (f"The lighthouse is painted red. {ROTA}", "The lighthouse is red, and crew 2 inspects pier 14."),
]
ROWS, COLUMNS = 12, 16  # Enough of each output to tell a wrong graph, and few enough to commit.


def reference(model, tokenizer, pair):
    inputs = tokenizer(*pair, return_tensors="pt")
    output = model(**inputs)
    if "start_logits" in output:
        table = torch.stack([output.start_logits[0], output.end_logits[0]], dim=1)
    else:
        table = output.logits if "logits" in output else output.last_hidden_state[0]
    rows = torch.linspace(0, len(table) - 1, min(ROWS, len(table))).round().int().tolist()
    return {
        "tokens": inputs["input_ids"].shape[1],
        "shape": list(table.shape),
        "rows": rows,
        "values": [[round(value, 3) for value in row] for row in table[rows, :COLUMNS].tolist()],
    }


def main():
    models = {}
    for name, loader in MODELS.items():
        model = loader.from_pretrained(name, dtype=torch.float32, attn_implementation="eager").eval()
        tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        with torch.no_grad():
            outputs = [reference(model, tokenizer, pair) for pair in PAIRS]
        models[name] = {"class": type(model).__name__, "outputs": outputs}
    versions = {package: version(package) for package in ("torch", "transformers", "tokenizers")}
    made = {"by": "scripts/model_references.py, in float32 on a CPU", **versions}
    text = json.dumps({"made": made, "pairs": PAIRS, "models": models}, indent=1, ensure_ascii=False)
    # One line for each list of numbers.
    text = re.sub(r"\[[-\d.,\s]+\]", lambda numbers: json.dumps(json.loads(numbers[0])), text)
    TARGET.write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
