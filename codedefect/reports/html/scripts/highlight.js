// Colour the comments, strings, numbers and keywords of source code. It is a rough guess that serves every language.

const KEYWORDS = `abstract and as async await break case catch class const continue def default defer del do elif else
  elsif end enum except export extends false False final finally fn for foreach from fun func function go if impl
  implements import in instanceof interface is lambda let loop match mut namespace new nil None not null nullptr or
  override package pass private protected pub public raise rescue return static struct switch throw throws trait true
  True try typedef typeof unless use using val var void when while with yield`;
const WITH_HASH_COMMENTS = /^(Python|Jupyter Notebook|Ruby|Shell|Perl|R|Elixir|Julia|PowerShell|GDScript|Nim|Crystal)$/;
const WITH_DASH_COMMENTS = /^(Lua|SQL|Haskell|Elm|Ada)$/;
const LOOKS = ["comment", "string", "number", "keyword"];

/** @typedef {[text: string, look: string]} Piece */

/** The groups of the pattern are those of `LOOKS`. @param {string} language */
function patternFor(language) {
  const strings = [/"""[\s\S]*?"""/, /"(?:\\.|[^"\\\n])*"/];
  let comment = /\/\/.*|\/\*[\s\S]*?\*\//;
  if (WITH_HASH_COMMENTS.test(language)) comment = /#.*/;
  else if (WITH_DASH_COMMENTS.test(language)) comment = /--.*/;
  if (language === "Python") strings.unshift(/'''[\s\S]*?'''/);
  if (/Script|TSX|Go|Vue|Svelte/.test(language)) strings.push(/`(?:\\[\s\S]|[^`\\]){0,3000}`/);
  strings.push(language === "Rust" ? /'(?:\\.|[^'\\\n])'/ : /'(?:\\.|[^'\\\n])*'/);
  const groups = [
    comment.source,
    strings.map(({ source }) => source).join("|"),
    /\b\d[\w.]*/.source,
    `(?<![.\\w])(?:${KEYWORDS.split(/\s+/).join("|")})\\b`,
  ];
  return new RegExp(groups.map((group) => `(${group})`).join("|"), "g");
}

/** Return each line's pieces. @param {string} text @param {string} language */
export function highlighted(text, language) {
  /** @type {Piece[][]} */
  const lines = [[]];
  /** @param {string} part @param {string} look */
  const add = (part, look) => {
    for (const [number, piece] of part.split("\n").entries()) {
      if (number) lines.push([]);
      const line = lines[lines.length - 1];
      const indent = line.length ? 0 : piece.length - piece.trimStart().length;
      if (indent) line.push([piece.slice(0, indent), "indent"]);
      if (indent < piece.length) line.push([piece.slice(indent), look]);
    }
  };
  let done = 0;
  for (const found of text.matchAll(patternFor(language))) {
    add(text.slice(done, found.index), "");
    add(found[0], LOOKS[found.slice(1).findIndex(Boolean)]);
    done = found.index + found[0].length;
  }
  add(text.slice(done), "");
  return lines.slice(0, -1);
}
