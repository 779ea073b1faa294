"""Models small enough to build in a moment, with random weights, in their families' real file layouts."""

import json
import shutil

import torch
import transformers
from safetensors.torch import save_file
from tokenizers import Regex, Tokenizer, models, pre_tokenizers

from engine.checkpoints import download
from engine.checkpoints.families import PRESETS

EOS, BOS, MASK, EXPAND = 256, 257, 258, 259
_ADDED = {EOS: "<|endoftext|>", BOS: "<|begin|>", MASK: "<M>", EXPAND: "<|expand|>"}
# As in Qwen's vocabulary, punctuation joins the line break, which is written Ċ.
_WORDS = r" ?\w+| ?[^\s\w]+\n*|\s*\n+|\s+(?!\S)|\s+"
_MERGES = [(")", ";"), (");", "Ċ"), (");Ċ", "Ċ"), ("(", ")"), ("()", "Ċ"), (":", "Ċ")]
_LLADA = {
    "model.embed_tokens": "model.transformer.wte",
    "model.norm": "model.transformer.ln_f",
    "lm_head": "model.transformer.ff_out",
    "model.layers": "model.transformer.blocks",
    "input_layernorm": "attn_norm",
    "post_attention_layernorm": "ff_norm",
    "self_attn.o_proj": "attn_out",
    "mlp.gate_proj": "ff_proj",
    "mlp.down_proj": "ff_out",
    "self_attn.": "",
    "mlp.": "",
}


def tiny_checkpoint(folder, *, real_tokenizer=False):
    """A ModernBERT."""
    torch.manual_seed(0)
    config = transformers.ModernBertConfig(
        vocab_size=50368 if real_tokenizer else 64,
        hidden_size=32,
        intermediate_size=48,
        num_hidden_layers=4,
        num_attention_heads=2,
        local_attention=16,
        initializer_range=0.2,
        **dict.fromkeys(("pad_token_id", "bos_token_id", "eos_token_id", "cls_token_id", "sep_token_id"), 0),
    )
    model = transformers.ModernBertForMaskedLM(config).eval()
    model.save_pretrained(folder)
    shutil.copy(download.fetch("base", lambda *_: None).folder / "tokenizer.json", folder)
    return download.cached(str(folder)), model


def tiny_decoder(preset, **sizes):
    """The transformers model that has this preset's layers."""
    torch.manual_seed(0)
    layers = PRESETS[preset].family.layers
    kind = {"qwen2": "Qwen2", "qwen3": "Qwen3", "llada": "Llama"}[layers]
    sizes = {
        # Large enough for the presets' own mask and expand ids.
        "vocab_size": 151_680 if preset in ("mdlm-coder", "mdlm-qwen3", "dreamon") else 272,
        "hidden_size": 32,
        "intermediate_size": 48,
        "num_hidden_layers": 2,
        "num_attention_heads": 4,
        "num_key_value_heads": 2,
        "initializer_range": 0.2,
        "tie_word_embeddings": PRESETS[preset].parameters.startswith("0"),
        "rope_parameters": {"rope_type": "default", "rope_theta": 5000.0},
        **({"head_dim": 16} if layers == "qwen3" else {}),
        **sizes,
    }
    model = getattr(transformers, f"{kind}ForCausalLM")(getattr(transformers, f"{kind}Config")(**sizes))
    with torch.no_grad():
        for name, weight in model.named_parameters():
            if "norm" in name or name.endswith("bias"):  # they start as ones and zeros, which hide mistakes
                weight.add_(torch.randn_like(weight) * sizes["initializer_range"])
    return model.eval()


def save_as(preset, model, folder):
    """Gives the value for `--model`."""
    config = {**model.config.to_dict(), "eos_token_id": EOS, "bos_token_id": BOS, "mask_token_id": MASK}
    config["rope_theta"] = config.pop("rope_parameters")["rope_theta"]
    config["model_type"] = {"open-dcoder": "qwen2", "mdlm-coder": "a2d-qwen2", "mdlm-qwen3": "a2d-qwen3"}.get(
        preset, "llada" if preset == "llada" else "Dream"
    )
    tensors = dict(model.named_parameters())
    if preset == "llada":
        for usual, own in _LLADA.items():
            tensors = {name.replace(usual, own): tensor for name, tensor in tensors.items()}
        own = {"d_model": "hidden_size", "n_layers": "num_hidden_layers", "n_heads": "num_attention_heads"}
        own |= {"n_kv_heads": "num_key_value_heads", "mlp_hidden_size": "intermediate_size"}
        own |= {"weight_tying": "tie_word_embeddings"}
        config |= {key: config.pop(usual) for key, usual in own.items()}
    (folder / "config.json").write_text(json.dumps(config))

    if PRESETS[preset].parameters.startswith("0"):
        save_file(tensors, folder / "model.safetensors")
    else:
        where = {name: f"model-0000{at % 2 + 1}-of-00002.safetensors" for at, name in enumerate(tensors)}
        for shard in set(where.values()):
            save_file({name: tensors[name] for name in tensors if where[name] == shard}, folder / shard)
        (folder / "model.safetensors.index.json").write_text(json.dumps({"weight_map": where}))

    vocab = {letter: at for at, letter in enumerate(sorted(pre_tokenizers.ByteLevel.alphabet()))}
    vocab |= {text: number for number, text in _ADDED.items()}
    vocab |= {"".join(pair): number for number, pair in enumerate(_MERGES, len(vocab))}
    if config["model_type"] == "Dream":
        flags = dict.fromkeys(("lstrip", "rstrip", "normalized", "single_word"), False)
        added = {number: {"content": text, "special": True, **flags} for number, text in _ADDED.items()}
        (folder / "vocab.json").write_text(json.dumps(vocab))
        (folder / "merges.txt").write_text("\n".join(["#version: 0.2", *map(" ".join, _MERGES)]), "utf-8")
        (folder / "tokenizer_config.json").write_text(json.dumps({"added_tokens_decoder": added}))
    else:
        tokenizer = Tokenizer(models.BPE(vocab, _MERGES))
        tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
            [
                pre_tokenizers.Split(Regex(_WORDS), "isolated"),
                pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False),
            ]
        )
        tokenizer.add_special_tokens(list(_ADDED.values()))
        tokenizer.save(str(folder / "tokenizer.json"))
    return f"{preset}={folder}"
