from tests.machines import bare_box, box

__all__ = ["bare_box", "box"]
