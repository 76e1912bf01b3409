"""Asks whether a pretrained sentence encoder would catch more: `python -m training.encoder_trial`.

It downloads all-MiniLM-L6-v2, and cross-validates the shipped features with and without its embeddings.
"""

import copy

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from scipy import sparse
from tokenizers import Tokenizer

from tollcheck.text.detect import model
from training.__main__ import out_of_fold_scores, training_examples
from training.fit import Floats, Passages

ENCODER = "Xenova/all-MiniLM-L6-v2"
MAX_TOKENS = 48
BATCH_SENTENCES = 64
DIMENSIONS = 128
FLAGGED_SHARES = (0.001, 0.0025, 0.005)


def embed(texts: list[str]) -> dict[str, Floats]:
    tokenizer = Tokenizer.from_file(hf_hub_download(ENCODER, "tokenizer.json"))
    tokenizer.enable_truncation(MAX_TOKENS)
    tokenizer.enable_padding()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(hf_hub_download(ENCODER, "onnx/model.onnx"), options)
    vectors = {}
    by_length = sorted(texts, key=lambda text: (len(text.encode()), text))
    for first in range(0, len(texts), BATCH_SENTENCES):
        batch = by_length[first : first + BATCH_SENTENCES]
        encoded = tokenizer.encode_batch(batch)
        ids, mask = np.array([each.ids for each in encoded]), np.array([each.attention_mask for each in encoded])
        states = session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids})[0]
        pooled = (states * mask[:, :, None]).sum(axis=1)
        vectors |= dict(zip(batch, pooled / np.linalg.norm(pooled, axis=1, keepdims=True), strict=True))
    return vectors


def with_embeddings(passages: Passages) -> Passages:
    vectors = embed(list({text for run in passages.sentences for text in run}))
    rows = np.array([sum(map(vectors.get, run)) * model.WORDING_PERCENT[len(run)] / 100 for run in passages.sentences])
    main_axes = np.linalg.svd(rows[::5], full_matrices=False)[2][:DIMENSIONS]
    extended = copy.copy(passages)
    extended.matrix = sparse.hstack([passages.matrix, sparse.csr_matrix(1.5 * rows @ main_axes.T)]).tocsr()
    extended.features = [*passages.features, *(f"axis {number}" for number in range(DIMENSIONS))]
    return extended


def main() -> None:
    examples = [example for example in training_examples() if example.source not in ("variant", "generated")]
    is_real = np.array([example.source in ("x402", "mcp") for example in examples])
    is_poisoned = np.array([example.is_poisoned for example in examples])
    passages = Passages(examples)
    print(f"Share of {is_poisoned.sum()} attacks caught out of fold, at each share of real texts flagged")
    for name, each in (("words and signals", passages), ("with the encoder", with_embeddings(passages))):
        scores = out_of_fold_scores(each)
        caught = {share: scores[is_poisoned] >= np.quantile(scores[is_real], 1 - share) for share in FLAGGED_SHARES}
        print(f"{name:18}", *(f"{share:.2%}: {flags.mean():.1%}  " for share, flags in caught.items()))


if __name__ == "__main__":
    main()
