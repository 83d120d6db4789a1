name: holdfast-python
description: A credential and a port that survive edits which would otherwise replace them.
runtime:
  name: python
  options:
    toolchain: pip
    virtualenv: venv
