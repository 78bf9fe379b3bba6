from tests.backends.rocm.conftest import cache

__all__ = ["cache"]
