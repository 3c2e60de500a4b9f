from tests.ui.user import user

__all__ = ["user"]
