- id: codedefect
  name: codedefect
  description: Advises on risky and complex code in a change. Never blocks.
  entry: codedefect hook
  language: python
  types_or: [python, java]
  require_serial: true
  verbose: true # or pre-commit would hide the advice of a hook that passes

- id: codedefect-gate
  name: codedefect gate
  description: Blocks a change that pushes a metric past its limit, or clearly further past it.
  entry: codedefect hook --gate
  language: python
  types_or: [python, java]
  require_serial: true
