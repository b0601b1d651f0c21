"""The Markdown tables of a run."""

import re

from publishing.figures import Row, Run, Timing, amount, hardware, ratio_text, significant

LEGEND = """\
A ratio is the baseline's figure over twinarray's, so above 1x twinarray is ahead. Figures are
medians after a warm-up, and every result is checked. The contenders take turns, except that those
in Python run one after another. "Required" is the least ratio that the project accepts, and "aim"
is where it is pushing."""

DETAIL = """\
Spread is half the distance between the quartiles. CPU time is summed over all threads, and
includes the time that CUDA spins while it waits. Bold marks a baseline that beats twinarray."""


def plain(text: str) -> str:
    """Text that Markdown shows as it is, on one line."""
    return re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", " ".join(text.split()))


def line(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def aim(row: Row) -> str:
    if not row["aim"]:
        return ""
    return ratio_text(row["aim"]) + (", met" if row["verdict"] == "aim met" else "")


def summary(row: Row) -> str:
    rival = next((entry for entry in row["baselines"] if entry["name"] == row["against"]), None)
    required = f"{float(format(row['must'], '.3g')):,g}x" if row["must"] else ""
    if row["allowance"]:
        required += f", after {amount(row['allowance'], row['unit'])}"
    if row["verdict"] == "missed":
        required += " **missed**"
    return line(
        plain(row["title"]),
        amount(row["twinarray"]["median"], row["unit"]),
        f"{plain(rival['name'])}: {amount(rival['median'], row['unit'])}" if rival else "none ran",
        ratio_text(row["ratio"]) if row["ratio"] else "",
        required,
        aim(row),
    )


def detail(row: Row, timing: Timing) -> str:
    ours = timing is row["twinarray"]
    median, twin = timing["median"], row["twinarray"]["median"]
    timed = row["unit"] == "s" and median > 0
    ratio = "" if ours or median <= 0 or twin <= 0 else ratio_text(median / twin)
    return line(
        plain(row["name"]) if ours else "",
        plain(timing["name"]),
        amount(median, row["unit"]),
        f"±{50 * (timing['high'] - timing['low']) / median:.0f}%" if timed else "",
        amount(timing["cpu"], "s") if timing["cpu"] else "",
        significant(row["bytes"] / median / 1e9) if timed and row["bytes"] else "",
        f"**{ratio}**" if ratio and median < twin else ratio,
    )


def tables(run: Run) -> str:
    lines = [
        f"{plain(hardware(run))}. {plain(run['toolchain'])}. "
        f"Last measured on {plain(run['date'])}.",
        "",
        LEGEND,
        "",
        "![The ratio of each row to its baseline](performance.svg)",
        "",
        line("Work", "twinarray", "Baseline", "Ratio", "Required", "Aim"),
        line("---", "--:", "---", "--:", "---", "---"),
        *(summary(row) for row in run["rows"]),
    ]
    if run["skipped"]:
        lines += ["", "Not measured:", ""]
        lines += [f"- {plain(entry['name'])}: {plain(entry['reason'])}" for entry in run["skipped"]]
    lines += [
        "",
        "### Every baseline",
        "",
        DETAIL,
        "",
        line("Row", "Contender", "Median", "Spread", "CPU time", "GB/s", "Ratio"),
        line("---", "---", "--:", "--:", "--:", "--:", "--:"),
    ]
    for row in run["rows"]:
        lines += [detail(row, timing) for timing in [row["twinarray"], *row["baselines"]]]
    return "\n".join(lines)
