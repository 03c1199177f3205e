// For each path on stdin, print each method's path, the line of its name and its last line, as Scalameta finds them.
const fs = require("node:fs");
const { parseSource } = require("scalameta-parsers");

for (const path of fs.readFileSync(0, "utf8").split("\n").filter(Boolean)) {
  const text = fs.readFileSync(path, "utf8");
  const line = (offset) => text.slice(0, offset).split("\n").length;
  const trees = ["Scala213Source3", "Scala3"].map((dialect) => parseSource(text, { dialect }));
  const pending = trees.filter((tree) => !tree.error).slice(0, 1);
  if (!pending.length) console.error(`${path}: ${trees[0].error}`);
  while (pending.length) {
    const node = pending.pop();
    if (["Defn.Def", "Defn.Macro", "Ctor.Secondary"].includes(node.type)) {
      console.log([path, line(node.name.pos.start), line(node.pos.end - 1)].join("\t"));
    }
    pending.push(...Object.values(node).filter((value) => value && typeof value === "object"));
  }
}
