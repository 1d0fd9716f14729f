"""MkDocs hooks for the pages that are not in docs/, and for highlighting models."""

import json
import os
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pygments.lexers
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from pygments.lexer import RegexLexer
from pygments.token import Comment, Keyword, Name, Number, Operator, String, Text

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
GRAMMAR = json.loads((ROOT / "editors/spikevote.tmLanguage.json").read_text())
TOKENS = {
    "comment.line": Comment,
    "string.quoted": String,
    "constant.numeric": Number,
    "storage.type": Keyword.Declaration,
    "keyword.control": Keyword,
    "keyword.operator": Operator,
    "variable.language": Name.Builtin,
    "entity.name": Name.Function,
}
LINK = re.compile(r"(?<=\]\()(?!https?:|#)[^)#\s]+(?=[)#])")


class ModelLexer(RegexLexer):
    """Highlights a model by the editors' grammar."""

    name = "Spikevote"
    aliases = ["model"]
    tokens = {
        "root": [
            *(
                (rule["match"], TOKENS[".".join(rule["name"].split(".")[:2])])
                for rule in GRAMMAR["patterns"]
            ),
            (r"\w+|\s|.", Text),
        ]
    }


def on_config(_: MkDocsConfig) -> None:
    pygments.lexers.LEXERS["ModelLexer"] = __name__, ModelLexer.name, ("model",), (), ()
    pygments.lexers._lexer_cache[ModelLexer.name] = ModelLexer


def fenced(language: str, text: str) -> str:
    return f"````{language}\n{text.rstrip()}\n````\n\n"


def spikevote(*arguments: str) -> str:
    return subprocess.check_output([ROOT / "build/spikevote", *arguments], text=True)


def listed_names(listing: str) -> list[str]:
    return re.findall(r"^  (\w+)", listing, re.MULTILINE)


def commands() -> Iterator[str]:
    overview = spikevote("--help")
    yield "# Commands\n\n" + fenced("text", overview)
    for command in listed_names(overview):
        yield f"## {command}\n\n" + fenced("text", spikevote(command, "--help"))


def library() -> Iterator[str]:
    yield "# The library of parts\n\n"
    for listing in spikevote("parts").split("use ")[1:]:
        yield f"## {listing.split()[0].capitalize()}\n\n"
        for part in listed_names(listing):
            yield f"### {part}\n\n" + fenced("model", spikevote("parts", part))


def python() -> Iterator[str]:
    yield "# The Python package\n\n::: spikevote\n\n::: spikevote.gym\n"


def page_of(path: Path) -> str:
    """Where a file or folder of the repository is within the site."""
    if path == ROOT / "README.md":
        return "index.md"
    if path.is_relative_to(DOCS):
        return str(path.relative_to(DOCS))
    return f"source/{path.relative_to(ROOT)}.md"


def text_of(path: Path) -> str:
    if path.suffix == ".md":
        return path.read_text()
    title = f"# {path.relative_to(ROOT)}\n\n"
    if path.is_dir():
        return title + fenced("text", "\n".join(sorted(own.name for own in path.iterdir())))
    return title + fenced(path.suffix[1:], path.read_text())


def on_files(files: Files, config: MkDocsConfig) -> Files:
    """Gives a page to whatever the manual links to, so that the site stands alone."""
    pending = [ROOT / "README.md", *DOCS.glob("*.md")]
    known = set(pending)

    def relinked(path: Path) -> str:
        def link(match: re.Match[str]) -> str:
            target = (path.parent / match[0]).resolve()
            if target.exists() and not target.is_relative_to(DOCS) and target not in known:
                known.add(target)
                pending.append(target)
            return os.path.relpath(page_of(target), Path(page_of(path)).parent)

        return LINK.sub(link, text_of(path)) if path.suffix == ".md" else text_of(path)

    while pending:
        path = pending.pop()
        if page := files.get_file_from_path(page_of(path)):
            page.content_string = relinked(path)
        else:
            files.append(File.generated(config, page_of(path), content=relinked(path)))
    for pieces in (commands, library, python):
        name = f"reference/{pieces.__name__}.md"
        files.append(File.generated(config, name, content="".join(pieces())))
    return files
