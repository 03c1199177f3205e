"""Mining, training, calibration and export. Installed as `codedefect_train`; the scanner never imports it."""
