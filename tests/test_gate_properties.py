"""Random sequences of refactorings and of real growth, judged by the gate, commit by commit.

A program is a list of functions, and a function is a list of numbered branches. Each branch is written once, so the
test knows how far every function has grown since it was last accepted, and so what the gate must say.
"""

import random
from copy import deepcopy
from dataclasses import dataclass
from itertools import count

import pytest
from conftest import run

LIMIT, MARGIN, STEPS = 30, 5, 22
FILES = "a", "b", "c"


@dataclass
class Function:
    name: str
    file: str
    branches: list[int]
    lowest: int  # its lowest complexity since it was last accepted
    is_callback: bool = False
    calls: str = "done"

    @property
    def complexity(self):
        return len(self.branches) + 1

    @property
    def is_too_complex(self):
        return self.complexity > (self.lowest + MARGIN if self.lowest > LIMIT else LIMIT)

    def python(self):
        body = "".join(f"    if x == {n % 50}:\n        x = step_{n}(x)\n" for n in self.branches)
        return f"def {self.name}(x):\n{body}    return {self.calls}(x)\n\n\n"

    def javascript(self):
        body = "".join(f"  if (req.kind === {n % 50}) res.send(step{n}(req));\n" for n in self.branches)
        body += f"  return {self.calls}(req, res);\n"
        if self.is_callback:
            return f"app.get('/{self.name}', (req, res) => {{\n{body}}});\n\n"
        return f"function {self.name}(req, res) {{\n{body}}}\n\n"


class Program:
    def __init__(self, repo, suffix, chance):
        self.repo, self.suffix, self.chance, self.numbers = repo, suffix, chance, count()
        self.functions = []
        for size in 3, 25, 32, 45, 80, 110:
            self.add(size)
        self.accept()

    def add(self, size, branches=None):
        branches = [next(self.numbers) for _ in range(size)] if branches is None else branches
        added = Function(f"f{next(self.numbers)}", self.chance.choice(FILES), branches, 0, self.chance.random() < 0.6)
        self.functions.insert(self.chance.randint(0, len(self.functions)), added)
        return added

    def pick(self, least=0):
        return self.chance.choice([each for each in self.functions if each.complexity > least] or self.functions)

    def accept(self):
        for each in self.functions:
            each.lowest = each.complexity

    def stage(self, files=FILES):
        for file in files:
            inside = [each for each in self.functions if each.file == file]
            text = "".join(each.python() if self.suffix == "py" else each.javascript() for each in inside)
            self.repo.write({f"{file}.{self.suffix}": text})
        self.repo.git("add", "-A")

    # Refactorings.

    def rename(self):
        self.pick(LIMIT).name = f"f{next(self.numbers)}"

    def move(self):
        self.pick(LIMIT).file = self.chance.choice(FILES)

    def reorder(self):
        self.chance.shuffle(self.functions)

    def add_small(self):
        self.add(self.chance.randint(0, 3))

    def wrap(self):
        inner, wrapper = self.pick(LIMIT), self.add(0)
        wrapper.name, inner.name = inner.name, wrapper.name
        wrapper.file, wrapper.is_callback, wrapper.calls = inner.file, inner.is_callback, inner.name
        inner.is_callback = False

    def split(self):
        whole = self.pick(2 * LIMIT)
        size = len(whole.branches)
        cut = self.chance.randint(size // 3, 2 * size // 3)
        part = self.add(0, whole.branches[cut:])
        whole.branches, whole.calls, part.is_callback = whole.branches[:cut], part.name, False
        for each in part, whole:
            each.lowest = min(whole.lowest, each.complexity)

    # Growth.

    def grow_a_little(self):
        self.grow(self.pick(LIMIT), self.chance.randint(1, MARGIN))

    def grow_a_lot(self):
        self.grow(self.pick(), self.chance.randint(MARGIN + 1, 12))

    def grow(self, function, size):
        for _ in range(size):
            function.branches.insert(self.chance.randint(0, len(function.branches)), next(self.numbers))

    def replace(self):
        gone = self.pick(LIMIT)
        self.functions.remove(gone)
        self.add(self.chance.randint(LIMIT, LIMIT + 20)).file = gone.file

    def merge(self):
        """Refactor on two branches at once, and leave their merge staged."""
        git, ours = self.repo.git, self.pick(LIMIT)
        theirs = self.chance.choice([each for each in self.functions if each is not ours])
        start = deepcopy(self.functions), git("rev-parse", "HEAD")
        changes = [(each.name, f"f{next(self.numbers)}", self.chance.choice(FILES)) for each in (theirs, ours)]

        def apply(*chosen):
            self.functions = deepcopy(start[0])
            for old_name, name, file in chosen:
                (each,) = (each for each in self.functions if each.name == old_name)
                each.name, each.file = name, file
            self.stage()

        apply(changes[0])
        other = self.repo.commit("Theirs")
        git("reset", "-q", "--hard", start[1])
        apply(changes[1])
        self.repo.commit("Ours")
        git("merge", "--no-commit", "--no-ff", "--strategy=ours", other)
        apply(*changes)


REFACTORINGS = (
    Program.rename,
    Program.move,
    Program.reorder,
    Program.add_small,
    Program.wrap,
    Program.split,
    Program.merge,
)
GROWTH = *[Program.grow_a_little] * 4, Program.grow_a_lot, Program.replace


@pytest.mark.parametrize("has_baseline", [False, True], ids=["history", "baseline"])
@pytest.mark.parametrize("suffix", ["py", "js"])
def test_the_gate_blocks_exactly_the_growth_and_leaves_main_green(repo, suffix, has_baseline):
    chance = random.Random(f"{suffix} {has_baseline} 0")
    program = Program(repo, suffix, chance)
    program.stage()
    repo.write({".codedefect.toml": 'select = ["complexity"]'})
    if has_baseline:
        run("baseline")
    repo.commit("Start")
    done = []
    for _ in range(STEPS):
        step = chance.choice(REFACTORINGS + GROWTH)
        step(program)
        program.stage()
        done.append(step.__name__)
        too_complex = [each for each in program.functions if each.is_too_complex]
        result = run("hook", "--gate")
        assert result.exit_code == bool(too_complex), (done, result.output)
        if too_complex and has_baseline:
            run("baseline")
            program.accept()
        for each in too_complex:
            each.lowest = each.complexity
        repo.commit(step.__name__)
        if has_baseline:
            full = run("scan", "--no-history", "--no-classify", "--fail-on", "warning")
            assert full.exit_code == 0, (done, full.output)
