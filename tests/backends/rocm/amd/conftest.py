import pytest

from tests.backends.rocm.amd.emulator import ARCHITECTURES
from tests.backends.rocm.amd.hip import device


@pytest.fixture(params=ARCHITECTURES)
def hip(request):
    with device(request.param) as fresh:
        yield fresh
