import pytest


@pytest.fixture(params=["fetch", "axios"])
def via(request):
    return request.param
