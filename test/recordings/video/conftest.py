import pytest


@pytest.fixture
def finder(monkeypatch):
    """In place of the pose network, for tests of what lies round it."""
    from videos import NotingFinder

    finder = NotingFinder()
    monkeypatch.setattr("har_ros.recordings.video.finding.open_finder", finder.open)
    return finder
