"""Measured rows as lines, and as the Markdown tables of docs/performance.md."""

from itertools import groupby

from harness import duration, times

LARGER, SMALLER = "tenfold", "newsgroups"


def ratio(row):
    return row["peer"] / row["seconds"]


def process_ratio(row):
    return row["script"] / row["command"]


def line(row):
    name = f"{row['input']}, {row['group']}, {row['job']}"
    if "skipped" in row:
        return f"{name}: not timed ({row['skipped']})"
    peer_memory = "scaled" if row["scaled"] else f"+{row['peer_megabytes']:,.0f} MB"
    text = (
        f"{name}: {duration(row['seconds'])}, +{row['megabytes']:,.0f} MB; {row['peer_name']} "
        f"{duration(row['peer'])}, {peer_memory}: {times(ratio(row))}"
    )
    if ratio(row) < row["target"]:
        text += f" MISSED {times(row['target'])}"
    if "command" in row:
        text += f"; textfs {duration(row['command'])}, {row['command_megabytes']:,.0f} MB"
        text += f": {times(process_ratio(row))}"
    return text + (f"; forecast {times(row['forecast'])}" if row["forecast"] else "")


def _table(heading, rows):
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (heading, ["---"] * len(heading), *rows))


def _span(values):
    return " to ".join(dict.fromkeys(times(end(values)) for end in (min, max))) if values else ""


def _cell(row):
    if row is None or "skipped" in row:
        return ""
    text = f"{duration(row['seconds'])}, {times(ratio(row))}"
    return f"**{text}**" if ratio(row) < row["target"] else text


def main_jobs(rows, names):
    found = {(row["input"], row["job"]): row for row in rows}
    inputs = dict.fromkeys(row["input"] for row in rows)
    lines = [[each, *(_cell(found.get((each, name))) for name in names)] for each in inputs]
    pairs = [[found.get((each, name), {}).get("seconds") for each in (LARGER, SMALLER)] for name in names]
    growth = [times(larger / smaller) if larger and smaller else "" for larger, smaller in pairs]
    return _table(["Input", *names], [*lines, [f"{LARGER} over {SMALLER}", *growth]])


def groups(rows):
    lines = []
    for group in dict.fromkeys(row["group"] for row in rows):
        timed = [row for row in rows if row["group"] == group and "skipped" not in row]
        commands = [row for row in timed if "command" in row]
        largest = max(timed, key=lambda row: row["megabytes"])
        lines.append(
            [
                group,
                f"{sum(ratio(row) >= row['target'] for row in timed)} of {len(timed)}",
                _span([ratio(row) for row in timed]),
                _span([process_ratio(row) for row in commands]),
                f"{largest['megabytes']:,.0f} MB ({largest['job']}, {largest['input']})",
                _span([row["forecast"] for row in timed if row["forecast"]]),
            ]
        )
    return _table(["Jobs", "On target", "As a job", "As a process", "Most memory added", "Forecasts"], lines)


def losses(rows):
    lost = sorted((row for row in rows if "skipped" not in row and ratio(row) < row["target"]), key=_job)
    lines = []
    for job, same in groupby(lost, _job):
        same = list(same)
        where = "; ".join(f"{row['input']} {times(ratio(row))} ({duration(row['seconds'])})" for row in same)
        lines.append([job, same[0]["peer_name"], times(same[0]["target"]), where])
    return _table(["Job", "Peer", "Target", "Measured"], lines)


def _job(row):
    return f"{row['group']}: {row['job']}"
