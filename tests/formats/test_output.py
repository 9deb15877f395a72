import errno
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from emage_cluster.formats.output import write_together, write_whole


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_failure_keeps_the_whole_old_set_and_names_the_file(tmp_path):
    def fills_the_disk():
        yield b"new"
        raise OSError(errno.ENOSPC, "No space left on device")

    cdt, gtr = tmp_path / "a.cdt", tmp_path / "a.gtr"
    write_together([(cdt, [b"o", b"ld"]), (gtr, [b"old"])])
    with pytest.raises(OSError, match=r"No space.*a\.gtr"):
        write_together([(cdt, [b"new"]), (gtr, fills_the_disk())])
    assert contents(tmp_path) == {"a.cdt": b"old", "a.gtr": b"old"}


def test_a_failed_rename_puts_the_whole_old_set_back(tmp_path):
    write_whole(tmp_path / "a.cdt", [b"old"])
    (tmp_path / "a.gtr").mkdir()
    with pytest.raises(IsADirectoryError, match=r"a\.gtr"):
        write_together((tmp_path / name, [b"new"]) for name in ("a.cdt", "a.atr", "a.gtr"))
    (tmp_path / "a.gtr").rmdir()
    assert contents(tmp_path) == {"a.cdt": b"old"}


def test_no_moment_shows_old_files_beside_new_ones(tmp_path, monkeypatch):
    paths, seen, rename = [tmp_path / name for name in "abc"], [], Path.replace

    def watched(source, target):
        renamed = rename(source, target)
        seen.append({path.read_bytes() for path in paths if path.exists()})
        return renamed

    write_together((path, [b"old"]) for path in paths)
    monkeypatch.setattr(Path, "replace", watched)
    write_together((path, [b"new"]) for path in paths)
    assert seen and {b"old", b"new"} not in seen
    assert contents(tmp_path) == dict.fromkeys("abc", b"new")


def test_a_place_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(NotADirectoryError, match=r"file/a\.txt"):
        write_whole(tmp_path / "file" / "a.txt", [b""])


def test_the_longest_name_is_written(tmp_path):
    write_whole(tmp_path / ("x" * 255), [b"a"])
    assert contents(tmp_path) == {"x" * 255: b"a"}


def test_only_a_dead_writers_partial_file_is_removed(tmp_path):
    script = (
        "import pathlib, sys; from emage_cluster.formats.output import write_whole;"
        "write_whole(pathlib.Path(sys.argv[1]), (input('?').encode() for _ in 'x'))"
    )

    def start(name):
        command = [sys.executable, "-c", script, tmp_path / name]
        writer = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert writer.stdout.read(1) == b"?"
        return writer

    (tmp_path / ".mine.partial").touch()
    with start("living") as living, start("killed") as killed:
        killed.kill()
        assert killed.wait() == -signal.SIGKILL
        assert len(contents(tmp_path)) == 3
        write_whole(tmp_path / "next", [b"b"])
        living.communicate(b"a\n")
    assert contents(tmp_path) == {".mine.partial": b"", "living": b"a", "next": b"b"}
