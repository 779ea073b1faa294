from tests.midfill.cli.fake import midfill, model

__all__ = ["midfill", "model"]
