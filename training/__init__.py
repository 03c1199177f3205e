"""Label mining, training, calibration and export for codedefect's two networks.

The package is installed as `codedefect_train`. The scanner never imports it, so scanning works without torch.
"""
