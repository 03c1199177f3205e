"""Find the folders whose code got better or worse, and apart from that those which got busier."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from codedefect.base.folders import folder_groups
from codedefect.checks.versions import FileContents
from codedefect.pipelines.trend.activity import Activity
from codedefect.pipelines.trend.snapshots import Snapshot, code_state
from codedefect.records.trend import BusierFolder, FolderMove

_MIN_SHARE_DIFFERENCE, _MIN_LINES_DIFFERENCE = 0.01, 10
_BUSIER, _MIN_MORE_CHANGES = 1.5, 5


def folder_moves(first: Snapshot, last: Snapshot, later_paths: Mapping[str, str]) -> list[FolderMove]:
    """Return the folders in which the complex lines and their share went the same way, the most lines first.

    So a folder does not get better by gaining simple code, nor worse by losing some.
    """
    sizes = dict.fromkeys(later_paths.values(), 0) | {path: int(x.rows["lines"][0]) for path, x in last.items()}
    folder_of = folder_groups(sizes)
    versions: defaultdict[str, tuple[list[FileContents], list[FileContents]]] = defaultdict(lambda: ([], []))
    gained: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for side, files in enumerate([[(later_paths[path], file) for path, file in first.items()], list(last.items())]):
        for path, file in files:
            versions[folder_of[path]][side].append(file)
            gained[folder_of[path]][path] += code_state([file]).complex_lines * (1 if side else -1)
    moves = []
    for folder, sides in sorted(versions.items()):
        before, after = map(code_state, sides)
        share, lines = after.complex_share - before.complex_share, after.complex_lines - before.complex_lines
        is_clear = abs(share) >= _MIN_SHARE_DIFFERENCE and abs(lines) >= _MIN_LINES_DIFFERENCE
        if is_clear and share * lines > 0 and before.lines and after.lines:
            main = (max if lines > 0 else min)(sorted(gained[folder]), key=gained[folder].__getitem__)
            moves.append(FolderMove(folder, before, after, main, gained[folder][main]))
    return sorted(moves, key=lambda move: -abs(move.after.complex_lines - move.before.complex_lines))


def busier_folders(activity: Activity, last: Snapshot, later_paths: Mapping[str, str]) -> list[BusierFolder]:
    """Return the folders with clearly more changes in the second half of the period than in the first."""
    folder_of = folder_groups({path: int(file.rows["lines"][0]) for path, file in last.items()})
    changes = [change for period in activity.periods for change in period.changes]
    start = max(activity.periods[0].start, activity.commits[activity.base].time)
    earlier, later = Counter[str](), Counter[str]()
    for change, paths in changes:
        today = (path if path in last else later_paths.get(path, path) for path in paths)
        folders = {folder_of[path] for path in today if path in folder_of}
        (later if 2 * change.time > start + activity.time else earlier).update(folders)
    busier = [
        BusierFolder(folder, earlier[folder], count)
        for folder, count in sorted(later.items())
        if count >= max(_BUSIER * earlier[folder], earlier[folder] + _MIN_MORE_CHANGES)
    ]
    return sorted(busier, key=lambda folder: folder.earlier_changes - folder.later_changes)
