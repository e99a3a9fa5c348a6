import pytest

import attnproof as ap


@pytest.fixture(scope="session")
def report(tmp_path_factory):
    """The whole catalogue, decided once, and the folder of its report."""
    folder = tmp_path_factory.mktemp("report")
    return ap.verify_claims(report=folder, timeout=600), folder


@pytest.fixture(scope="session")
def findings(report):
    return report[0]
