from contextlib import ExitStack

import pytest
from starlette.testclient import TestClient

import dst
from serve.api import Api
from serve.settings import ServeSettings


@pytest.fixture(scope="session")
def model(toy_model):
    return dst.load(toy_model, "cpu", threads=1)


@pytest.fixture(scope="module")
def open_api(model):
    """Makes clients of the API in this process."""
    with ExitStack() as stack:

        def open_api(key=None, model=model, **settings):
            api = Api(model, ServeSettings(model="", **settings), key, "one")
            return stack.enter_context(TestClient(api.app))

        yield open_api


@pytest.fixture(scope="module")
def client(open_api):
    return open_api()
