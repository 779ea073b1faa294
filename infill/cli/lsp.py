"""`midfill lsp`: the one place where `infill` reaches up to the server."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "The editor sends the settings, in the section `midfill`."
    parser.add_argument(
        "--stdio", action="store_true", help="accepted because many clients pass it; no effect"
    )


def run(args: argparse.Namespace) -> int:
    import lsp_server

    return lsp_server.main()
