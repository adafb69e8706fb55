"""JupyterLab as `course start` sets it up."""
