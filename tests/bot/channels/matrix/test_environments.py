import pytest

from tests.support.environments import pinned_environment


def test_an_environment_is_reused_only_when_finished_and_for_the_same_pins(tmp_path):
    pins = tmp_path / "tool.txt"
    pins.write_text("# nothing\n")

    def folder():
        return pinned_environment("tool", tmp_path / "cache", tmp_path).parent.parent

    leftover = folder() / "leftover"
    leftover.touch()
    assert (folder() / "leftover").exists()

    (folder() / "finished").unlink()
    assert not (folder() / "leftover").exists()

    pins.write_text("# still nothing\n")
    assert folder() != leftover.parent


def test_a_failed_install_says_why(tmp_path):
    (tmp_path / "tool.txt").write_text("=== no requirement\n")

    with pytest.raises(RuntimeError, match=r"tool\.txt"):
        pinned_environment("tool", tmp_path / "cache", tmp_path)
