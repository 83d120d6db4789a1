name: holdfast-typescript
description: A credential and a port that survive edits which would otherwise replace them.
runtime:
  name: nodejs
  options:
    packagemanager: npm
