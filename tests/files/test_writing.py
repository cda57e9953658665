"""A file is replaced whole or not at all."""

import os

import pytest

from pbp.files import unfinished_file, write_atomically

posix_only = pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes or links")


def test_text_is_utf8_with_its_own_line_ends_in_a_folder_that_is_made(tmp_path):
    write_atomically(path := tmp_path / "new" / "a.toml", "冬\r\nb\n")
    assert (path.read_bytes(), [*path.parent.iterdir()]) == (b"\xe5\x86\xac\r\nb\n", [path])


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path):
    write_atomically(path := tmp_path / "a.zip", b"old")
    with pytest.raises(KeyboardInterrupt), unfinished_file(path) as unfinished:
        unfinished.write_bytes(b"half")
        raise KeyboardInterrupt
    assert (path.read_bytes(), [*tmp_path.iterdir()]) == (b"old", [path])


def test_a_refusal_names_the_file_that_was_asked_for(tmp_path):
    (path := tmp_path / "folder").mkdir()
    with pytest.raises(OSError) as error:
        write_atomically(path, "x")
    assert (error.value.filename, [*tmp_path.iterdir()]) == (str(path), [path])


@posix_only
def test_a_link_and_its_targets_permissions_are_kept(tmp_path):
    (target := tmp_path / "target").touch()
    target.chmod(0o640)
    (link := tmp_path / "link").symlink_to(target)
    write_atomically(link, b"new")
    assert (link.is_symlink(), target.read_bytes()) == (True, b"new")
    assert target.stat().st_mode & 0o777 == 0o640


@posix_only
def test_a_private_file_is_never_open_to_others(tmp_path):
    (path := tmp_path / "cookies").touch()
    path.chmod(0o644)
    with unfinished_file(path, private=True) as unfinished:
        assert unfinished.stat().st_mode & 0o777 == 0o600
    assert path.stat().st_mode & 0o777 == 0o600
