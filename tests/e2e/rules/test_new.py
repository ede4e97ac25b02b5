import pytest

from support.program import ROOT, regraft


@pytest.mark.parametrize(("kind", "name"), [("op", "my.Leaky"), ("rule", "double-it")])
def test_the_file_is_the_template_and_passes_as_it_is(tmp_path, kind, name):
    assert f"Wrote {name}.yaml." in regraft("new", kind, name, cwd=tmp_path).stdout
    [path] = tmp_path.iterdir()
    template = (ROOT / f"tools/templates/{kind}.yaml").read_text()
    assert path.read_text() == template.replace(f"\n{kind}: NAME\n", f"\n{kind}: {name}\n")
    regraft("lint", path)
    regraft("test", path, "--target", "c")


def test_a_kernel_comes_with_its_c_and_passes_as_it_is(tmp_path):
    path = tmp_path / "mine/rule.yaml"
    regraft("new", "kernel", "fast-abs", "-o", path)
    assert {each.name for each in path.parent.iterdir()} == {"rule.yaml", "fast-abs.c"}
    regraft("lint", path)
    regraft("test", path, "--mutate")
    other = path.with_name("other.yaml")
    assert (
        "fast-abs.c: it exists"
        in regraft("new", "kernel", "fast-abs", "-o", other, status=1).stderr
    )
    assert not other.exists()


def test_it_never_overwrites(tmp_path):
    path = tmp_path / "new folder/mine.yaml"
    regraft("new", "op", "First", "-o", path)
    link = tmp_path / "link.yaml"
    link.symlink_to("nowhere")
    for taken in (path, link, tmp_path):
        assert "exists already" in regraft("new", "op", "Second", "-o", taken, status=1).stderr
    assert "op: First" in path.read_text()
    assert link.is_symlink()


@pytest.mark.parametrize("name", ["", "9lives", "a-b", "a: b", "../up", "null"])
def test_a_name_that_would_break_the_file_is_refused(tmp_path, name):
    assert "cannot name" in regraft("new", "op", name, cwd=tmp_path, status=1).stderr
    assert not list(tmp_path.iterdir())


def test_it_warns_of_a_built_in_namesake(tmp_path):
    assert "the built-in Relu" in regraft("new", "op", "Relu", cwd=tmp_path).stdout


@pytest.mark.parametrize(
    "words", ["target mine", "op", "rule --from m.onnx", "op A --rules a.yaml"]
)
def test_wrong_usage_writes_nothing(tmp_path, words):
    regraft("new", *words.split(), cwd=tmp_path, status=2)
    assert not list(tmp_path.iterdir())
