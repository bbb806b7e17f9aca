import pytest
from awkward import awkward_dataset, run
from every_result import whole_project


@pytest.fixture(scope="session")
def awkward(tmp_path_factory):
    return awkward_dataset(tmp_path_factory.mktemp("awkward") / "it's $data.csv")


@pytest.fixture(scope="session")
def every_term(awkward):
    return run(awkward)


@pytest.fixture(scope="session")
def whole(tmp_path_factory):
    return whole_project(tmp_path_factory.mktemp("whole"))
