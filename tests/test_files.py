import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from jhu_robust.files import write_lines


def test_a_failed_write_leaves_the_old_file(tmp_path):
    write_lines(tmp_path / "file", ["old"])
    with pytest.raises(ZeroDivisionError):
        write_lines(tmp_path / "file", (str(1 / number) for number in (1, 0)))
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old\n"]


def test_a_link_is_written_through(tmp_path):
    (tmp_path / "link").symlink_to("file")
    write_lines(tmp_path / "link", ["new"])
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "file").read_text() == "new\n"


def test_a_pipe_is_written_to(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with ThreadPoolExecutor() as pool:
        writing = pool.submit(write_lines, tmp_path / "pipe", ["new"])
        assert (tmp_path / "pipe").read_text() == "new\n"
    assert writing.result() == 1
    assert (tmp_path / "pipe").is_fifo()


def test_redirected_standard_output_keeps_what_it_held(tmp_path):
    (tmp_path / "log").write_text("old\n")
    program = "from jhu_robust.files import Path, write_lines; write_lines(Path('/dev/fd/1'), ['new'])"
    with (tmp_path / "log").open("a") as log:
        subprocess.run([sys.executable, "-c", program], stdout=log, check=True)
    assert (tmp_path / "log").read_text() == "old\nnew\n"
