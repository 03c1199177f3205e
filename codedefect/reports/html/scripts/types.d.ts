// The data that `index.py`, `units.py` and `listings.py` write, and the records that `data.js` builds from it.

/** A file's index, and that of a unit in it. */
type Place = [file: number, unit: number];

interface Texts {
  version: string;
  name: string;
  commit: string;
  date: string;
  hasEdits: boolean;
  hasHistory: boolean;
  withSource: boolean;
  top: number;
  sort: "risk" | "density" | "untested";
  headline: string[];
  limits: string[];
  summary: string[];
  notices: string[];
  coverage: string[];
  rules: Rule[];
  review: { sentences: string[]; spots: { file: number; line: number; name: string; reasons: string[] }[] } | null;
  trend: Trend | null;
  whyNoTrend: string;
  reasons: string[];
  fixes: [commit: string, date: string, subject: string][];
  people: [name: string, lastActive: string, isActive: boolean][];
}

interface Index extends Texts {
  /** For a change, the units that it touches. The lists show only those. */
  listed: Place[] | null;
  findings: { unit: Place; rule: string; lines: [number, number]; message: string; excerpts: Excerpt[] }[];
  files: {
    path: string[];
    language: string[];
    purpose: (string | null)[];
    owners: string[][];
    units: number[];
    activeAuthors: (number | null)[];
  };
  /** Each file, followed by its functions. Scores are in millionths. */
  units: {
    name: string[];
    lineStep: number[];
    above: number[];
    below: number[];
    lines: number[];
    complexity: (number | null)[];
    risk: number[];
    expected_fixes: number[];
    untested_fixes: number[];
    measured: (number | null)[];
    uncovered: number[];
    /** These three are indices into `lists`. */
    reasons: number[];
    fixes: number[];
    authors: number[];
  };
  lists: number[][];
}

interface Rule {
  id: string;
  name: string;
  level: string;
  isLikelyBug: boolean;
  help: [title: string, text: string][];
}

interface Excerpt {
  caption: string;
  lines: [marker: string, text: string][];
}

interface Trend {
  headline: string[];
  key: string;
  notes: string[];
  quarters: string[];
  columns: { title: string; values: (number | null)[]; cells: string[] }[];
  functions: Record<string, [path: string, line: number, name: string, values: string, when: string, how: string][]>;
  folders: Record<string, [name: string, values: string, why: string][]>;
}

interface Listing {
  text: string;
  coldness: number[];
  fixes: [line: number, count: number][];
  untested: number[];
  /** The lines of code that a reviewed change wrote. */
  written: number[];
  /** The first and last line of each unit's hottest statement. */
  hottest: [number, number][];
}

/** A function, or a whole file if its `number` is 0. */
interface Unit {
  file: ScannedFile;
  number: number;
  name: string;
  line: number;
  start: number;
  end: number;
  lines: number;
  complexity: number | null;
  risk: number;
  expected: number;
  untested: number;
  /** Null if no coverage report speaks of its file. */
  measured: number | null;
  uncovered: number;
  /** Indices into the report's `reasons` and `fixes`. */
  reasons: number[];
  fixes: number[];
  /** For each author, an index into the report's `people`, and then their commits. */
  authors: number[];
  /** By risk, among all files or all functions. */
  rank: number;
  isListed: boolean;
}

interface ScannedFile {
  number: number;
  path: string;
  name: string;
  language: string;
  purpose: string;
  owners: string[];
  activeAuthors: number | null;
  units: Unit[];
  findings: Finding[];
}

interface Folder {
  /** Ends with a slash, except the root's, which is empty. */
  path: string;
  folders: Folder[];
  /** The files directly in it, and those at any depth. Both are in order of rank. */
  files: Unit[];
  all: Unit[];
  lines: number;
  expected: number;
}

interface Finding {
  number: number;
  unit: Unit;
  rule: Rule;
  lines: [number, number];
  message: string;
  excerpts: Excerpt[];
}

interface Report extends Texts {
  files: ScannedFile[];
  fileAt: Map<string, ScannedFile>;
  folderAt: Map<string, Folder>;
  /** In order of rank. */
  functions: Unit[];
  findings: Finding[];
  hasCoverage: boolean;
}

/** All that decides what the page shows. It is kept in the address. */
interface State {
  view?: string;
  folder?: string;
  file?: string;
  function?: string;
  line?: string;
  finding?: string;
  colour?: string;
  sort?: string;
  rows?: string;
  owner?: string;
  class?: string;
  rule?: string;
  search?: string;
}

/** What a view is drawn from. */
interface Context {
  report: Report;
  state: State;
  folder: Folder;
}

type Child = Node | string | false | null | undefined | Child[];

interface Column<Row> {
  title: string;
  cell: (row: Row) => Child;
  /** What it sorts by. A column that has one holds figures, unless it is the first. */
  value?: (row: Row) => number | string;
  /** For figures that it does not sort by. */
  isFigure?: boolean;
  hint?: string;
}

interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** A way to colour the map. */
interface Scale {
  name: string;
  title: string;
  meaning: string;
  labels: string[];
  /** The index of a file's label, or null if that is unknown. */
  step: (file: Unit) => number | null;
  unknown?: string;
}
