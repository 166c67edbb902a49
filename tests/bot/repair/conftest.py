from tests.learning.repair.conftest import flow, folder, llm, settings

__all__ = ["flow", "folder", "llm", "settings"]
