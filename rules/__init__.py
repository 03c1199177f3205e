"""The built-in rules, one TOML file each. Installed as `codedefect.rules`."""
