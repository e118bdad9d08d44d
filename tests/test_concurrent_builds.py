"""Two builds at once into one folder: it ends up with the whole of one, and nothing of the other."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from helpers import labelled, tree, write

import scorer
from scorer.base import output
from scorer.report import site


@pytest.mark.parametrize("exists", [False, True])
def test_of_builds_that_finish_together_one_moves_in(tmp_path, exists):
    names = [f"{number}.txt" for number in range(100)]
    target = write(tmp_path / "out", dict.fromkeys(names, "old") if exists else {})
    all_are_staged = Barrier(4)

    def build(content):
        try:
            with output.new_folder(target, ours=True) as staged:
                write(staged, dict.fromkeys(names, content))
                all_are_staged.wait()
        except scorer.ScorerError as error:
            return str(error)
        return content

    with ThreadPoolExecutor(4) as threads:
        outcomes = list(threads.map(build, "abcd"))
    (winner,) = (outcome for outcome in outcomes if "Another command has written" not in outcome)
    assert tree(tmp_path) == {f"out/{name}": winner.encode() for name in names}


@pytest.mark.parametrize("exists", [False, True])
def test_a_board_that_is_overtaken_leaves_the_other_whole(tmp_path, monkeypatch, exists):
    gold = labelled(tmp_path, "abba")
    slow, quick = (write(tmp_path / name, {f"{name}/t.txt": "a\nb\nb\nb\n"}) for name in ("slow", "quick"))
    out = tmp_path / "site"
    if exists:
        scorer.leaderboard(slow, gold, out=out, resamples=0)
    write_board = site.write_board

    def overtaken(*given):
        monkeypatch.undo()
        scorer.leaderboard(quick, gold, out=out, resamples=0)
        shutil.copytree(out, tmp_path / "copy", ignore=shutil.ignore_patterns(".*"))
        write_board(*given)

    monkeypatch.setattr(site, "write_board", overtaken)
    with pytest.raises(scorer.ScorerError, match="Another command has written"):
        scorer.leaderboard(slow, gold, out=out, resamples=0)
    assert tree(out) == tree(tmp_path / "copy")
    assert [page.name for page in (out / "teams").iterdir()] == ["quick.html"]
