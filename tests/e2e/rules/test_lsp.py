"""`regraft lsp`, through the client of the pygls library. `»` marks the cursor."""

import asyncio
import json
import subprocess
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from lsprotocol import types
from pygls.lsp.client import LanguageClient
from pygls.uris import to_fs_path

from support.lint_cases import OPERATORS, RULE, SOFTSIGN, TARGET, edit, op, rule
from support.program import REGRAFT, ROOT, regraft

MARK = "»"


def position(text):
    before = text[: text.index(MARK)]
    column = len(before.rsplit("\n", 1)[-1].encode("utf-16-le")) // 2
    return types.Position(before.count("\n"), column)


class Editor:
    def __init__(self):
        self.client = LanguageClient("tests", "1")
        self.published = asyncio.Queue()
        self.versions = {}

        @self.client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def receive(parameters):
            self.published.put_nowait(parameters)

    async def type(self, path, text):
        """Gives the file this text, and returns its findings."""
        uri, text = path.as_uri(), text.replace(MARK, "")
        version = self.versions[uri] = self.versions.get(uri, 0) + 1
        if version == 1:
            item = types.TextDocumentItem(uri, "yaml", version, text)
            self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        else:
            named = types.VersionedTextDocumentIdentifier(version=version, uri=uri)
            change = types.TextDocumentContentChangeWholeDocument(text)
            self.client.text_document_did_change(types.DidChangeTextDocumentParams(named, [change]))
        while True:
            published = await self.published.get()
            if (published.uri, published.version) == (uri, version):
                return list(published.diagnostics)

    async def ask(self, question, path, text):
        await self.type(path, text)
        kind = getattr(types, question.title().replace("_", "") + "Params")
        place = kind(
            text_document=types.TextDocumentIdentifier(path.as_uri()), position=position(text)
        )
        return await getattr(self.client, f"text_document_{question}_async")(place)


@asynccontextmanager
async def editor_with(*options):
    editor = Editor()
    async with asyncio.timeout(300):
        await editor.client.start_io(str(REGRAFT), "lsp", *map(str, options))
        await editor.client.initialize_async(types.InitializeParams(types.ClientCapabilities()))
        editor.client.initialized(types.InitializedParams())
        try:
            yield editor
        finally:
            await editor.client.shutdown_async(None)
            editor.client.exit(None)
            await editor.client.stop()


def in_editor(steps, *options):
    async def run():
        async with editor_with(*options) as editor:
            await steps(editor)

    asyncio.run(run())


@pytest.fixture
def path(tmp_path):
    (tmp_path / "my rulés").mkdir()
    return tmp_path / "my rulés/mine.yaml"


def test_findings_are_lints_and_follow_the_text(path):
    wrong = rule("Twice(x)", "Twice(x)  # 😀", "by == 2", 'by == 2 or "😀" == »nme')
    path.write_text(wrong.replace(MARK, ""))
    (expected,) = json.loads(regraft("lint", "--json", path, status=1).stdout)["findings"]
    path.unlink()

    async def steps(editor):
        for text in (wrong, wrong.replace("\n", "\r\n")):
            (found,) = await editor.type(path, text)
            assert (found.code, found.range.start) == (expected["code"], position(wrong))
            assert found.range.end.character == found.range.start.character + len("nme")
            assert found.message == f"{expected['message']} {expected['fix']}"
        assert await editor.type(path, rule()) == []
        assert [found.code for found in await editor.type(path, op("{x: float}", "{x: "))] == [
            "yaml"
        ]
        assert await editor.type(path.with_name("ci.yaml"), "jobs: [") == []
        for built_in in [*ROOT.glob("rules/functions/*.yaml")][:1]:
            assert await editor.type(built_in, built_in.read_text()) == []

    in_editor(steps)


def test_a_file_sees_its_neighbours_and_the_given_rules(path, tmp_path):
    (tmp_path / "far.yaml").write_text(SOFTSIGN.replace("Softsign", "Far"))
    text = "format: 1\n" + RULE

    async def steps(editor):
        assert {found.code for found in await editor.type(path, text)} == {"unknown-operator"}
        path.with_name("operators.yaml").write_text(OPERATORS)
        assert await editor.type(path, text) == []
        (place,) = await editor.ask("definition", path, edit(text, "Twice", "F»ar"))
        assert place.uri == (tmp_path / "far.yaml").as_uri()

    in_editor(steps, "--rules", tmp_path / "far.yaml")


