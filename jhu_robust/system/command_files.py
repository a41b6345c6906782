"""Finds the files that a command depends on, so that a run translates again when one of them changes.

Take `sh -c 'sh tr.sh | cat'`, where tr.sh runs `python mt.py`, and mt.py imports `rules`. The words of the
arguments lead to sh, cat and tr.sh, those of tr.sh lead to mt.py, and those of mt.py lead to rules.py.
A word that names a file by chance costs a translation too many, but never gives a wrong result.
"""

import glob
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from jhu_robust.files import remembered_sha256
from jhu_robust.workflow.fingerprint import digest

_LARGEST_SCRIPT = 200_000
_SHELL_SUFFIXES = (".sh", ".bash")
_SUFFIXES_THAT_NAME_FILES = (
    *(".py", ".pl", ".pm", ".rb", ".js", ".mjs", ".lua", ".awk", ".r", *_SHELL_SUFFIXES),
    *(".yaml", ".yml", ".json", ".toml", ".ini", ".cfg", ".conf", ".env", ""),
)
_SHELL_SHEBANG = re.compile(r"#!.*sh\b")
_WORD = re.compile(r"""[^\s"'`;|&<>(){}\[\],=:]+""")
_QUOTED = re.compile(r""""([^"\n]+)"|'([^'\n]+)'""")
_COMMENT = re.compile(r"^[ \t]*#(?!!).*", re.M)
_REDIRECTED_OUTPUT = re.compile(r"""(?<![-=])>>?[ \t]*(?:"[^"\n]*"|[^\s;|&)]+)""")
# Such as `open("seen.txt", "a")`, `tee -a seen.txt`, or any `run.log`.
_WRITTEN_FILE = re.compile(
    r"""["'][^"'\n]+["'], *(?:mode *= *)?["'][wax][bt]?["']|\btee +(?:-a +)?\S+|(?<![\w./-])[\w./-]+\.log\b"""
)
_MODULE = re.compile(r"\.*[A-Za-z_][\w.]*")
_CHANGED_DIRECTORY = re.compile(r"""\bcd\s+["']?([^\s;&|"')]+)""")
_PATTERN = re.compile(r"[\w./-]*(?:[\w/]\*|\*\.\w)[\w.*-]*\Z")
_NO_FILES = ("/dev/", "/proc/", "/sys/")
_SYSTEM_FOLDERS = ("/bin", "/etc", "/lib", "/run", "/usr", "/usr/bin", "/usr/lib", "/usr/share", "/var")


def checksum_of_files(words: Sequence[str], directory: Path, further: Sequence[str] = ()) -> str:
    """One checksum of the program, of all that the command leads to, and of the `further` files."""
    search = _Search(directory.resolve())
    program = words[0] if "/" in words[0] else shutil.which(words[0]) or ""
    search.add([program], [search.directory], is_argument=True)
    for word in words[1:]:
        # `--model=FILE` names a file, and so does curl's `@FILE`.
        whole = [word, word.partition("=")[2], word.removeprefix("@")]
        search.add(whole, [search.directory], is_argument=True)
        search.follow(word, search.directory, is_argument=True, is_shell=True)
    # What the user lists counts even where the search would pass it over, as it does `.`.
    for path in _existing(further, [search.directory]):
        search.checksums[path] = (
            _state_of_folder(path, remembered_sha256) if path.is_dir() else remembered_sha256(path)
        )
    return digest(list(search.checksums.values()))[:16]


