import pytest
from hypothesis import HealthCheck, settings

import attnproof as ap

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=50, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def report(tmp_path_factory):
    """The whole catalogue, decided once, and the folder of its report."""
    folder = tmp_path_factory.mktemp("report")
    return ap.verify_claims(report=folder, timeout=600), folder


@pytest.fixture(scope="session")
def findings(report):
    return report[0]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The tests that need the whole catalogue go to one worker, and first, so that it is decided once."""
    needy = [item for item in items if "report" in item.fixturenames]
    for item in needy:
        item.add_marker(pytest.mark.xdist_group("catalogue"))
    items.sort(key=lambda item: "report" not in item.fixturenames)
