from tests.infill.cli.fake import midfill, model

__all__ = ["midfill", "model"]
