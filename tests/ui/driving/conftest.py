from tests.ui.user import terminal, user

__all__ = ["terminal", "user"]
