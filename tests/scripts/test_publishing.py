"""Publishing benchmark figures: merging, the markers, and what is refused."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

PUBLISH = Path(__file__).resolve().parents[2] / "scripts" / "publish_benchmarks.py"
PAGE = "Before.\n<!-- benchmarks:begin -->\nOld.\n<!-- benchmarks:end -->\nAfter.\n"


def row(name: str, ratio: float, verdict: str = "met") -> dict[str, Any]:
    def timing(who: str, median: float) -> dict[str, Any]:
        return {"name": who, "median": median, "low": median, "high": median, "cpu": median}

    return {
        **{"name": name, "title": name, "verdict": verdict, "ratio": ratio, "against": "rival"},
        **{"must": 1, "aim": 0, "allowance": 0, "unit": "s", "bytes": 0},
        "twinarray": timing("twinarray", 1e-3),
        "baselines": [timing("rival", ratio * 1e-3)],
    }


def run(*rows: dict[str, Any], gpu: str = "A GPU") -> dict[str, Any]:
    machine = {"gpu": gpu, "cpu": "A CPU", "threads": 2}
    return {"machine": machine, "toolchain": "C++", "date": "2026", "rows": rows, "skipped": []}


class Publishing(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.docs = Path(folder.name)
        self.page = self.docs / "performance.md"
        self.page.write_text(PAGE)

    def publish(self, *runs: object) -> subprocess.CompletedProcess[str]:
        files = [self.docs / f"run {number}.json" for number in range(len(runs))]
        for file, content in zip(files, runs, strict=True):
            file.write_text(json.dumps(content))
        command: list[str | Path] = [sys.executable, PUBLISH, "--docs", self.docs, *files]
        return subprocess.run(command, capture_output=True, text=True)

    def test_later_rows_replace_earlier_ones_in_place(self) -> None:
        self.publish(run(row("a", 2), row("b", 3)), run(row("c", 5), row("a", 4)))
        rows = json.loads((self.docs / "performance.json").read_text())["rows"]
        self.assertEqual([(r["name"], r["ratio"]) for r in rows], [("a", 4), ("b", 3), ("c", 5)])

    def test_a_lost_row_is_shown_and_never_rounded_up(self) -> None:
        self.publish(run(row("lost", 0.9999, "missed")))
        page = self.page.read_text(encoding="utf-8")
        self.assertIn("| 0.999x | 1x **missed** |", page)
        self.assertTrue(page.startswith("Before.\n") and page.endswith("-->\nAfter.\n"))
        self.assertNotIn("Old.", page)

    def test_a_row_with_no_target_has_its_ratio_and_no_requirement(self) -> None:
        self.publish(run(row("maths/indexing/scatter_repeats", 0.5, "no target") | {"must": 0}))
        self.assertIn("| 0.500x |  |  |", self.page.read_text(encoding="utf-8"))

    def test_a_sweep_is_one_row_of_the_table_and_keeps_its_cases_in_the_figures(self) -> None:
        self.publish(run(row("maths/axes", 2) | {"cases": [row("slow", 2), row("quick", 3)]}))
        self.assertNotIn("quick", self.page.read_text(encoding="utf-8"))
        self.assertIn("maths/axes, worst case", (self.docs / "performance.svg").read_text("utf-8"))
        (sweep,) = json.loads((self.docs / "performance.json").read_text())["rows"]
        self.assertEqual([case["name"] for case in sweep["cases"]], ["slow", "quick"])

    def test_a_failed_benchmark_is_named_until_another_run_has_its_rows(self) -> None:
        failed = run(row("dot/f32", 2)) | {"skipped": [{"name": "dot", "reason": "it FAILED"}]}
        self.publish(failed, run(row("dots", 2)))
        self.assertIn("- dot: it FAILED", self.page.read_text(encoding="utf-8"))
        self.publish(failed, run(row("dot/f64", 2)))
        self.assertNotIn("FAILED", self.page.read_text(encoding="utf-8"))

    def test_text_stays_text(self) -> None:
        self.publish(run(row("a|b <i>&", 2)))
        self.assertIn(r"| a\|b \<i\>\& |", self.page.read_text(encoding="utf-8"))
        self.assertIn(
            "a|b <i>&", list(ElementTree.parse(self.docs / "performance.svg").getroot().itertext())
        )

    def test_bad_input_is_refused_and_changes_nothing(self) -> None:
        cases: list[tuple[list[object], str]] = [
            ([run(row("a", 2)), run(row("b", 2), gpu="Another")], "machines differ"),
            ([run(row("a", 2, "wrong"))], "wrong results: a"),
            ([run()], "no rows"),
            ([run({"name": "a"})], "not as twin_bench writes it"),
            ([[]], "not written by twin_bench"),
        ]
        for runs, message in cases:
            with self.subTest(message):
                outcome = self.publish(*runs)
                self.assertEqual(outcome.returncode, 1)
                self.assertIn(message, outcome.stderr)
                self.assertEqual(self.page.read_text(), PAGE)
                self.assertFalse((self.docs / "performance.json").exists())