# The text, what is offered, and what is not.
COMPLETIONS = [
    (op("abs(x[i...]))", "ab»"), {"abs", "x", "y", "i"}, {"Conv", "tests"}),
    (op("x.shape", "x.»"), {"shape", "rank"}, {"abs"}),
    (op("x.shape}}", "x.sh»"), {"shape"}, {"abs"}),
    (op("tests:", "te»"), {"tests", "expand"}, {"match", "abs"}),
    (op("unary]", "»]"), {"unary", "commutative"}, {"abs"}),
    (op("Squashes", "Squa»"), set(), {"abs", "x"}),
    (rule("rewrite: Twice(x)", "rewrite: »"), {"Twice", "Conv", "by", "x"}, set()),
    (rule("rewrite: Twice(x)", "rewrite: Conv(x, [1, 2], »"), {"strides", "by"}, {"mode"}),
    (rule("rewrite: Twice(x)", "rewrite: tfl.»"), {"Conv2D"}, {"shape"}),
    (rule("phase: simplify", "phase: »"), {"legalize"}, {"abs"}),
    (rule("phase:", "targets: [cortex-»]\nphase:"), {"cortex-m4"}, {"abs"}),
    (rule("    because", "    »because"), {"because"}, {"phase"}),
    (rule("not {by}", "not {»}"), {"by"}, set()),
    (OPERATORS + edit(TARGET, "node.mode in", "node.» in"), {"mode", "inputs"}, {"abs"}),
    ("format: 1\n»", {"op", "rule", "target"}, {"abs"}),
]


def test_completion(path):
    async def steps(editor):
        for text, offered, absent in COMPLETIONS:
            labels = {item.label for item in await editor.ask("completion", path, text)}
            assert offered <= labels and not absent & labels, text

    in_editor(steps)


def test_hover_and_signatures(path):
    hovers = [
        (op("abs(", "a»bs("), regraft("show", "abs", "--markdown").stdout.strip()),
        (op("x.shape", "x.»shape"), "tensor.shape"),
        (op("= x[i", "= »x[i"), "inputs: {x: float}"),
        (op("op:", "o»p:"), "The operator's name."),
        (rule("rewrite: Twice", "rewrite: Tw»ice"), "Doubles each element."),
        (rule("Twice(x)", 'Gain(x, mo»de="fast")'), "plain"),
        (rule("phase:", "targets: [cortex-»m4]\nphase:"), "Cortex-M4"),
    ]

    async def steps(editor):
        for text, words in hovers:
            assert words in (await editor.ask("hover", path, text)).contents.value, text
        assert await editor.ask("hover", path, op("Squashes each", "Squashes a»bs")) is None
        answer = await editor.ask("signature_help", path, op("abs(", "clamp(min(1, 2), »"))
        assert answer.signatures[0].label.startswith("clamp(")

    in_editor(steps)


def test_definitions(path):
    functions = "format: 1\nfunctions: |\n  fn half(v: float) {\n    let h = v / 2\n    h\n  }\n"
    cases = [
        (rule("rewrite: Twice", "rewrite: »Twice"), "op: Twice"),
        (rule("by == 2", "»by == 2"), "by)"),
        (rule("rewrite: Twice", "rewrite: »Relu"), "op: Relu"),
        (edit(functions, "    h\n", "    »h\n"), "h = v / 2"),
        (edit(functions, "v / 2", "»v / 2"), "v: float) {"),
        (functions + "---\n" + op("abs(", "»half("), "half(v: float) {"),
    ]

    async def steps(editor):
        for text, words in cases:
            (place,) = await editor.ask("definition", path, text)
            there = Path(to_fs_path(place.uri))
            lines = (text.replace(MARK, "") if there == path else there.read_text()).split("\n")
            start = place.range.start
            assert words in (lines[start.line], lines[start.line][start.character :]), text

    in_editor(steps)


def test_bad_messages_get_errors_and_the_server_goes_on():
    bodies = [
        "{",
        '{"id": 1, "method": "textDocument/hover", "params": {}}',
        '{"id": 2, "method": "no/such"}',
        '{"method": "exit"}',
    ]
    messages = "".join(f"Content-Length: {len(body)}\r\n\r\n{body}" for body in bodies)
    result = subprocess.run([REGRAFT, "lsp"], input=messages.encode(), capture_output=True)
    answers = result.stdout.split(b"Content-Length")[1:]
    codes = [json.loads(answer.split(b"\r\n")[-1])["error"]["code"] for answer in answers]
    assert (codes, result.returncode) == ([-32700, -32602, -32601], 1)
