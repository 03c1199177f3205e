// What the map's colours can mean.

const ROUND_PERCENTS = [1, 2, 3, 5, 10, 15, 20, 25, 30, 40, 50, 60, 70, 80, 90, 95, 99];
/** About how much of the code has each colour or a hotter one, from the hottest down. */
const SHARES_OF_CODE = [0.06, 0.18, 0.4, 0.7];
/** One huge, risky file must not make a high risk look cold. */
const HIGHEST_STEPS = [99, 80, 50, 25];

/** @param {number} value @param {number[]} steps */
function stepOf(value, steps) {
  return steps.findLastIndex((step) => value >= step) + 1;
}

/** The risks, in percent, at which the colours change. They are fitted to the scan, so that a few files stand out.
 * @param {Folder} root */
function riskSteps({ all, lines }) {
  let [next, covered, position] = [0, 0, ROUND_PERCENTS.length];
  const steps = SHARES_OF_CODE.map((share, number) => {
    while (next < all.length && covered < share * lines) covered += all[next++].lines;
    const fitting = ROUND_PERCENTS.findLastIndex(
      (step) => step <= Math.min(100 * (all[next - 1]?.risk ?? 0), HIGHEST_STEPS[number]),
    );
    position = Math.max(Math.min(fitting, position - 1), SHARES_OF_CODE.length - 1 - number);
    return ROUND_PERCENTS[position];
  });
  return steps.reverse();
}

/** The scales for which the report has data. @param {Report} report */
export function scalesOf({ hasHistory, hasCoverage, folderAt }) {
  const steps = riskSteps(/** @type {Folder} */ (folderAt.get("")));
  const between = steps.slice(1).map((step, number) => `${steps[number]}–${step}%`);
  /** @type {(Scale | false)[]} */
  const scales = [
    {
      name: "risk",
      title: "Risk",
      meaning: "its chance of a bug fix within 12 months",
      labels: [`under ${steps[0]}%`, ...between, `${steps.at(-1)}% or more`],
      step: (file) => stepOf(100 * file.risk, steps),
    },
    hasHistory && {
      name: "fixes",
      title: "Past fixes",
      meaning: "how many bug fixes it has had in 3 years",
      labels: ["none", "1–2", "3–5", "6–14", "15 or more"],
      step: (file) => stepOf(file.fixes.length, [1, 3, 6, 15]),
    },
    hasCoverage && {
      name: "untested",
      title: "Untested",
      meaning: "the share of its lines that no test runs",
      labels: ["under 5%", "5–20%", "20–40%", "40–70%", "70% or more"],
      step: (file) => (file.measured === null ? null : stepOf(file.uncovered / file.measured, [0.05, 0.2, 0.4, 0.7])),
      unknown: "in no report",
    },
    hasHistory && {
      name: "authors",
      title: "Active authors",
      meaning: "how many of its authors are still active",
      labels: ["4 or more", "3", "2", "1", "none"],
      step: ({ file }) => (file.activeAuthors === null ? null : Math.max(4 - file.activeAuthors, 0)),
      unknown: "no author in 3 years",
    },
  ];
  return scales.filter((scale) => scale !== false);
}
