import pytest

from tests.helpers.harness import serving


@pytest.fixture(scope="package")
def guarded(tmp_path_factory):
    """A server that has keys, and its admin's gRPC client."""
    with serving(tmp_path_factory.mktemp("guarded")) as client:
        yield client.with_key("admin")


@pytest.fixture(params=["grpc", "rest"])
def admin(request, guarded):
    return guarded.but(rest=request.param == "rest")
