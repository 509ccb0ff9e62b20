import numpy as np
import pytest


@pytest.fixture
def modules():
    """Skewed, correlated metrics, of which the first two drive the defects."""
    random = np.random.default_rng(0)
    logs = random.normal(size=(400, 1)) + 0.7 * random.normal(size=(400, 6))
    defective = logs[:, 0] + logs[:, 1] + random.normal(size=400) > 2.2
    return np.exp(logs + 2).round(1), defective
