"""The overwrite rule of all commands: replace only files that recproof wrote and recognises."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from recproof.core.artifacts import compute_sha256, write_atomically
from recproof.core.errors import RecproofError
from recproof.core.git_ignore import create_ignored_directory, exclude_from_git

# Returns whether recproof wrote the regular file, and nobody has modified it since.
type Recognizer = Callable[[Path], bool]


def _get_checksum_path(path: Path) -> Path:
    return path.with_name(f".{path.name}.recproof")


def has_recorded_checksum(path: Path) -> bool:
    """Recognise a file from `write_output_file`. A CSV file cannot embed its checksum."""
    checksum_path = _get_checksum_path(path)
    return (
        checksum_path.is_file()
        and compute_sha256(path).encode() in checksum_path.read_bytes().split()
    )


def check_file_replaceable(path: Path, is_recognized: Recognizer = has_recorded_checksum) -> None:
    """Raise unless `path` is absent, or is a regular file that `is_recognized` accepts."""
    if not path.exists(follow_symlinks=False):
        return
    if path.is_dir():
        raise RecproofError(f"{path} is a directory. Choose another output path.")
    if path.is_symlink() or not path.is_file() or not is_recognized(path):
        raise RecproofError(
            f"{path} would be overwritten, and is not an unmodified output of recproof. "
            "Move it or choose another output path."
        )


def check_directory_replaceable(directory: Path, is_recognized: Recognizer) -> None:
    """Apply `check_file_replaceable` to every file under `directory`."""
    if directory.exists() and not directory.is_dir():
        raise RecproofError(f"{directory} is not a directory. Choose another output path.")
    for parent, _, file_names in directory.walk():
        for name in sorted(file_names):
            check_file_replaceable(parent / name, is_recognized)


def resolve_link(path: Path) -> Path:
    return path.resolve() if path.is_symlink() else path


@contextmanager
def write_output_file(path: Path) -> Iterator[Path]:
    """Yield a temporary path that then replaces `path`. The workspace's git ignores the file."""
    path = resolve_link(path)
    checksum_path = _get_checksum_path(path)
    check_file_replaceable(path)
    with write_atomically(path) as temporary_path:
        yield temporary_path
        # The block can run for minutes, during which `path` may have been created or modified.
        check_file_replaceable(path)
        exclude_from_git([path, checksum_path])
        # The old checksum stays valid, in case the process is killed before the rename.
        checksums = [compute_sha256(file) for file in (path, temporary_path) if file.exists()]
        with write_atomically(checksum_path) as temporary_checksum_path:
            temporary_checksum_path.write_text("\n".join(checksums) + "\n")


@contextmanager
def write_output_directory(directory: Path, is_recognized: Recognizer) -> Iterator[Path]:
    """Yield an empty, git-ignored temporary directory that then replaces `directory`."""
    check_directory_replaceable(resolve_link(directory), is_recognized)
    with write_atomically(directory.resolve()) as temporary_directory:
        create_ignored_directory(temporary_directory)
        yield temporary_directory
        check_directory_replaceable(resolve_link(directory), is_recognized)
