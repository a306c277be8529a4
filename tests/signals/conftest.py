import shutil

import pytest
from steady_news import articles, learn

import topicloom


@pytest.fixture(scope="session")
def steady(tmp_path_factory):
    path = tmp_path_factory.mktemp("steady") / "store.db"
    matches = [articles(8, day, "football derby") for day in range(-56, 1) if day % 7 in (0, 6)]
    with topicloom.open(path) as store:
        learn(store, *(articles(12, day) for day in range(-56, 1)), *matches)
    return path


@pytest.fixture
def feed(steady, store_path):
    with topicloom.open(shutil.copy(steady, store_path)) as store:
        yield store
