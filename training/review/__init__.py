"""Train the model that reviews changes: replay past changes, then fit, calibrate and export."""
