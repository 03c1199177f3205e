# For each path on stdin, print each method's path, the line of its name and its last line, as Prism finds them.
require "prism"

$stdin.each_line(chomp: true) do |path|
  pending = [Prism.parse_file(path).value]
  while (node = pending.pop)
    puts [path, node.name_loc.start_line, node.location.end_line].join("\t") if node.is_a?(Prism::DefNode)
    pending.concat(node.compact_child_nodes)
  end
end
