"""Prints the Pulumi schema that a Python SDK was generated from, as far as it has types and properties.

Usage: schema.py PACKAGE WHEEL. The wheel is parsed, and none of its code runs.
"""

import ast
import json
import re
import sys
import zipfile
from collections.abc import Iterator
from typing import Any

Type = dict[str, Any]
Properties = dict[str, Type]

ANY: Type = {"$ref": "pulumi.json#/Any"}
SCALARS = {"str": "string", "int": "integer", "float": "number", "bool": "boolean"}
# Splitting a module into its classes and getters by text takes a tenth of the time that parsing all of it does.
DOCSTRING = re.compile(r'""".*?"""', re.DOTALL)
CLASS = re.compile(r"^class (\w+)(?:\(([\w.]+)\))?:\n((?:[ \n].*\n?)*)", re.MULTILINE)
GETTER = re.compile(r'@pulumi\.getter(?:\(name="([^"]+)"\))?\n(?: +@.*\n)* +def (\w+)\(self\) -> (.*):\n')
TOKEN = re.compile(r"__self__\)\.__init__\(\s+'([^']+:[^']+)'")


class Sdk:
    """The resources and object types of one wheel. A type's token is its folder and its class."""

    def __init__(self, wheel: zipfile.ZipFile) -> None:
        self.resources: dict[str, dict[str, Properties]] = {}
        self.types: dict[str, Type] = {}
        for path in wheel.namelist():
            folder, _, file = path.rpartition("/")
            if file.endswith(".py") and not file.startswith("get_"):
                self.read(folder, DOCSTRING.sub("", wheel.read(path).decode()))

    def read(self, folder: str, source: str) -> None:
        inputs: Properties = {}
        for name, base, body in CLASS.findall(source):
            if token := TOKEN.search(body):
                self.resources[token[1]] = {"inputProperties": inputs, "properties": properties(folder, body)}
            elif base in ("", "dict") and not name.startswith(("_", "Get")):
                inputs = properties(folder, body)
                self.types[f"{folder}:{name}"] = {"type": "object", "properties": inputs}
        # An enum is left out, so a reference to one stands for any value.


def properties(folder: str, body: str) -> Properties:
    return {
        wire or name: type_of(folder, ast.parse(annotation, mode="eval").body)
        for wire, name, annotation in GETTER.findall(body)
    }


def type_of(folder: str, node: ast.expr) -> Type:
    forms = list(forms_of(folder, node))
    return forms[0] if len(forms) == 1 else {"oneOf": forms}


def forms_of(folder: str, node: ast.expr) -> Iterator[Type]:
    """Yields what a value with the annotation may be."""
    match node:
        case ast.Constant(value=str(name)):
            yield {"$ref": "#/types/" + token_of(folder, name)}
        case ast.Attribute(attr=name) | ast.Name(id=name) if name in SCALARS:
            yield {"type": SCALARS[name]}
        case ast.Tuple(elts=members):
            for member in members:
                yield from forms_of(folder, member)
        case ast.Subscript(value=ast.Name(id="Literal")):
            yield {"type": "string"}
        case ast.Subscript(value=ast.Name(id="Sequence"), slice=item):
            yield {"type": "array", "items": type_of(folder, item)}
        case ast.Subscript(value=ast.Name(id="Mapping"), slice=ast.Tuple(elts=[_, element])):
            yield {"type": "object", "additionalProperties": type_of(folder, element)}
        case ast.Subscript(slice=inner):  # Input, Output, Optional or Union
            yield from forms_of(folder, inner)
        case _:
            yield ANY


def token_of(folder: str, reference: str) -> str:
    """Resolves a name such as RuleArgs, outputs.Rule or _meta.v1.outputs.ObjectMeta."""
    *modules, name = (part for part in reference.split(".") if part not in ("outputs", "_root_outputs"))
    root = folder.partition("/")[0]
    if reference.startswith("_root_"):
        return f"{root}:{name}"
    return "/".join([root, *modules]).replace("/_", "/") + f":{name}" if modules else f"{folder}:{name}"


def main() -> None:
    package, path = sys.argv[1:]
    with zipfile.ZipFile(path) as wheel:
        sdk = Sdk(wheel)
    json.dump({"name": package, "resources": sdk.resources, "types": sdk.types}, sys.stdout)


if __name__ == "__main__":
    main()
