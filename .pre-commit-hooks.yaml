# Both hooks always run, because pre-commit passes no file that is missing from the work tree, as in a push of another
# branch. The config's name keeps the list of files from being empty, which would mean all files, excluded ones too.
- id: codedefect
  name: codedefect
  description: Advises on risky and complex code in a change. Never blocks.
  entry: codedefect hook .pre-commit-config.yaml
  language: python
  require_serial: true
  always_run: true
  verbose: true # or pre-commit would hide the advice of a hook that passes

- id: codedefect-gate
  name: codedefect gate
  description: Blocks a change that pushes a metric past its limit, or clearly further past it.
  entry: codedefect hook --gate .pre-commit-config.yaml
  language: python
  require_serial: true
  always_run: true
