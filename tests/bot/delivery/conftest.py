import pytest

from tests.support.scripted_channel import ScriptedChannel


@pytest.fixture
def channel():
    return ScriptedChannel()