class _Search:
    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.checksums: dict[Path, str] = {}

    def follow(self, text: str, folder: Path, is_argument: bool, is_shell: bool) -> None:
        """Adds what the words of a script name. `folder` is where the script lies."""
        text = os.path.expandvars(_WRITTEN_FILE.sub("", _COMMENT.sub("", text)))
        if is_shell:
            text = _REDIRECTED_OUTPUT.sub("", text)
        entered = filter(Path.is_dir, _existing(_CHANGED_DIRECTORY.findall(text), [self.directory, folder]))
        folders = [self.directory, folder, *entered]
        words = _WORD.findall(text)
        names = [*words, *(double or single for double, single in _QUOTED.findall(text))]
        # `$HERE/rules.sed` and `$(dirname $0)/rules.sed` most likely lie beside the script.
        names += [word.partition("/")[2] for word in words if word.startswith(("$", "/"))]
        modules = (word.strip(".").replace(".", "/") for word in words if _MODULE.fullmatch(word))
        names += [f"{module}{end}" for module in modules for end in (".py", "/__init__.py", "/__main__.py")]
        if is_shell:
            names += filter(None, (shutil.which(word) for word in dict.fromkeys(words) if "/" not in word))
        self.add(names, folders, is_argument)

    def add(self, names: Iterable[str], folders: Sequence[Path], is_argument: bool) -> None:
        for path in _existing(names, folders):
            if path in self.checksums:
                continue
            if path.is_file():
                self.checksums[path] = remembered_sha256(path)
                if script := _script_in(path):
                    is_shell = path.suffix in (*_SHELL_SUFFIXES, "") and not script.startswith("#!")
                    is_shell |= bool(_SHELL_SHEBANG.match(script))
                    self.follow(script, path.parent, is_argument=False, is_shell=is_shell)
            elif self._may_be_an_input(path):
                # A script may name a whole installation, which would take too long to read for each run.
                self.checksums[path] = _state_of_folder(path, remembered_sha256 if is_argument else _stamp)

    def _may_be_an_input(self, folder: Path) -> bool:
        """`.`, `/usr`, the temporary folder and a work folder hold much else, which changes all the time."""
        holds_others = any(
            each.is_relative_to(folder) for each in (self.directory, Path(tempfile.gettempdir()).resolve())
        )
        return not (holds_others or str(folder) in _SYSTEM_FOLDERS or _is_a_work_folder(folder))


def _existing(names: Iterable[str], folders: Sequence[Path]) -> Iterator[Path]:
    """The files and folders that the names, or patterns such as `rules/*.sed`, lead to from any folder."""
    distinct = dict.fromkeys(os.path.expanduser(name) for name in names if name)  # noqa: PTH111
    for folder in dict.fromkeys(folders):
        # Most words name nothing, which one listing tells far quicker than a look for each.
        starts = {"", ".", "..", *(each.name for each in folder.glob("*"))}
        for name in distinct:
            found = [name] if name.partition("/")[0] in starts else []
            if _PATTERN.match(name):
                found += sorted(glob.glob(name, root_dir=folder))  # noqa: PTH207
            yield from ((folder / each).resolve() for each in found if _can_be_read(folder / each))


def _can_be_read(path: Path) -> bool:
    is_there = os.access(path, os.R_OK) and (path.is_file() or path.is_dir())
    return is_there and not f"{os.path.normpath(path)}/".startswith(_NO_FILES)


def _state_of_folder(folder: Path, state_of_file: Callable[[Path], str]) -> str:
    paths = sorted(path for path in folder.rglob("*") if not {"__pycache__", ".git"} & set(path.parts))
    files = (path for path in paths if _can_be_read(path) and path.is_file())
    return digest([(str(file.relative_to(folder)), state_of_file(file)) for file in files])


def _is_a_work_folder(folder: Path) -> bool:
    return (folder / "cache" / ".lock").exists()


def _script_in(file: Path) -> str | None:
    """The text of a file that may name further files: a script, a configuration, or a file without suffix."""
    may_name_files = file.suffix.lower() in _SUFFIXES_THAT_NAME_FILES or os.access(file, os.X_OK)
    if not may_name_files or str(file.parent) in _SYSTEM_FOLDERS or file.stat().st_size > _LARGEST_SCRIPT:
        return None
    content = file.read_bytes()
    return None if b"\0" in content else os.fsdecode(content)


def _stamp(file: Path) -> str:
    status = file.stat()
    return f"{status.st_size} bytes at {status.st_mtime_ns}"
