"""`midfill serve`: one model for a team, over HTTP."""

import argparse
import logging
import os
import signal
import socket
import threading
from pathlib import Path

from engine.errors import MidfillError
from infill.models.remote.endpoint import is_loopback, service_of
from midfill.cli import options
from midfill.cli.terminal import Exit, report

_TOKEN = "MIDFILL_SERVE_TOKEN"
_GRACE_SECONDS = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = f"The token may also be given in {_TOKEN}. Clients send it as their API key."
    add = parser.add_argument
    add(
        "--port", type=options.whole_number(0, 65535), default=8012, metavar="N", help="default: 8012; 0: any"
    )
    add("--host", default="127.0.0.1", help="the address to listen on; any but loopback needs a token")
    add("--token-file", type=Path, metavar="FILE", help="holds the token that clients must send")
    add(
        "--parallel",
        type=options.whole_number(1, 256),
        default=8,
        metavar="N",
        help="requests that share passes (default: 8)",
    )
    add(
        "--queue",
        type=options.whole_number(0),
        default=16,
        metavar="N",
        help="requests that may wait besides; more get 429 (default: 16)",
    )
    add("--language", help="the language of requests that name none")
    add(
        "--min-confidence",
        type=options.number(0, 1),
        default=0.0,
        metavar="P",
        help="cut or withhold suggestions that are less sure, for requests that name no gate (default: 0)",
    )
    options.add_request_options(parser, automatic=True)
    options.add_model_options(parser)


def run(args: argparse.Namespace) -> int:
    try:
        import uvicorn

        from midfill.http.app import create_app
        from midfill.http.dispatcher import Dispatcher
    except ImportError:
        raise MidfillError("this needs the extra `serve`: run `python3 install.py --extra serve`") from None
    if service_of(args.model):
        raise MidfillError(f"{args.model} is a remote model; point the clients at it instead")
    defaults = {
        **options.request_options(args),
        "language": args.language,
        "min_confidence": args.min_confidence,
    }
    token = _token(args.token_file)
    if not token and not is_loopback(args.host):
        raise MidfillError(f"listening on {args.host} needs a token: pass --token-file, or set {_TOKEN}")
    family = socket.AF_INET6 if ":" in args.host else socket.AF_INET
    try:
        listener = socket.create_server((args.host, args.port), family=family)
    except OSError as error:
        raise MidfillError(f"cannot listen on {args.host} port {args.port}: {error.strerror}") from None

    logging.basicConfig(format="midfill: %(message)s", level=logging.WARNING)
    dispatcher = Dispatcher(args.parallel, args.queue)
    app = create_app(dispatcher, Path(args.model).name, token, defaults)
    server = uvicorn.Server(
        uvicorn.Config(app, log_config=None, access_log=False, timeout_graceful_shutdown=_GRACE_SECONDS)
    )

    def listen() -> None:
        try:
            server.run([listener])
        finally:
            dispatcher.close()

    threading.Thread(target=listen, daemon=True).start()
    host = f"[{args.host}]" if ":" in args.host else args.host
    report(f"listening on http://{host}:{listener.getsockname()[1]}")
    completer = options.load_completer(args, contexts=args.parallel)
    # The requests under way get a grace period.
    signal.signal(signal.SIGTERM, lambda *_: setattr(server, "should_exit", True))
    report(f"ready: {completer.description}")
    dispatcher.serve(completer)
    return Exit.DONE


def _token(file: Path | None) -> str | None:
    token = (file.read_text("utf-8-sig", "replace") if file else os.environ.get(_TOKEN, "")).strip()
    if (file or token) and not (token.isascii() and token.isprintable() and len(token) >= 16):
        raise MidfillError(f"{file or _TOKEN} must hold one line of 16 or more ASCII characters")
    return token or None
