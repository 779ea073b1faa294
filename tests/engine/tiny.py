"""A ModernBERT small enough to build in a moment, with random weights, in the real file layout."""

import shutil

import torch
from transformers import ModernBertConfig, ModernBertForMaskedLM

from engine import checkpoints
from engine.checkpoints import Checkpoint


def tiny_checkpoint(folder, *, real_tokenizer=False):
    torch.manual_seed(0)
    config = ModernBertConfig(
        vocab_size=50368 if real_tokenizer else 64,
        hidden_size=32,
        intermediate_size=48,
        num_hidden_layers=4,
        num_attention_heads=2,
        local_attention=16,
        initializer_range=0.2,
        **dict.fromkeys(("pad_token_id", "bos_token_id", "eos_token_id", "cls_token_id", "sep_token_id"), 0),
    )
    model = ModernBertForMaskedLM(config).eval()
    model.save_pretrained(folder)
    if real_tokenizer:
        shutil.copy(checkpoints.fetch("base", lambda *_: None).folder / "tokenizer.json", folder)
    return Checkpoint(str(folder), folder, None), model
