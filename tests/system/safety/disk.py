"""A model of a disk that replays a trace of tarn's storage calls, and then loses power.

It promises only what POSIX does. A file's bytes last once the file is synced, and a name once its
folder is. Until then each change may last or not, whatever becomes of the others, but a rename is
whole and the changes to one name keep their order.
"""

import os
import re
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, unquote_to_bytes

RANDOM_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


@dataclass(eq=False)
class File:
    now: bytes = b""
    synced: bytes = b""
    modified_ns: int | None = None


@dataclass(eq=False)
class Folder:
    now: dict = field(default_factory=dict)
    synced: dict = field(default_factory=dict)


@dataclass
class Call:
    name: str
    done: bool
    path: str
    handle: int
    offset: int
    operand: str


def read_trace(path):
    lines = (line.split(" ") for line in path.read_text().splitlines())
    return [
        Call(name, done == "1", unquote(first), int(handle), int(offset), operand)
        for name, done, first, handle, offset, operand in lines
    ]


def take_image(root):
    """Each path under `root`, parents first: None for a folder, or a file's bytes and time."""
    return {
        str(path.relative_to(root)): None
        if path.is_dir()
        else (path.read_bytes(), path.stat().st_mtime_ns)
        for path in sorted(root.rglob("*"))
    }


def put_image(image, root):
    shutil.rmtree(root, ignore_errors=True)
    root.mkdir()
    for name, file in image.items():
        if file is None:
            (root / name).mkdir()
            continue
        (root / name).write_bytes(file[0])
        if file[1]:
            os.utime(root / name, ns=(file[1], file[1]))


def outline(image):
    """The same for images that differ only in random names, times, scratch and job records."""
    return tuple(
        sorted(
            (RANDOM_ID.sub("*", name), -1 if file is None else len(file[0]))
            for name, file in image.items()
            if not name.startswith(("lake/_tarn/scratch", "lake/_tarn/jobs"))
        )
    )


def apply(change, entries_of):
    for folder, name, node in change:
        if node is None:
            entries_of(folder).pop(name, None)
        else:
            entries_of(folder)[name] = node


class Disk:
    def __init__(self, root, image):
        self.root, self.top = root, Folder()
        self.handles = {}
        self.unsynced = []  # Each change is a list of (folder, name, what it now names).
        for name, file in image.items():
            folder, name = self._place(root / name)
            node = Folder() if file is None else File(file[0], *file)
            folder.now[name] = folder.synced[name] = node

    def _find(self, path):
        node = self.top
        for step in Path(path).relative_to(self.root).parts:
            node = node.now[step]
        return node

    def _place(self, path):
        return self._find(Path(path).parent), Path(path).name

    def _change(self, *edits):
        change = [(*self._place(path), node) for path, node in edits]
        apply(change, lambda folder: folder.now)
        self.unsynced.append(change)

    def _lasting(self, chosen):
        """The chosen changes and those that they follow, in order."""
        lasting, names = [], set()
        for change in reversed(self.unsynced):
            own = {(folder, name) for folder, name, _ in change}
            if chosen(change) or own & names:
                lasting.insert(0, change)
                names |= own
        return lasting

    def _sync(self, node):
        if isinstance(node, File):
            node.synced = node.now
            return
        lasting = self._lasting(lambda change: any(edit[0] is node for edit in change))
        for change in lasting:
            apply(change, lambda folder: folder.synced)
        self.unsynced = [c for c in self.unsynced if not any(c is done for done in lasting)]

    def replay(self, call):
        """Says whether the call has changed anything."""
        path, node = call.path, self.handles.get(call.handle)
        if not call.done or call.name in ("stat", "list", "read", "lock"):
            return False
        if call.name == "spill" or (path and not Path(path).is_relative_to(self.root)):
            self.handles.pop(call.handle, None)
            return False
        match call.name:
            case "open":
                self.handles[call.handle] = self._find(path)
                return False
            case "create":
                self.handles[call.handle] = File()
                self._change((path, self.handles[call.handle]))
            case "write" if node:
                data, old = unquote_to_bytes(call.operand), node.now.ljust(call.offset, b"\0")
                node.now = old[: call.offset] + data + old[call.offset + len(data) :]
            case "sync" if node:
                self._sync(node)
            case "make_folder":
                self._change((path, Folder()))
            case "move":
                self._change((path, None), (unquote(call.operand), self._find(path)))
            case "link":
                self._change((unquote(call.operand), self._find(path)))
            case "remove":
                self._change((path, None))
        return True

    def image(self, name_lasts, content):
        """What is left if the chosen changes of names last, and each file has `content(file)`."""
        entries = {}

        def entries_of(folder):
            return entries.setdefault(folder, dict(folder.synced))

        def walk(folder, prefix):
            for name, node in entries_of(folder).items():
                if isinstance(node, File):
                    yield prefix + name, (content(node), node.modified_ns)
                else:
                    yield prefix + name, None
                    yield from walk(node, f"{prefix}{name}/")

        for change in self._lasting(name_lasts):
            apply(change, entries_of)
        return dict(walk(self.top, ""))

    def as_it_stands(self):
        return self.image(lambda _: True, lambda file: file.now)

    def only_synced(self):
        return self.image(lambda _: False, lambda file: file.synced)

    def after_power_cuts(self, random):
        def torn(file):
            return file.synced or file.now[: len(file.now) // 2]

        yield self.as_it_stands()
        yield self.only_synced()
        yield self.image(lambda _: True, lambda file: file.synced)
        yield self.image(lambda change: change is self.unsynced[-1], torn)
        yield self.image(lambda _: random.random() < 0.5, torn)
