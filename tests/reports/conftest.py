import pytest
import report_samples


@pytest.fixture
def injection(project):
    project(report_samples.FILES)
    return report_samples.injection()


@pytest.fixture
def unruly(project):
    return report_samples.unruly()
