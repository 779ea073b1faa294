"""`midfill lsp`: the language server, on standard input and output."""

import argparse

from midfill.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "The editor sends the settings, in the section `midfill`. They override these options."
    parser.add_argument(
        "--stdio", action="store_true", help="accepted because many clients pass it; no effect"
    )
    options.add_model_options(parser)


def run(args: argparse.Namespace) -> int:
    import lsp_server

    return lsp_server.main(model=args.model, adapter=args.adapter, device=args.device, threads=args.threads)
