"""Parse YAML into nodes, within limits on its size.

ruamel composes the document and reads its scalars. We expand aliases and `<<` ourselves and count
as we go, because ruamel's loaders have no limit: a few kilobytes of `<<` would keep them for hours.
"""

from dataclasses import dataclass, replace

from ruamel.yaml import YAML, nodes
from ruamel.yaml.composer import MaxDepthExceededError
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from bench.errors import BadInput
from bench.suite.node import Node, Origin
from bench.suite.problems import Problems

MOST_BYTES = 256 * 1024
MOST_DEPTH = 32
MOST_VALUES = 100_000  # with every alias expanded
MOST_CHARACTERS = 1_000_000  # likewise
MOST_KEY = 1024  # characters, as in YAML's own rule for plain keys

_TAG = "tag:yaml.org,2002:"
_TOO_DEEP = f"nested deeper than the limit of {MOST_DEPTH} levels."


def parse(content: bytes, origin: Origin, problems: Problems) -> Node:
    """Parse one document. `origin.place` names it, and each node's place adds the line."""
    source, yaml = origin.place, YAML(typ="safe", pure=True)
    if len(content) > MOST_BYTES:
        raise BadInput(f"{source}: larger than the limit of {MOST_BYTES // 1024} KB for a suite.")
    yaml.max_depth = MOST_DEPTH + 1  # it counts the scalars as a level
    try:
        root = yaml.compose(content)
    except MaxDepthExceededError as error:
        raise BadInput(f"{source}:{error.problem_mark.line + 1}: {_TOO_DEEP}") from None
    except MarkedYAMLError as error:
        raise BadInput(_explain_syntax(error, content, source)) from None
    except YAMLError as error:
        cause = str(error).splitlines()[0]
        raise BadInput(f"{source}: not text ({cause}). Save it as UTF-8.") from None
    except AssertionError:  # how ruamel refuses a version
        raise BadInput(f"{source}: %YAML must name version 1.1 or 1.2. Remove the line.") from None
    except (OverflowError, ValueError) as error:  # an escape such as "\U99999999"
        raise BadInput(f"{source}: not valid YAML: {error}.") from None
    return _Expander(source, yaml, problems).node(root, origin, 0) if root else Node(None, origin)


def _explain_syntax(error: MarkedYAMLError, content: bytes, source: str) -> str:
    line = (error.problem_mark or error.context_mark).line
    lines, start = content.splitlines(), error.context_mark
    # After a colon, such a space joins the key to its value, and YAML fails only on a later line.
    before = range(max(min(start.line if start else line, line - 1), 0), line)
    for number, lead in [(line, ""), *((number, ":") for number in before)]:
        for space, name in (("\t", "a tab"), ("\N{NO-BREAK SPACE}", "a no-break space")):
            if (lead + space).encode() in b"".join(lines[number : number + 1]):
                place = f"{source}:{number + 1}"
                return f"{place}: this line has {name}, which YAML forbids. Use spaces."
    context = f", {error.context} from line {start.line + 1}" if start and error.context else ""
    return f"{source}:{line + 1}: not valid YAML: {error.problem}{context}."


@dataclass
class _Expander:
    source: str
    yaml: YAML
    problems: Problems
    values: int = 0
    characters: int = 0

    def place(self, node: nodes.Node) -> str:
        return f"{self.source}:{node.start_mark.line + 1}"

    def below(self, origin: Origin, name: str | int, node: nodes.Node) -> Origin:
        return replace(origin, place=self.place(node), key=(*origin.key, name))

    def node(self, node: nodes.Node, origin: Origin, depth: int) -> Node:
        self.values += 1
        self.require_room(self.values, MOST_VALUES, "values")
        if depth > MOST_DEPTH:
            raise BadInput(f"{self.place(node)}: {_TOO_DEEP}")
        if isinstance(node, nodes.MappingNode):
            return Node(self.mapping(node, origin, depth + 1), origin)
        if isinstance(node, nodes.SequenceNode):
            items = enumerate(node.value)
            return Node(
                [self.node(x, self.below(origin, n, x), depth + 1) for n, x in items], origin
            )
        return Node(self.scalar(node), origin)

    def mapping(self, node: nodes.MappingNode, origin: Origin, depth: int) -> dict[str, Node]:
        merged: dict[str, Node] = {}
        own: dict[str, Node] = {}
        for key, value in node.value:
            if key.tag == _TAG + "merge":
                for part in self.node(value, origin, depth).items:
                    if not isinstance(part.value, dict):
                        raise BadInput(f"{self.place(key)}: `<<` takes a map, or a list of maps.")
                    merged = part.entries | merged
                continue
            if not isinstance(key, nodes.ScalarNode) or len(key.value) > MOST_KEY:
                problem = f"a key must be a plain name of at most {MOST_KEY} characters."
                raise BadInput(f"{self.place(key)}: {problem}")
            name = self.text(key)
            child = self.node(value, self.below(origin, name, key), depth)
            if name in own:
                first = own[name].origin.place.rpartition(":")[2]
                problem = f"duplicate key '{name}', first on line {first}. Remove or rename one."
                self.problems.add(child, problem)
            own[name] = child
        return merged | own

    def scalar(self, node: nodes.Node) -> object:
        kind, text = str(node.tag).removeprefix(_TAG), self.text(node)
        if kind in ("str", "timestamp", "value"):
            return text
        try:
            if kind in ("null", "bool", "int", "float"):
                return self.yaml.constructor.construct_object(node)
        except (IndexError, KeyError, ValueError):
            pass
        raise BadInput(f"{self.place(node)}: can't read '{text[:40]}' as {kind}. Quote it.")

    def text(self, node: nodes.Node) -> str:
        self.characters += len(node.value)
        self.require_room(self.characters, MOST_CHARACTERS, "characters")
        try:  # JSON writes a character past U+FFFF as two escapes, and YAML leaves them apart.
            return str(node.value).encode("utf-16", "surrogatepass").decode("utf-16")
        except UnicodeDecodeError:
            problem = "holds half of a character. Type the character itself."
            raise BadInput(f"{self.place(node)}: {node.value[:40]!a} {problem}") from None

    def require_room(self, count: int, most: int, unit: str) -> None:
        if count > most:
            raise BadInput(f"{self.source}: aliases expand past the limit of {most:,} {unit}.")
